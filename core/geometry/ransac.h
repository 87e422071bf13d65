/* RANSAC for any model, scored as in MSAC (Torr and Zisserman 2000), with the best hypothesis refined at the end.
 *
 * A sample follows from its number alone, and the first batch alone decides how many more are drawn. So the result
 * never depends on which thread came upon a good hypothesis first. The steps, of which the middle two may be left out
 * where there is only one batch:
 *     wide   siftcu_ransac_search(), from 0 to SIFTCU_FIRST_BATCH
 *     block  siftcu_ransac_refine() and siftcu_ransac_plan()
 *     wide   siftcu_ransac_search(), from there to the state's samples_needed
 *     block  siftcu_optimise_locally(), if inliers may be few, and siftcu_ransac_refine() */
#ifndef SIFTCU_CORE_GEOMETRY_RANSAC_H
#define SIFTCU_CORE_GEOMETRY_RANSAC_H

#include "core/geometry/fitting.h"
#include "core/parallel.h"

enum {
    SIFTCU_MAX_SAMPLE_SIZE = 8,  /* the eight-point algorithm's */
    SIFTCU_MAX_SOLUTIONS = 10,   /* the five-point algorithm's */
    SIFTCU_FIRST_BATCH = 256,    /* samples: a GPU takes no longer over these than over one */
    SIFTCU_SCORING_SUBSET = 512, /* data, which tell a hypothesis's share of inliers to about 2% */
    SIFTCU_REFINEMENTS = 2,      /* a third moves the model by far less than its noise */
};

/* Each refinement trusts errors of this share of the last one's scale, which starts at the threshold. */
#define SIFTCU_REFINEMENT_SHRINK 0.4f

/* A kind of model. `data` is its own, and RANSAC knows only how many entries that has. Pass a constant, so that the
 * compiler inlines the functions. */
typedef struct siftcu_estimator {
    int sample_size, parameter_count;

    /* Gives how many models, up to SIFTCU_MAX_SOLUTIONS, fit the sample exactly. The sample may repeat an entry. */
    int (*solve)(const void *data, const int *sample, siftcu_solution *solutions);

    /* May be infinite or NaN. */
    float (*squared_error)(const void *data, const siftcu_hypothesis *hypothesis, int index);

    /* For a block, all of whom get the answer: the model that best fits the hypothesis's inliers, of which those with
     * errors well above `scale` should count for little. */
    siftcu_solution (*refine)(const void *data, const siftcu_hypothesis *hypothesis, float scale);

    /* What an entry adds to a hypothesis's score, up to about 1. NULL scores as MSAC does, by the squared error. */
    float (*support)(const void *data, const siftcu_hypothesis *hypothesis, int index);
} siftcu_estimator;

/* For one thread. */
SIFTCU_STEP void siftcu_ransac_reset(const siftcu_ransac *ransac, int count)
{
    ransac->state->count = count;
    ransac->state->best = 0;
}

SIFTCU_STEP bool siftcu_is_inlier(const siftcu_ransac *ransac, float squared_error)
{
    return squared_error < ransac->threshold * ransac->threshold;
}

SIFTCU_STEP siftcu_hypothesis siftcu_narrow_solution(siftcu_estimator estimator, const siftcu_solution *solution)
{
    siftcu_hypothesis hypothesis;
    for (int i = 0; i < SIFTCU_MAX_PARAMETERS; i++)
        hypothesis.parameters[i] = i < estimator.parameter_count ? (float)solution->parameters[i] : 0.0f;
    return hypothesis;
}

/* An index below `count` that is as good as random. */
SIFTCU_MATH int siftcu_random_index(int seed, int count)
{
    return (int)((uint64_t)siftcu_hash(seed) * count >> 32);
}

/* Of the ith entry of the scoring subset. */
SIFTCU_MATH int siftcu_scored_index(int i, int count)
{
    return count > SIFTCU_SCORING_SUBSET ? siftcu_random_index(~i, count) : i;
}

/* Each inlier counts for more the better it fits. */
SIFTCU_STEP float siftcu_support_of(siftcu_estimator estimator, const void *data, const siftcu_hypothesis *hypothesis,
                                    int index, float per_limit)
{
    return estimator.support
               ? estimator.support(data, hypothesis, index)
               : siftcu_greater(1.0f - estimator.squared_error(data, hypothesis, index) * per_limit, 0.0f);
}

/* For a warp. On the CPU, few data get a loop of their own, which loads them as whole vectors. */
SIFTCU_STEP float siftcu_ransac_score(const siftcu_ransac *ransac, siftcu_estimator estimator, const void *data,
                                      int count, const siftcu_hypothesis *hypothesis)
{
    const int scored = siftcu_min(count, SIFTCU_SCORING_SUBSET);
    const float per_limit = 1.0f / (ransac->threshold * ransac->threshold);
    float score = 0.0f;
    if (SIFTCU_WARP_SIZE > 1 || count > scored) {
        SIFTCU_FOR_LANES (i, scored)
            score += siftcu_support_of(estimator, data, hypothesis, siftcu_scored_index(i, count), per_limit);
    } else {
        SIFTCU_FOR_LANES (i, scored)
            score += siftcu_support_of(estimator, data, hypothesis, i, per_limit);
    }
    return siftcu_warp_sum(score);
}

