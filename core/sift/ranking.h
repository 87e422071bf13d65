/* The total order that decides which candidates the budget keeps. */
#ifndef SIFTCU_CORE_RANKING_H
#define SIFTCU_CORE_RANKING_H

#include "core/sift/localise.h"

/* How far a keypoint's surroundings reach, in sigmas: half the side of Lowe's descriptor window. */
#define SIFTCU_SURROUNDINGS 7.5f

/* The geometric mean of the principal curvatures over their arithmetic mean: 1 for a disc, and 0 for a ridge. */
SIFTCU_MATH float siftcu_roundness(siftcu_curvature curvature)
{
    return 2.0f * sqrtf(curvature.xx * curvature.yy - curvature.xy * curvature.xy) / fabsf(curvature.xx + curvature.yy);
}

/* The square of the drift: how far the peak moves from one difference to the next, in the octave's pixels. A disc has
 * none, and a corner much. */
SIFTCU_MATH float siftcu_squared_drift(siftcu_curvature c)
{
    const float inverse = 1.0f / (c.xx * c.yy - c.xy * c.xy);
    return siftcu_square_distance((c.xy * c.ys - c.xs * c.yy) * inverse, (c.xy * c.xs - c.xx * c.ys) * inverse);
}

/* How likely a candidate is to be matched in another view, and in the right place. Large ones survive blur and
 * distance, round ones cannot slide along an edge, those near the border are described only in part, and those that
 * drift are moved by blur or a slant. Size counts only up to the largest scale, and the largest drift halves a score.
 */
SIFTCU_MATH float siftcu_score(siftcu_candidate candidate, const siftcu_neighbourhood *dog, siftcu_octave octave,
                               siftcu_thresholds thresholds)
{
    const siftcu_curvature curvature = siftcu_measure_curvature(dog);
    const float right = (float)(octave.width - 1) * octave.step, bottom = (float)(octave.height - 1) * octave.step;
    const float clearance = fminf(fminf(candidate.x, right - candidate.x), fminf(candidate.y, bottom - candidate.y));
    const float size =
        fminf(fminf(candidate.scale, thresholds.largest_scale), clearance * (1.0f / SIFTCU_SURROUNDINGS));
    const float unit = octave.step / thresholds.largest_drift, excess = siftcu_squared_drift(curvature) * unit * unit;
    return candidate.response * size * sqrtf(size) * siftcu_roundness(curvature) / (1.0f + excess * excess);
}

/* Larger is better, and no two samples share a key. Equal scores favour no part of the image. */
SIFTCU_MATH uint64_t siftcu_rank_key(float score, uint32_t sample_number)
{
    return (uint64_t)siftcu_float_bits(score) << 32 | siftcu_hash(sample_number);
}

#endif
