/* The steps of siftcu_fit_pairs(). A first batch of guesses shows how many are needed, so the work that is done
 * follows from the pairs alone, and never from which thread came upon a good guess first. */
#ifndef SIFTCU_CORE_GEOMETRY_FIT_STEPS_H
#define SIFTCU_CORE_GEOMETRY_FIT_STEPS_H

#include "core/geometry/ransac.h"

enum { SIFTCU_FIRST_GUESSES = 256 };

SIFTCU_STEP void siftcu_begin_fit(const siftcu_fit_job *job, siftcu_part part)
{
    siftcu_guess_between(&job->fitting, job->model, 0, SIFTCU_FIRST_GUESSES, part);
}

/* The refined model takes its guess's place, so that the last step starts from it unless a better guess comes. */
SIFTCU_STEP void siftcu_review_fit(const siftcu_fit_job *job)
{
    const siftcu_fitting *fitting = &job->fitting;
    const siftcu_fit fit = siftcu_refine_model(fitting, job->model);
    siftcu_block_sync();
    if (siftcu_block_thread() != 0)
        return;
    const float inlier_share = fit.found ? (float)fit.inliers / (float)fit.pairs : 0.0f;
    *job->guesses_needed = siftcu_guesses_needed(job->model, inlier_share, fitting->guess_count);
    if (fit.found)
        fitting->guesses[(uint32_t)fitting->state->best] = siftcu_narrow_matrix(fit.matrix);
}

SIFTCU_STEP void siftcu_continue_fit(const siftcu_fit_job *job, siftcu_part part)
{
    const int end = siftcu_max(*job->guesses_needed, SIFTCU_FIRST_GUESSES);
    siftcu_guess_between(&job->fitting, job->model, SIFTCU_FIRST_GUESSES, end, part);
}

SIFTCU_STEP void siftcu_end_fit(const siftcu_fit_job *job)
{
    const siftcu_fit fit = siftcu_refine_model(&job->fitting, job->model);
    const siftcu_matrix matrix = siftcu_narrow_matrix(fit.matrix);
    SIFTCU_FOR_BLOCK (i, fit.pairs)
        job->inliers[i] = fit.found && siftcu_is_inlier(&job->fitting, job->model, &matrix, job->fitting.pairs[i]);
    if (siftcu_block_thread() == 0)
        *job->fit = fit;
}

#endif
