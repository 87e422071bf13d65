/* Aligning a track's template with a later frame: inverse-compositional Lucas-Kanade with an affine warp (Baker and
 * Matthews 2004), blind to changes of appearance. Every step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_TRACKING_ALIGNMENT_H
#define SIFTCU_CORE_TRACKING_ALIGNMENT_H

#include "core/tracking/template.h"

enum { SIFTCU_MAX_ITERATIONS = 6 }; /* from a good start, Gauss-Newton needs fewer */

/* In radii. Gauss-Newton converges fast, so the error that is left after such a step is far smaller still. */
#define SIFTCU_CONVERGED_STEP 0.01f

/* Correlations at which to give up, and save the other iterations. The first is for the start, which may be well off,
 * and the second for after a step, which should have come close. */
#define SIFTCU_HOPELESS_START 0.2f
#define SIFTCU_HOPELESS_CORRELATION 0.6f

/* Composes a warp with the inverse of a small update. */
SIFTCU_MATH siftcu_affine siftcu_compose_inverse(siftcu_affine warp, const float *update)
{
    const float a = 1.0f + update[2], b = update[3], c = update[4], d = 1.0f + update[5];
    const float scale = 1.0f / (a * d - b * c);
    const float ux = (warp.ux * d - warp.vx * b) * scale, uy = (warp.uy * d - warp.vy * b) * scale;
    const float vx = (warp.vx * a - warp.ux * c) * scale, vy = (warp.vy * a - warp.uy * c) * scale;
    const siftcu_affine composed = {
        warp.x - ux * update[0] - vx * update[1], warp.y - uy * update[0] - vy * update[1], ux, uy, vx, vy};
    return composed;
}

/* The dot product of a patch and one of a template's images, in its fixed point. */
SIFTCU_STEP float siftcu_weigh_samples(const float *grey, const int16_t *weights)
{
    float sum = 0.0f;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        sum += grey[n] * (float)weights[siftcu_lane_sample(n)];
    return siftcu_warp_sum(sum);
}

/* The result is found if it converged. Its residual allows for the modes of appearance. */
SIFTCU_STEP siftcu_alignment siftcu_align(const siftcu_template *templ, const siftcu_patch_source *source,
                                          siftcu_affine start)
{
    const siftcu_patch_level level = siftcu_choose_level(source, start);
    siftcu_alignment alignment = {false, start, 0.0f, 0.0f};
    float grey[SIFTCU_LANE_SAMPLES], gain = 0.0f;
    for (int iteration = 0; iteration < SIFTCU_MAX_ITERATIONS && !alignment.found; iteration++) {
        siftcu_read_patch(grey, source->pattern, level, alignment.warp, 0.0f, 0.0f);
        /* The template's images have no mean, so any offset will do that keeps the sums small, and so precise. */
        const float centre =
            siftcu_sample(level.sampler, alignment.warp.x * level.scale, alignment.warp.y * level.scale);
        float sum = 0.0f;
        for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
            sum += grey[n] -= centre;
        sum = siftcu_warp_sum(sum);
        gain = 1.0f / sqrtf(siftcu_patch_dot(grey, grey) - sum * sum / SIFTCU_PATCH_SAMPLES);
        const float correlation = siftcu_weigh_samples(grey, templ->grey) * gain / SIFTCU_FIXED_ONE;
        float update[SIFTCU_AFFINE_PARAMETERS];
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_AFFINE_PARAMETERS; k++)
            update[k] = siftcu_weigh_samples(grey, templ->update_weights[k]) * templ->weight_units[k] * gain;
        const bool converged =
            siftcu_square_distance(update[0], update[1]) < SIFTCU_CONVERGED_STEP * SIFTCU_CONVERGED_STEP;
        /* A flat patch gives NaN, which has no hope either. */
        if (!(correlation > (iteration || converged ? SIFTCU_HOPELESS_CORRELATION : SIFTCU_HOPELESS_START)))
            return alignment;
        alignment.warp = siftcu_compose_inverse(alignment.warp, update);
        alignment.residual = 1.0f - correlation * correlation;
        alignment.found = converged;
    }
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_APPEARANCE_MODES; k++) {
        const float explained = siftcu_weigh_samples(grey, templ->modes[k]) * gain / SIFTCU_FIXED_ONE;
        alignment.residual -= explained * explained;
    }
    alignment.residual = siftcu_greater(alignment.residual, 0.0f);
    alignment.looseness = sqrtf(alignment.residual * templ->variance);
    return alignment;
}

#endif
