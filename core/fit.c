#include "core/backend.h"

/* Enough to draw four inliers when they are one pair in seven, or eight when they are two in five. */
enum { GUESSES = 16384 };

void siftcu_carve_fitting(siftcu_fitting *fitting, siftcu_arena *arena, int capacity, int guess_count, float threshold)
{
    fitting->threshold = threshold;
    fitting->guess_count = guess_count;
    fitting->pairs = siftcu_carve(arena, capacity, sizeof *fitting->pairs);
    fitting->guesses = siftcu_carve(arena, guess_count, sizeof *fitting->guesses);
    fitting->state = siftcu_carve(arena, 1, sizeof *fitting->state);
}

static siftcu_status check_arguments(const siftcu_fit_params *params, const siftcu_pair *pairs, int count,
                                     siftcu_error *err)
{
    if ((unsigned)params->model > SIFTCU_MODEL_FUNDAMENTAL)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a kind of model", (int)params->model);
    if (!(params->threshold > 0.0f && params->threshold <= SIFTCU_MAX_SIDE))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "threshold must be above 0 and at most %d, not %g",
                           SIFTCU_MAX_SIDE, params->threshold);
    if (count < 0 || (count && !pairs))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there are not %d pairs", count);
    if (count > SIFTCU_MAX_FEATURES)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "%d pairs is past the limit of %d", count, SIFTCU_MAX_FEATURES);
    for (int i = 0; i < count; i++)
        if (!isfinite(pairs[i].x1 + pairs[i].y1 + pairs[i].x2 + pairs[i].y2))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "pair %d is not finite", i);
    return SIFTCU_OK;
}

static void carve(siftcu_fit_job *job, siftcu_arena *arena, float threshold)
{
    siftcu_carve_fitting(&job->fitting, arena, job->count, GUESSES, threshold);
    job->fit = siftcu_carve(arena, 1, sizeof *job->fit);
    job->inliers = siftcu_carve(arena, job->count, sizeof *job->inliers);
}

static siftcu_status run(siftcu_context *context, const siftcu_fit_job *job, const siftcu_pair *pairs, siftcu_fit *fit,
                         bool *inliers, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_copy(context, job->fitting.pairs, pairs, job->count * sizeof *pairs, err));
    SIFTCU_TRY(context->ops->fit(context, job, err));
    SIFTCU_TRY(siftcu_copy(context, inliers, job->inliers, inliers ? job->count * sizeof *inliers : 0, err));
    return siftcu_copy(context, fit, job->fit, sizeof *fit, err);
}

siftcu_status siftcu_fit_pairs(siftcu_context *context, const siftcu_fit_params *given, const siftcu_pair *pairs,
                               int count, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    *fit = (siftcu_fit){0};
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_fit_params", err));
    SIFTCU_TRY(check_arguments(&params, pairs, count, err));

    siftcu_fit_job job = {.model = params.model, .count = count};
    siftcu_arena arena = {0};
    carve(&job, &arena, params.threshold);
    SIFTCU_TRY(siftcu_allocate_arena(context, &arena, err));
    carve(&job, &arena, params.threshold);
    const siftcu_status status = run(context, &job, pairs, fit, inliers, err);
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, arena.memory);
    return status;
}
