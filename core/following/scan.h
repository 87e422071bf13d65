/* Scanning a window of the frame for an appearance. Every step here is for a CUDA warp, with a lane to an offset.
 *
 * The offsets lie on Vogel's spiral, so the first so many fill a disc of any size. */
#ifndef SIFTCU_CORE_FOLLOWING_SCAN_H
#define SIFTCU_CORE_FOLLOWING_SCAN_H

#include "core/following/appearance.h"

enum {
    SIFTCU_SCAN_STRIDE = 3, /* every third of a patch's samples is an even pattern too */
    SIFTCU_SCAN_SAMPLES = 40,
    SIFTCU_OFFSET_BITS = 11,
};

#define SIFTCU_SCAN_SPACING 0.25f /* in radii: within the basin of convergence of a fit */

/* In radii. */
SIFTCU_STEP siftcu_point siftcu_scan_offset(int index)
{
    const float distance = SIFTCU_SCAN_SPACING * sqrtf((float)index / SIFTCU_PI),
                angle = SIFTCU_GOLDEN_ANGLE * (float)index;
    const siftcu_point offset = {distance * cosf(angle), distance * sinf(angle)};
    return offset;
}

/* Of the offsets within so many radii. */
SIFTCU_STEP int siftcu_count_offsets(float reach)
{
    return (int)siftcu_lesser(SIFTCU_PI * reach * reach / (SIFTCU_SCAN_SPACING * SIFTCU_SCAN_SPACING),
                              1 << SIFTCU_OFFSET_BITS);
}

SIFTCU_MATH siftcu_affine siftcu_offset_patch(siftcu_affine warp, siftcu_point offset)
{
    const siftcu_point shift = {warp.ux * offset.x + warp.vx * offset.y, warp.uy * offset.x + warp.vy * offset.y};
    return siftcu_shift_patch(warp, shift);
}

/* For one lane: the weighted sum of squared differences, less most of their mean. */
SIFTCU_STEP float siftcu_scan_cost(const siftcu_appearance *appearance, const siftcu_sample_pattern *pattern,
                                   siftcu_patch_level level, siftcu_affine warp)
{
    float weights = 0.0f, sum = 0.0f, squares = 0.0f;
    for (int n = 0; n < SIFTCU_SCAN_SAMPLES; n++) {
        const int i = n * SIFTCU_SCAN_STRIDE;
        const float u = pattern->u[i], v = pattern->v[i], weight = siftcu_sample_window(i) / appearance->variance[i];
        const float change = siftcu_sample(level.sampler, (warp.x + warp.ux * u + warp.vx * v) * level.scale,
                                           (warp.y + warp.uy * u + warp.vy * v) * level.scale) -
                             appearance->mean[i];
        weights += weight;
        sum += weight * change;
        squares += weight * change * change;
    }
    return (squares - 0.7f * sum * sum / weights) / SIFTCU_SCAN_SAMPLES;
}

/* The likeliest place that is between `nearest` and `reach` radii from the centre. Of two that are alike, it is the
 * nearer: the cost at the window's edge is greater by the share `preference`. */
SIFTCU_STEP siftcu_affine siftcu_scan(const siftcu_appearance *appearance, const siftcu_patch_source *source,
                                      siftcu_affine centre, float nearest, float reach, float preference)
{
    const siftcu_patch_level level = siftcu_choose_level(source, centre);
    const int first = siftcu_count_offsets(nearest), count = siftcu_count_offsets(reach);
    uint32_t best = UINT32_MAX;
    SIFTCU_FOR_LANES (n, count - first) {
        const int index = first + n;
        const float cost = siftcu_scan_cost(appearance, source->pattern, level,
                                            siftcu_offset_patch(centre, siftcu_scan_offset(index)));
        const float ranked = (cost + 1.0f) * (1.0f + preference * (float)index / (float)count);
        const uint32_t key = siftcu_float_bits(ranked) >> SIFTCU_OFFSET_BITS << SIFTCU_OFFSET_BITS | index;
        best = key < best ? key : best;
    }
    return siftcu_offset_patch(centre, siftcu_scan_offset((int)(siftcu_warp_least(best) % (1 << SIFTCU_OFFSET_BITS))));
}

#endif
