/* Finding a flat object. It is sought afresh in every frame, so it is found again whenever it returns. */
#ifndef SIFTCU_CORE_TRACKING_TARGET_H
#define SIFTCU_CORE_TRACKING_TARGET_H

#include "core/tracking/guide.h"

/* Fitting 8 parameters to n noisy points lowers their squared error by about 4 / n of itself. A gain of up to this
 * much over n is within what noise gives. */
#define SIFTCU_OVERFIT_GAIN 12.0f

/* Turns the matches with the target into pairs of positions.
 * Threads and memory: as in siftcu_pair_with_reference(). */
SIFTCU_STEP void siftcu_pair_with_target(const siftcu_tracking_job *job)
{
    siftcu_pair_up(job, &job->tracking.target);
}

/* Tries RANSAC's samples.
 * Threads and memory: as in siftcu_hypothesise_camera(). */
SIFTCU_STEP void siftcu_hypothesise_target(const siftcu_tracking_job *job, siftcu_part part)
{
    siftcu_search_homographies(&job->tracking.target.fitting, part);
}

/* For a block: whether the last frame's homography explains this frame's inliers as well, but for noise. Keeping it
 * then keeps a stationary target's outline from jittering. */
SIFTCU_STEP bool siftcu_target_is_stationary(const siftcu_fitting *fitting, const siftcu_fit *last,
                                             const siftcu_fit *fit)
{
    const siftcu_matrix before = siftcu_narrow_matrix(last->matrix), now = siftcu_narrow_matrix(fit->matrix);
    enum { BEFORE, NOW, SUMS };
    double errors[SUMS] = {0};
    SIFTCU_FOR_BLOCK (i, fit->pairs) {
        const float error = siftcu_transfer_error(&now, fitting->pairs[i]).squared;
        if (!siftcu_is_inlier(&fitting->ransac, error))
            continue;
        errors[BEFORE] += siftcu_transfer_error(&before, fitting->pairs[i]).squared;
        errors[NOW] += error;
    }
    SIFTCU_BLOCK_SUM(errors);
    return errors[BEFORE] <= errors[NOW] * (1.0f + SIFTCU_OVERFIT_GAIN / (float)fit->inliers);
}

SIFTCU_MATH siftcu_point siftcu_target_corner(const siftcu_tracking *tracking, int corner)
{
    const siftcu_point point = {(float)(corner == 1 || corner == 2 ? tracking->target_width : 0) - 0.5f,
                                (float)(corner >= 2 ? tracking->target_height : 0) - 0.5f};
    return point;
}

/* Refines the best hypothesis, and reports the target if all its corners project soundly.
 * Threads: one block, which shares out the pairs and sums over them. The first thread then writes the report.
 * Memory:  reads the pairs for each refinement and test. */
SIFTCU_STEP void siftcu_estimate_target(const siftcu_tracking_job *job)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_fit last = tracking->state->target;
    siftcu_fit fit = siftcu_best_homography(&tracking->target.fitting);
    if (fit.found && last.found && siftcu_target_is_stationary(&tracking->target.fitting, &last, &fit))
        memcpy(fit.matrix, last.matrix, sizeof fit.matrix);
    if (siftcu_block_thread() > 0)
        return;

    const siftcu_matrix matrix = siftcu_narrow_matrix(fit.matrix);
    for (int i = 0; i < 4; i++) {
        const siftcu_point corner = siftcu_target_corner(tracking, i);
        if (!siftcu_projects_soundly(&matrix, corner.x, corner.y))
            fit = siftcu_no_fit(fit.pairs);
    }
    for (int i = 0; i < 4; i++) {
        const siftcu_point corner = siftcu_target_corner(tracking, i);
        const siftcu_point seen = siftcu_project(&matrix, corner.x, corner.y);
        job->report->target_corners[i][0] = fit.found ? seen.x : 0.0f;
        job->report->target_corners[i][1] = fit.found ? seen.y : 0.0f;
    }
    job->report->target = tracking->state->target = fit;
}

#endif
