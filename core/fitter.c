#include "core/backend.h"

#include <stdlib.h>

/* Enough to draw four inliers when they are one pair in seven, or eight when they are two in five. Local
 * optimisation takes the latter down to one in five. */
enum { MAX_SAMPLES = 16384 };

/* There is no parallax if a homography explains this share of what a fundamental matrix does. Noise loses it the rest,
 * since its error is in two directions. */
#define FLAT_SHARE 0.97f

typedef struct result_arrays {
    siftcu_pair *pairs;
    int32_t *queries;
    bool *inliers;
} result_arrays;

struct siftcu_fitter {
    siftcu_context *context;
    siftcu_memory results;
    int pair_capacity, upload_capacity;

    /* In device memory. */
    siftcu_arena arena;
    siftcu_fit_job job;
    bool *spare_inliers; /* for a homography that may take a fundamental matrix's place */
    siftcu_keypoint *uploaded_queries, *uploaded_candidates;
    siftcu_match *uploaded_matches;

    siftcu_arena host_arena;
    result_arrays on_host;
    siftcu_fitted fitted;
};

void siftcu_carve_fitting(siftcu_fitting *fitting, siftcu_arena *arena, int capacity, int max_samples, float threshold)
{
    siftcu_ransac *ransac = &fitting->ransac;
    ransac->threshold = threshold;
    ransac->max_samples = max_samples;
    ransac->hypotheses = siftcu_carve(arena, max_samples + SIFTCU_LOCAL_SAMPLES, sizeof *ransac->hypotheses);
    ransac->state = siftcu_carve(arena, 1, sizeof *ransac->state);
    fitting->pairs = siftcu_carve(arena, capacity, sizeof *fitting->pairs);
}

static void carve_device(siftcu_fitter *fitter, int pairs, int uploads)
{
    siftcu_arena *arena = &fitter->arena;
    siftcu_fit_job *job = &fitter->job;
    siftcu_carve_fitting(&job->fitting, arena, pairs, MAX_SAMPLES, 0.0f);
    job->pair_queries = siftcu_carve(arena, pairs, sizeof *job->pair_queries);
    job->inliers = siftcu_carve(arena, pairs, sizeof *job->inliers);
    job->report = siftcu_carve(arena, 1, sizeof *job->report);
    fitter->spare_inliers = siftcu_carve(arena, pairs, sizeof *fitter->spare_inliers);
    fitter->uploaded_queries = siftcu_carve(arena, uploads, sizeof *fitter->uploaded_queries);
    fitter->uploaded_candidates = siftcu_carve(arena, uploads, sizeof *fitter->uploaded_candidates);
    fitter->uploaded_matches = siftcu_carve(arena, uploads, sizeof *fitter->uploaded_matches);
}

static void carve_host(siftcu_fitter *fitter, int pairs)
{
    result_arrays *arrays = &fitter->on_host;
    arrays->pairs = siftcu_carve(&fitter->host_arena, pairs, sizeof *arrays->pairs);
    arrays->queries = siftcu_carve(&fitter->host_arena, pairs, sizeof *arrays->queries);
    arrays->inliers = siftcu_carve(&fitter->host_arena, pairs, sizeof *arrays->inliers);
}

static void free_buffers(siftcu_fitter *fitter)
{
    if (fitter->arena.memory)
        siftcu_free(fitter->context, SIFTCU_MEMORY_DEVICE, fitter->arena.memory);
    if (fitter->host_arena.memory)
        siftcu_free(fitter->context, SIFTCU_MEMORY_HOST, fitter->host_arena.memory);
    *fitter = (siftcu_fitter){.context = fitter->context, .results = fitter->results};
}

