/* A fitter's steps: RANSAC in two batches, with the model that the job names. */
#ifndef SIFTCU_CORE_GEOMETRY_FIT_STEPS_H
#define SIFTCU_CORE_GEOMETRY_FIT_STEPS_H

#include "core/geometry/fundamental.h"
#include "core/geometry/homography.h"
#include "core/geometry/local_optimisation.h"
#include "core/geometry/pairing.h"

/* Calls step(model, ...), with a constant for each kind of model. */
#define SIFTCU_WITH_MODEL(kind, step, ...)                                                                             \
    switch (kind) {                                                                                                    \
    case SIFTCU_MODEL_HOMOGRAPHY:                                                                                      \
        step(siftcu_homography_model(), __VA_ARGS__);                                                                  \
        break;                                                                                                         \
    case SIFTCU_MODEL_FUNDAMENTAL:                                                                                     \
        step(siftcu_fundamental_model(), __VA_ARGS__);                                                                 \
        break;                                                                                                         \
    }

/* In pixels: points that coincide have no spread to divide by. */
#define SIFTCU_MIN_SPREAD 1e-6

/* For a block: the matches that name no candidate, or a position that is not finite. */
SIFTCU_STEP int siftcu_count_invalid(siftcu_matched_features matched)
{
    int own = 0, total;
    SIFTCU_FOR_BLOCK (i, matched.query_count) {
        const int match = matched.matches[i].index;
        if (match < 0)
            continue;
        own += match >= matched.candidate_count || !isfinite(matched.queries[i].x + matched.queries[i].y) ||
               !isfinite(matched.candidates[match].x + matched.candidates[match].y);
    }
    siftcu_block_exclusive_sum(own, &total);
    return total;
}

/* For a block: each image's centroid, and the reciprocal of its points' mean distance from that. */
SIFTCU_STEP siftcu_centring siftcu_centre_pairs(const siftcu_pair *pairs, int count)
{
    double sums[4] = {0}, spreads[2] = {0};
    SIFTCU_FOR_BLOCK (i, count) {
        sums[0] += pairs[i].x1;
        sums[1] += pairs[i].y1;
        sums[2] += pairs[i].x2;
        sums[3] += pairs[i].y2;
    }
    SIFTCU_BLOCK_SUM(sums);
    const double share = 1.0 / siftcu_max(count, 1);
    siftcu_centring centring = {{sums[0] * share, sums[1] * share, 0.0}, {sums[2] * share, sums[3] * share, 0.0}};
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = pairs[i];
        spreads[0] +=
            sqrtf(siftcu_square_distance(pair.x1 - (float)centring.first.x, pair.y1 - (float)centring.first.y));
        spreads[1] +=
            sqrtf(siftcu_square_distance(pair.x2 - (float)centring.second.x, pair.y2 - (float)centring.second.y));
    }
    SIFTCU_BLOCK_SUM(spreads);
    centring.first.scale = 1.0 / fmax(spreads[0] * share, SIFTCU_MIN_SPREAD);
    centring.second.scale = 1.0 / fmax(spreads[1] * share, SIFTCU_MIN_SPREAD);
    return centring;
}

/* Checks the matches and turns them into pairs, if there are any, and finds the pairs' centring.
 * Threads: one block, which shares out the matches and then the pairs.
 * Memory:  reads the matches three times and the pairs twice, and the candidates' keypoints scattered. */
SIFTCU_STEP void siftcu_prepare_fit(const siftcu_fit_job *job)
{
    const siftcu_fitting *fitting = &job->fitting;
    const int invalid = siftcu_count_invalid(job->matched);
    if (job->matched.matches && !invalid)
        siftcu_pair_matches(fitting, job->matched, SIFTCU_QUERY_FIRST, job->pair_queries);
    else if (siftcu_block_thread() == 0)
        siftcu_ransac_reset(&fitting->ransac, job->pair_count);
    siftcu_block_sync();
    const siftcu_centring centring = siftcu_centre_pairs(fitting->pairs, fitting->ransac.state->count);
    if (siftcu_block_thread() != 0)
        return;
    job->report->invalid_matches = invalid;
    job->report->centring = centring;
}

