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

/* How likely a candidate is to be matched in another view. Large ones survive blur and distance, round ones cannot
 * slide along an edge, and those near the border are described only in part. Size counts only up to `largest_scale`. */
SIFTCU_MATH float siftcu_score(siftcu_candidate candidate, const siftcu_neighbourhood *dog, siftcu_octave octave,
                               float largest_scale)
{
    const float right = (float)(octave.width - 1) * octave.step, bottom = (float)(octave.height - 1) * octave.step;
    const float clearance = fminf(fminf(candidate.x, right - candidate.x), fminf(candidate.y, bottom - candidate.y));
    const float usable_scale = fminf(fminf(candidate.scale, largest_scale), clearance * (1.0f / SIFTCU_SURROUNDINGS));
    return candidate.response * usable_scale * siftcu_roundness(siftcu_measure_curvature(dog));
}

/* Larger is better, and no two samples share a key. Equal scores favour no part of the image. */
SIFTCU_MATH uint64_t siftcu_rank_key(float score, uint32_t sample_number)
{
    return (uint64_t)siftcu_float_bits(score) << 32 | siftcu_hash(sample_number);
}

#endif