static siftcu_status reserve(siftcu_fitter *fitter, int pair_count, int upload_count, siftcu_error *err)
{
    if (fitter->pair_capacity && pair_count <= fitter->pair_capacity && upload_count <= fitter->upload_capacity)
        return SIFTCU_OK;
    const int pairs = siftcu_capacity_for(siftcu_max(pair_count, fitter->pair_capacity));
    const int uploads = siftcu_capacity_for(siftcu_max(upload_count, fitter->upload_capacity));
    free_buffers(fitter);
    carve_device(fitter, pairs, uploads);
    SIFTCU_TRY(siftcu_allocate_arena(fitter->context, &fitter->arena, err));
    carve_device(fitter, pairs, uploads);
    if (fitter->results == SIFTCU_MEMORY_HOST) {
        carve_host(fitter, pairs);
        void *pinned;
        SIFTCU_TRY(siftcu_alloc(fitter->context, SIFTCU_MEMORY_HOST, fitter->host_arena.bytes, &pinned, err));
        fitter->host_arena = (siftcu_arena){.memory = pinned};
        carve_host(fitter, pairs);
    }
    fitter->pair_capacity = pairs;
    fitter->upload_capacity = uploads;
    return SIFTCU_OK;
}

siftcu_status siftcu_fitter_create(siftcu_fitter **out, siftcu_context *context, const siftcu_fitter_params *given,
                                   siftcu_error *err)
{
    SIFTCU_REQUIRE(out, err);
    *out = NULL;
    SIFTCU_REQUIRE(context, err);
    siftcu_fitter_params params = SIFTCU_FITTER_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(&params, given, "siftcu_fitter_params", err));
    SIFTCU_TRY(siftcu_check_memory(params.results, err));
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof **out, err));
    (*out)->context = context;
    (*out)->results = params.results;
    return SIFTCU_OK;
}

void siftcu_fitter_destroy(siftcu_fitter *fitter)
{
    if (!fitter)
        return;
    free_buffers(fitter);
    free(fitter);
}

static siftcu_status run_ransac(const siftcu_fitter *fitter, const siftcu_fit_job *job, siftcu_fit *fit,
                                siftcu_error *err)
{
    siftcu_fit_report report;
    SIFTCU_TRY(fitter->context->ops->fit(fitter->context, job, err));
    SIFTCU_TRY(siftcu_copy(fitter->context, &report, job->report, sizeof report, err));
    if (report.invalid_matches)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT,
                           "%d of the matches name no candidate, or a position that is not finite",
                           report.invalid_matches);
    *fit = report.fit;
    return SIFTCU_OK;
}

/* Only a homography with nearly all of the inliers matters, and few samples find one of those. */
static siftcu_status prefer_homography(siftcu_fitter *fitter, siftcu_error *err)
{
    siftcu_fitted *fitted = &fitter->fitted;
    const float min_inliers = FLAT_SHARE * (float)fitted->fit.inliers;
    siftcu_fit_job job = fitter->job;
    job.model = SIFTCU_MODEL_HOMOGRAPHY;
    job.matched = (siftcu_matched_features){0};
    job.pair_count = fitted->fit.pairs;
    job.inliers = fitter->spare_inliers;
    job.fitting.ransac.max_samples =
        siftcu_samples_needed(SIFTCU_HOMOGRAPHY_SAMPLE, min_inliers / (float)job.pair_count, MAX_SAMPLES);
    siftcu_fit plane;
    SIFTCU_TRY(run_ransac(fitter, &job, &plane, err));
    if ((float)plane.inliers > min_inliers) {
        fitted->model = job.model;
        fitted->fit = plane;
        fitted->inliers = job.inliers;
    }
    return SIFTCU_OK;
}

static siftcu_status download_results(siftcu_fitter *fitter, siftcu_error *err)
{
    siftcu_fitted *fitted = &fitter->fitted;
    const result_arrays to = fitter->on_host;
    const size_t count = fitted->fit.pairs;
    SIFTCU_TRY(siftcu_copy(fitter->context, to.inliers, fitted->inliers, count * sizeof *to.inliers, err));
    fitted->inliers = to.inliers;
    if (!fitted->pairs)
        return SIFTCU_OK;
    SIFTCU_TRY(siftcu_copy(fitter->context, to.pairs, fitted->pairs, count * sizeof *to.pairs, err));
    SIFTCU_TRY(siftcu_copy(fitter->context, to.queries, fitted->queries, count * sizeof *to.queries, err));
    fitted->pairs = to.pairs;
    fitted->queries = to.queries;
    return SIFTCU_OK;
}

