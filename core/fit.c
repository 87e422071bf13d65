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

static siftcu_centre centre_points(const siftcu_pair *pairs, int count, bool second)
{
    double x = 0.0, y = 0.0, reach = 0.0;
    for (int i = 0; i < count; i++) {
        x += (second ? pairs[i].x2 : pairs[i].x1) / (double)count;
        y += (second ? pairs[i].y2 : pairs[i].y1) / (double)count;
    }
    for (int i = 0; i < count; i++)
        reach += hypot((second ? pairs[i].x2 : pairs[i].x1) - x, (second ? pairs[i].y2 : pairs[i].y1) - y) / count;
    return (siftcu_centre){x, y, 1.0 / fmax(reach, 1e-6)};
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

static void carve(siftcu_fit_job *job, siftcu_arena *arena, int count, float threshold)
{
    siftcu_carve_fitting(&job->fitting, arena, count, GUESSES, threshold);
    job->fit = siftcu_carve(arena, 1, sizeof *job->fit);
    job->inliers = siftcu_carve(arena, count, sizeof *job->inliers);
}

static siftcu_status run(siftcu_context *context, const siftcu_fit_job *job, const siftcu_pair *pairs, int count,
                         siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_copy(context, &job->fitting.state->count, &count, sizeof count, err));
    SIFTCU_TRY(siftcu_copy(context, job->fitting.pairs, pairs, count * sizeof *pairs, err));
    SIFTCU_TRY(context->ops->fit(context, job, err));
    SIFTCU_TRY(siftcu_copy(context, inliers, job->inliers, inliers ? count * sizeof *inliers : 0, err));
    return siftcu_copy(context, fit, job->fit, sizeof *fit, err);
}

siftcu_status siftcu_fit_pairs(siftcu_context *context, const siftcu_fit_params *given, const siftcu_pair *pairs,
                               int count, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    *fit = (siftcu_fit){0};
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_fit_params", err));
    SIFTCU_TRY(check_arguments(&params, pairs, count, err));

    siftcu_fit_job job = {.model = params.model,
                          .fitting.centring = {centre_points(pairs, count, false), centre_points(pairs, count, true)}};
    siftcu_arena arena = {0};
    carve(&job, &arena, count, params.threshold);
    SIFTCU_TRY(siftcu_allocate_arena(context, &arena, err));
    carve(&job, &arena, count, params.threshold);
    const siftcu_status status = run(context, &job, pairs, count, fit, inliers, err);
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, arena.memory);
    return status;
}
