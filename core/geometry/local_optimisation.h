/* RANSAC's local optimisation (Chum, Matas and Kittler 2003), for data with so few inliers that hardly a sample is
 * clean. The best hypothesis then has an outlier or two in it, and fits only some of the inliers. But most of what lies
 * near it is right, so samples of that give a better one. */
#ifndef SIFTCU_CORE_GEOMETRY_LOCAL_OPTIMISATION_H
#define SIFTCU_CORE_GEOMETRY_LOCAL_OPTIMISATION_H

#include "core/geometry/ransac.h"

enum { SIFTCU_MAX_REDRAWS = 64 }; /* of an entry: enough if a twentieth of the data are near */

/* In thresholds. More than one takes in the inliers that the hypothesis just misses, which pull it their way. */
#define SIFTCU_NEAR_THRESHOLDS 4.0f

/* If one sample in so many is clean, a fitter draws a few such, and refining their best is enough. */
#define SIFTCU_SAMPLES_PER_CLEAN_ONE 4096.0f

/* In samples' worth of data: a hypothesis fits its own sample, and a few more by chance. */
#define SIFTCU_CHANCE_SUPPORT 1.5f

/* Whether the best hypothesis fits more than chance explains, yet so little that its sample may not have been clean. */
SIFTCU_STEP bool siftcu_may_be_partial(const siftcu_ransac *ransac, siftcu_estimator estimator)
{
    const float clean_chance = powf(siftcu_best_share(ransac), (float)estimator.sample_size);
    return siftcu_best_score(ransac) > SIFTCU_CHANCE_SUPPORT * (float)estimator.sample_size &&
           clean_chance * SIFTCU_SAMPLES_PER_CLEAN_ONE < 1.0f;
}

SIFTCU_STEP void siftcu_draw_near(int *sample, const siftcu_ransac *ransac, siftcu_estimator estimator,
                                  const void *data, const siftcu_hypothesis *hypothesis, int number)
{
    const float near = SIFTCU_NEAR_THRESHOLDS * ransac->threshold;
    for (int i = 0; i < estimator.sample_size; i++) {
        const int first_seed = (number * estimator.sample_size + i) * SIFTCU_MAX_REDRAWS;
        for (int draw = 0; draw < SIFTCU_MAX_REDRAWS; draw++) {
            sample[i] = siftcu_random_index(first_seed + draw, ransac->state->count);
            if (estimator.squared_error(data, hypothesis, sample[i]) < near * near)
                break;
        }
    }
}

/* For a block: tries rounds of samples from near the best hypothesis, for as long as they give a better one. */
SIFTCU_STEP void siftcu_optimise_locally(const siftcu_ransac *ransac, siftcu_estimator estimator, const void *data)
{
    if (!siftcu_may_be_partial(ransac, estimator))
        return;
    float last_score = 0.0f;
    for (int round = 0; round < SIFTCU_LOCAL_ROUNDS && siftcu_best_score(ransac) > last_score; round++) {
        const siftcu_hypothesis best = *siftcu_best_hypothesis(ransac);
        last_score = siftcu_best_score(ransac);
        siftcu_block_sync();
        SIFTCU_FOR_WARPS (i, SIFTCU_ROUND_SAMPLES, siftcu_block_part()) {
            const int number = ransac->max_samples + round * SIFTCU_ROUND_SAMPLES + i;
            int sample[SIFTCU_MAX_SAMPLE_SIZE];
            siftcu_draw_near(sample, ransac, estimator, data, &best, number);
            siftcu_ransac_try(ransac, estimator, data, ransac->state->count, number, sample);
        }
        siftcu_block_sync();
    }
}

#endif
