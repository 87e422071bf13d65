#include "core/backend.h"
#include "core/geometry/model.h"

/* Enough to draw four inliers when they are one pair in seven, or eight when they are two in five. */
enum { MOST_GUESSES = 16384 };

/* There is no parallax if a homography explains this share of what a fundamental matrix does. */
#define FLAT_SHARE 0.97f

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

/* One call's pairs on the device, to which either model can be fitted. */
typedef struct fitter {
    siftcu_context *context;
    siftcu_arena arena;
    siftcu_fit_job job;
    int count;
} fitter;

static void carve(fitter *work, float threshold)
{
    siftcu_fit_job *job = &work->job;
    siftcu_carve_fitting(&job->fitting, &work->arena, work->count, MOST_GUESSES, threshold);
    job->guesses_needed = siftcu_carve(&work->arena, 1, sizeof *job->guesses_needed);
    job->fit = siftcu_carve(&work->arena, 1, sizeof *job->fit);
    job->inliers = siftcu_carve(&work->arena, work->count, sizeof *job->inliers);
}

static siftcu_status fit_model(fitter *work, siftcu_model model, int most_guesses, siftcu_fit *fit, siftcu_error *err)
{
    siftcu_fit_job *job = &work->job;
    job->model = model;
    job->fitting.guess_count = most_guesses;
    const siftcu_fitting_state start = {.count = work->count};
    SIFTCU_TRY(siftcu_copy(work->context, job->fitting.state, &start, sizeof start, err));
    SIFTCU_TRY(work->context->ops->fit(work->context, job, err));
    return siftcu_copy(work->context, fit, job->fit, sizeof *fit, err);
}

static siftcu_status read_inliers(const fitter *work, bool *inliers, siftcu_error *err)
{
    return siftcu_copy(work->context, inliers, work->job.inliers, inliers ? work->count * sizeof *inliers : 0, err);
}

/* Only a homography with nearly all of the inliers matters, and few guesses find one of those. */
static siftcu_status simplify(fitter *work, siftcu_model *model, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    const float least_inliers = FLAT_SHARE * (float)fit->inliers;
    const int guesses = siftcu_guesses_needed(SIFTCU_MODEL_HOMOGRAPHY, least_inliers / (float)fit->pairs, MOST_GUESSES);
    siftcu_fit plane;
    SIFTCU_TRY(fit_model(work, SIFTCU_MODEL_HOMOGRAPHY, guesses, &plane, err));
    if ((float)plane.inliers <= least_inliers)
        return SIFTCU_OK;
    *model = SIFTCU_MODEL_HOMOGRAPHY;
    *fit = plane;
    return read_inliers(work, inliers, err);
}

static siftcu_status run(fitter *work, const siftcu_pair *pairs, siftcu_model wanted, siftcu_model *simplest,
                         siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_copy(work->context, work->job.fitting.pairs, pairs, work->count * sizeof *pairs, err));
    SIFTCU_TRY(fit_model(work, wanted, MOST_GUESSES, fit, err));
    SIFTCU_TRY(read_inliers(work, inliers, err));
    if (!simplest)
        return SIFTCU_OK;
    *simplest = wanted;
    return wanted == SIFTCU_MODEL_FUNDAMENTAL && fit->found ? simplify(work, simplest, fit, inliers, err) : SIFTCU_OK;
}

/* Without `simplest`, gives only the model that was asked for. */
static siftcu_status fit_pairs(siftcu_context *context, const siftcu_fit_params *given, const siftcu_pair *pairs,
                               int count, siftcu_model *simplest, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    *fit = (siftcu_fit){0};
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_fit_params", err));
    SIFTCU_TRY(check_arguments(&params, pairs, count, err));

    const siftcu_centring centring = {centre_points(pairs, count, false), centre_points(pairs, count, true)};
    fitter work = {.context = context, .count = count, .job.fitting.centring = centring};
    carve(&work, params.threshold);
    SIFTCU_TRY(siftcu_allocate_arena(context, &work.arena, err));
    carve(&work, params.threshold);
    const siftcu_status status = run(&work, pairs, params.model, simplest, fit, inliers, err);
    siftcu_free(context, SIFTCU_MEMORY_DEVICE, work.arena.memory);
    return status;
}

siftcu_status siftcu_fit_pairs(siftcu_context *context, const siftcu_fit_params *params, const siftcu_pair *pairs,
                               int count, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    return fit_pairs(context, params, pairs, count, NULL, fit, inliers, err);
}

siftcu_status siftcu_fit_simplest(siftcu_context *context, const siftcu_fit_params *params, const siftcu_pair *pairs,
                                  int count, siftcu_model *model, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    return fit_pairs(context, params, pairs, count, model, fit, inliers, err);
}