/* Fits to what the job has been given. */
static siftcu_status fit_job(siftcu_fitter *fitter, const siftcu_fit_params *params, const siftcu_fitted **out,
                             siftcu_error *err)
{
    siftcu_fit_job *job = &fitter->job;
    job->model = params->model;
    job->fitting.ransac.threshold = params->threshold;
    siftcu_fitted *fitted = &fitter->fitted;
    *fitted = (siftcu_fitted){.model = job->model, .memory = fitter->results, .inliers = job->inliers};
    if (job->matched.matches) {
        fitted->pairs = job->fitting.pairs;
        fitted->queries = job->pair_queries;
    }
    SIFTCU_TRY(run_ransac(fitter, job, &fitted->fit, err));
    if (params->simplest && job->model == SIFTCU_MODEL_FUNDAMENTAL && fitted->fit.found)
        SIFTCU_TRY(prefer_homography(fitter, err));
    if (fitter->results == SIFTCU_MEMORY_HOST)
        SIFTCU_TRY(download_results(fitter, err));
    *out = fitted;
    return SIFTCU_OK;
}

static siftcu_status adopt_params(siftcu_fit_params *params, const siftcu_fit_params *given, siftcu_error *err)
{
    *params = (siftcu_fit_params)SIFTCU_FIT_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(params, given, "siftcu_fit_params", err));
    if ((unsigned)params->model > SIFTCU_MODEL_FUNDAMENTAL)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a kind of model", (int)params->model);
    if (!(params->threshold > 0.0f && params->threshold <= SIFTCU_MAX_SIDE))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "threshold must be above 0 and at most %d, not %g",
                           SIFTCU_MAX_SIDE, params->threshold);
    return SIFTCU_OK;
}

static siftcu_status check_pairs(const siftcu_pair *pairs, int count, siftcu_error *err)
{
    if (count < 0 || (count && !pairs))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there are not %d pairs", count);
    if (count > SIFTCU_MAX_FEATURES)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "%d pairs is past the limit of %d", count, SIFTCU_MAX_FEATURES);
    for (int i = 0; i < count; i++)
        if (!isfinite(pairs[i].x1 + pairs[i].y1 + pairs[i].x2 + pairs[i].y2))
            return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "pair %d is not finite", i);
    return SIFTCU_OK;
}

siftcu_status siftcu_fitter_fit_pairs(siftcu_fitter *fitter, const siftcu_fit_params *given, const siftcu_pair *pairs,
                                      int count, const siftcu_fitted **fitted, siftcu_error *err)
{
    SIFTCU_REQUIRE(fitted, err);
    *fitted = NULL;
    SIFTCU_REQUIRE(fitter, err);
    siftcu_fit_params params;
    SIFTCU_TRY(adopt_params(&params, given, err));
    SIFTCU_TRY(check_pairs(pairs, count, err));
    SIFTCU_TRY(reserve(fitter, count, 0, err));
    SIFTCU_TRY(siftcu_copy(fitter->context, fitter->job.fitting.pairs, pairs, count * sizeof *pairs, err));
    fitter->job.matched = (siftcu_matched_features){0};
    fitter->job.pair_count = count;
    return fit_job(fitter, &params, fitted, err);
}