/* A sample that draws an entry twice makes a poor hypothesis, which simply loses. */
SIFTCU_STEP void siftcu_ransac_draw(int *sample, siftcu_estimator estimator, int count, int number)
{
    for (int i = 0; i < estimator.sample_size; i++)
        sample[i] = siftcu_random_index(number * estimator.sample_size + i + 1, count);
}

/* For a warp: scores a sample's solutions, and keeps the best. */
SIFTCU_STEP void siftcu_ransac_offer(const siftcu_ransac *ransac, siftcu_estimator estimator, const void *data,
                                     int count, int number, const siftcu_solution *solutions, int solution_count)
{
    float best = 0.0f;
    for (int i = 0; i < solution_count; i++) {
        const siftcu_hypothesis hypothesis = siftcu_narrow_solution(estimator, &solutions[i]);
        const float score = siftcu_ransac_score(ransac, estimator, data, count, &hypothesis);
        if (siftcu_lane() == 0 && score > best) {
            best = score;
            ransac->hypotheses[number] = hypothesis;
            siftcu_atomic_max(&ransac->state->best, (uint64_t)siftcu_float_bits(score) << 32 | (uint32_t)number);
        }
    }
}

/* For a warp. */
SIFTCU_STEP void siftcu_ransac_try(const siftcu_ransac *ransac, siftcu_estimator estimator, const void *data, int count,
                                   int number, const int *sample)
{
    siftcu_solution solutions[SIFTCU_MAX_SOLUTIONS];
    const int solution_count = estimator.solve(data, sample, solutions);
    siftcu_ransac_offer(ransac, estimator, data, count, number, solutions, solution_count);
}

/* Tries the samples from number `first` up to `end`. */
SIFTCU_STEP void siftcu_ransac_search(const siftcu_ransac *ransac, siftcu_estimator estimator, const void *data,
                                      int first, int end, siftcu_part part)
{
    const int count = ransac->state->count;
    SIFTCU_FOR_WARPS (i, count < estimator.sample_size ? 0 : siftcu_max(end - first, 0), part) {
        int sample[SIFTCU_MAX_SAMPLE_SIZE];
        siftcu_ransac_draw(sample, estimator, count, first + i);
        siftcu_ransac_try(ransac, estimator, data, count, first + i, sample);
    }
}

/* 0 if there is no hypothesis, and the best one then means nothing. */
SIFTCU_STEP float siftcu_best_score(const siftcu_ransac *ransac)
{
    return siftcu_float_of_bits((uint32_t)(ransac->state->best >> 32));
}

/* That score for each entry that was scored. */
SIFTCU_STEP float siftcu_best_share(const siftcu_ransac *ransac)
{
    return siftcu_best_score(ransac) / (float)siftcu_clamp(ransac->state->count, 1, SIFTCU_SCORING_SUBSET);
}

SIFTCU_STEP siftcu_hypothesis *siftcu_best_hypothesis(const siftcu_ransac *ransac)
{
    return &ransac->hypotheses[(uint32_t)ransac->state->best];
}

/* For a block, all of whom get the answer: the best hypothesis so far, refined. Without one, it is all zeros. */
SIFTCU_STEP siftcu_solution siftcu_ransac_refine(const siftcu_ransac *ransac, siftcu_estimator estimator,
                                                 const void *data)
{
    siftcu_solution solution = {{0}};
    if (!ransac->state->best)
        return solution;
    siftcu_hypothesis hypothesis = *siftcu_best_hypothesis(ransac);
    float scale = ransac->threshold;
    for (int round = 0; round < SIFTCU_REFINEMENTS; round++) {
        scale *= SIFTCU_REFINEMENT_SHRINK;
        solution = estimator.refine(data, &hypothesis, scale);
        hypothesis = siftcu_narrow_solution(estimator, &solution);
    }
    return solution;
}

/* For a block: decides when to stop, given the refined model and its inliers, or 0 if it is not acceptable. The model
 * takes its hypothesis's place, so that the last refinement starts from it unless a better one comes. */
SIFTCU_STEP void siftcu_ransac_plan(const siftcu_ransac *ransac, siftcu_estimator estimator,
                                    const siftcu_solution *refined, int inliers)
{
    siftcu_block_sync();
    if (siftcu_block_thread() != 0)
        return;
    siftcu_ransac_state *state = ransac->state;
    const float inlier_share = inliers ? (float)inliers / (float)state->count : 0.0f;
    state->samples_needed = siftcu_samples_needed(estimator.sample_size, inlier_share, ransac->max_samples);
    if (inliers)
        *siftcu_best_hypothesis(ransac) = siftcu_narrow_solution(estimator, refined);
}

#endif
