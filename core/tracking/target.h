/* Finding a flat object. It is sought afresh in every frame, so it is found again whenever it returns. */
#ifndef SIFTCU_CORE_TRACKING_TARGET_H
#define SIFTCU_CORE_TRACKING_TARGET_H

#include "core/tracking/motion.h"

/* A fit beats the truth by about its eight freedoms' share of the error. Up to this many shares may be noise. */
#define SIFTCU_NOISE_SHARES 12.0f

SIFTCU_STEP void siftcu_pair_with_target(const siftcu_tracking_job *job)
{
    siftcu_pair_up(job, &job->tracking.target);
}

SIFTCU_STEP void siftcu_guess_target(const siftcu_tracking_job *job, siftcu_part part)
{
    siftcu_guess_models(&job->tracking.target.fitting, SIFTCU_MODEL_HOMOGRAPHY, part);
}

/* For a block: whether the last frame's homography explains this frame's inliers as well, but for noise. Keeping it
 * then holds a still target's outline still. */
SIFTCU_STEP bool siftcu_target_is_still(const siftcu_fitting *fitting, const siftcu_fit *last, const siftcu_fit *fit)
{
    const siftcu_matrix before = siftcu_narrow_matrix(last->matrix), now = siftcu_narrow_matrix(fit->matrix);
    double errors[2] = {0};
    SIFTCU_FOR_BLOCK (i, fit->pairs) {
        const float error = siftcu_transfer_error(&now, fitting->pairs[i]).squared;
        if (error < fitting->threshold * fitting->threshold)
            errors[0] += siftcu_transfer_error(&before, fitting->pairs[i]).squared, errors[1] += error;
    }
    SIFTCU_BLOCK_SUM(errors);
    return errors[0] <= errors[1] * (1.0f + SIFTCU_NOISE_SHARES / (float)fit->inliers);
}

SIFTCU_MATH siftcu_point siftcu_target_corner(const siftcu_tracking *tracking, int corner)
{
    const siftcu_point point = {(float)(corner == 1 || corner == 2 ? tracking->target_width : 0) - 0.5f,
                                (float)(corner >= 2 ? tracking->target_height : 0) - 0.5f};
    return point;
}

SIFTCU_STEP void siftcu_settle_target(const siftcu_tracking_job *job)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_fit last = tracking->state->target;
    siftcu_fit fit = siftcu_refine_model(&tracking->target.fitting, SIFTCU_MODEL_HOMOGRAPHY);
    if (fit.found && last.found && siftcu_target_is_still(&tracking->target.fitting, &last, &fit))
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
        const siftcu_point corner = siftcu_target_corner(tracking, i),
                           seen = siftcu_project(&matrix, corner.x, corner.y);
        job->report->target_corners[i][0] = fit.found ? seen.x : 0.0f;
        job->report->target_corners[i][1] = fit.found ? seen.y : 0.0f;
    }
    job->report->target = tracking->state->target = fit;
}

#endif