SIFTCU_STEP siftcu_fitting siftcu_centred_fitting(const siftcu_fit_job *job)
{
    siftcu_fitting fitting = job->fitting;
    fitting.centring = job->report->centring;
    return fitting;
}

SIFTCU_STEP void siftcu_search_with(siftcu_two_view_model model, const siftcu_fit_job *job, int first, int end,
                                    siftcu_part part)
{
    const siftcu_fitting fitting = siftcu_centred_fitting(job);
    siftcu_ransac_search(&fitting.ransac, model.estimator, &fitting, first, end, part);
}

SIFTCU_STEP void siftcu_review_with(siftcu_two_view_model model, const siftcu_fit_job *job)
{
    const siftcu_fitting fitting = siftcu_centred_fitting(job);
    const siftcu_solution solution = siftcu_ransac_refine(&fitting.ransac, model.estimator, &fitting);
    const siftcu_fit fit = siftcu_verify_solution(&fitting, model, &solution);
    siftcu_ransac_plan(&fitting.ransac, model.estimator, &solution, fit.inliers);
}

SIFTCU_STEP void siftcu_end_with(siftcu_two_view_model model, const siftcu_fit_job *job)
{
    const siftcu_fitting fitting = siftcu_centred_fitting(job);
    siftcu_optimise_locally(&fitting.ransac, model.estimator, &fitting);
    const siftcu_solution solution = siftcu_ransac_refine(&fitting.ransac, model.estimator, &fitting);
    const siftcu_fit fit = siftcu_verify_solution(&fitting, model, &solution);
    const siftcu_hypothesis best = siftcu_narrow_solution(model.estimator, &solution);
    SIFTCU_FOR_BLOCK (i, fit.pairs)
        job->inliers[i] =
            fit.found && siftcu_is_inlier(&fitting.ransac, model.estimator.squared_error(&fitting, &best, i));
    if (siftcu_block_thread() == 0)
        job->report->fit = fit;
}

/* Tries the first batch of samples.
 * Threads: wide. A CUDA warp to a sample, whose lanes share out the scoring.
 * Memory:  a sample reads up to 512 pairs, and its score is one atomic maximum. */
SIFTCU_STEP void siftcu_begin_fit(const siftcu_fit_job *job, siftcu_part part)
{
    SIFTCU_WITH_MODEL(job->model, siftcu_search_with, job, 0, SIFTCU_FIRST_BATCH, part);
}

/* Refines the first batch's best hypothesis, whose inliers decide how many samples are needed.
 * Threads: one block, which shares out the pairs and sums over them.
 * Memory:  reads the pairs for each refinement and test. */
SIFTCU_STEP void siftcu_review_fit(const siftcu_fit_job *job)
{
    SIFTCU_WITH_MODEL(job->model, siftcu_review_with, job);
}

/* Tries the rest of the samples that are needed.
 * Threads and memory: as in siftcu_begin_fit(). */
SIFTCU_STEP void siftcu_continue_fit(const siftcu_fit_job *job, siftcu_part part)
{
    const int end = job->fitting.ransac.state->samples_needed;
    SIFTCU_WITH_MODEL(job->model, siftcu_search_with, job, SIFTCU_FIRST_BATCH, end, part);
}

/* Improves and refines the best hypothesis of all, and writes the fit and each pair's flag.
 * Threads and memory: as in siftcu_review_fit(), after a CUDA warp to each sample of local optimisation. */
SIFTCU_STEP void siftcu_end_fit(const siftcu_fit_job *job)
{
    SIFTCU_WITH_MODEL(job->model, siftcu_end_with, job);
}

#endif