static siftcu_status upload_matches(siftcu_fitter *fitter, const siftcu_features *queries,
                                    const siftcu_features *candidates, const siftcu_match *matches,
                                    siftcu_memory match_memory, siftcu_error *err)
{
    siftcu_matched_features *matched = &fitter->job.matched;
    *matched = (siftcu_matched_features){queries->keypoints, candidates->keypoints, matches, queries->count,
                                         candidates->count};
    if (queries->memory == SIFTCU_MEMORY_HOST) {
        matched->queries = fitter->uploaded_queries;
        SIFTCU_TRY(siftcu_copy(fitter->context, fitter->uploaded_queries, queries->keypoints,
                               queries->count * sizeof *queries->keypoints, err));
    }
    if (candidates->memory == SIFTCU_MEMORY_HOST) {
        matched->candidates = fitter->uploaded_candidates;
        SIFTCU_TRY(siftcu_copy(fitter->context, fitter->uploaded_candidates, candidates->keypoints,
                               candidates->count * sizeof *candidates->keypoints, err));
    }
    if (match_memory == SIFTCU_MEMORY_HOST || !queries->count) {
        matched->matches = fitter->uploaded_matches;
        SIFTCU_TRY(
            siftcu_copy(fitter->context, fitter->uploaded_matches, matches, queries->count * sizeof *matches, err));
    }
    return SIFTCU_OK;
}

siftcu_status siftcu_fitter_fit_matches(siftcu_fitter *fitter, const siftcu_fit_params *given,
                                        const siftcu_features *given_queries, const siftcu_features *given_candidates,
                                        const siftcu_match *matches, siftcu_memory match_memory,
                                        const siftcu_fitted **fitted, siftcu_error *err)
{
    SIFTCU_REQUIRE(fitted, err);
    *fitted = NULL;
    SIFTCU_REQUIRE(fitter, err);
    siftcu_fit_params params;
    siftcu_features queries, candidates;
    SIFTCU_TRY(adopt_params(&params, given, err));
    SIFTCU_TRY(siftcu_adopt_keypoints(&queries, given_queries, err));
    SIFTCU_TRY(siftcu_adopt_keypoints(&candidates, given_candidates, err));
    SIFTCU_TRY(siftcu_check_memory(match_memory, err));
    if (queries.count)
        SIFTCU_REQUIRE(matches, err);
    SIFTCU_TRY(reserve(fitter, queries.count, siftcu_max(queries.count, candidates.count), err));
    SIFTCU_TRY(upload_matches(fitter, &queries, &candidates, matches, match_memory, err));
    fitter->job.pair_count = 0;
    return fit_job(fitter, &params, fitted, err);
}

/* With a fitter of its own. Without `simplest`, it gives only the model that was asked for. */
static siftcu_status fit_once(siftcu_context *context, const siftcu_fit_params *given, const siftcu_pair *pairs,
                              int count, siftcu_model *simplest, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    SIFTCU_REQUIRE(fit, err);
    *fit = (siftcu_fit){0};
    SIFTCU_REQUIRE(context, err);
    siftcu_fit_params params;
    SIFTCU_TRY(adopt_params(&params, given, err));
    params.simplest = simplest != NULL;

    siftcu_fitter fitter = {.context = context, .results = SIFTCU_MEMORY_DEVICE};
    const siftcu_fitted *fitted;
    siftcu_status status = siftcu_fitter_fit_pairs(&fitter, &params, pairs, count, &fitted, err);
    if (status == SIFTCU_OK && inliers)
        status = siftcu_copy(context, inliers, fitted->inliers, count * sizeof *inliers, err);
    if (status == SIFTCU_OK)
        *fit = fitted->fit;
    if (status == SIFTCU_OK && simplest)
        *simplest = fitted->model;
    free_buffers(&fitter);
    return status;
}

siftcu_status siftcu_fit_pairs(siftcu_context *context, const siftcu_fit_params *params, const siftcu_pair *pairs,
                               int count, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    return fit_once(context, params, pairs, count, NULL, fit, inliers, err);
}

siftcu_status siftcu_fit_simplest(siftcu_context *context, const siftcu_fit_params *params, const siftcu_pair *pairs,
                                  int count, siftcu_model *model, siftcu_fit *fit, bool *inliers, siftcu_error *err)
{
    SIFTCU_REQUIRE(model, err);
    return fit_once(context, params, pairs, count, model, fit, inliers, err);
}
