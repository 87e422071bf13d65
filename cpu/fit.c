/* The steps of core/geometry/fit_steps.h, with the two searches laid out for vectors: samples are solved side by side,
 * one to a lane, and scored on a copy of the scoring subset, which can then be read in order. */
#include "cpu/fit.h"

#include "core/pool.h"
#include "core/serial.h"

#include "core/geometry/fit_steps.h"

enum { LANES = 16, SAMPLES_PER_TASK = 4 * LANES };

/* Unlike a GPU, a CPU pays for each sample. The first batch ends after one task if a hypothesis scores so well. */
#define CLEAR_SHARE 0.75f

typedef struct scoring_subset {
    _Alignas(SIFTCU_CACHE_LINE) float x1[SIFTCU_SCORING_SUBSET];
    float y1[SIFTCU_SCORING_SUBSET], x2[SIFTCU_SCORING_SUBSET], y2[SIFTCU_SCORING_SUBSET];
} scoring_subset;

typedef struct search_job {
    siftcu_model model;
    siftcu_fitting fitting;
    int first_sample;
    scoring_subset subset;
} search_job;

typedef struct sample_lanes {
    float x1[SIFTCU_MAX_SAMPLE_SIZE][LANES], y1[SIFTCU_MAX_SAMPLE_SIZE][LANES];
    float x2[SIFTCU_MAX_SAMPLE_SIZE][LANES], y2[SIFTCU_MAX_SAMPLE_SIZE][LANES];
    double solutions[SIFTCU_TWO_VIEW_PARAMETERS][LANES];
} sample_lanes;

SIFTCU_INLINE siftcu_pair subset_pair(const scoring_subset *subset, int i)
{
    return (siftcu_pair){subset->x1[i], subset->y1[i], subset->x2[i], subset->y2[i]};
}

SIFTCU_INLINE float homography_error(const void *subset, const siftcu_hypothesis *hypothesis, int i)
{
    return siftcu_homography_residual(hypothesis, subset_pair(subset, i)).squared;
}

SIFTCU_INLINE float fundamental_error(const void *subset, const siftcu_hypothesis *hypothesis, int i)
{
    return siftcu_fundamental_residual(hypothesis, subset_pair(subset, i)).squared;
}

SIFTCU_INLINE void draw_samples(sample_lanes *lanes, siftcu_estimator estimator, const siftcu_fitting *fitting,
                                int first)
{
    for (int lane = 0; lane < LANES; lane++) {
        int sample[SIFTCU_MAX_SAMPLE_SIZE];
        siftcu_ransac_draw(sample, estimator, fitting->ransac.state->count, first + lane);
        for (int i = 0; i < estimator.sample_size; i++) {
            const siftcu_pair pair = fitting->pairs[sample[i]];
            lanes->x1[i][lane] = pair.x1;
            lanes->y1[i][lane] = pair.y1;
            lanes->x2[i][lane] = pair.x2;
            lanes->y2[i][lane] = pair.y2;
        }
    }
}

/* A fitter's models have one solution to a sample. */
SIFTCU_INLINE void solve_samples(sample_lanes *lanes, siftcu_model model, siftcu_centring centring)
{
    for (int lane = 0; lane < LANES; lane++) {
        siftcu_pair pairs[SIFTCU_MAX_SAMPLE_SIZE];
        SIFTCU_UNROLL
        for (int i = 0; i < SIFTCU_MAX_SAMPLE_SIZE; i++)
            pairs[i] = (siftcu_pair){lanes->x1[i][lane], lanes->y1[i][lane], lanes->x2[i][lane], lanes->y2[i][lane]};
        const siftcu_solution solution =
            siftcu_solution_of(model == SIFTCU_MODEL_HOMOGRAPHY ? siftcu_solve_four_point(pairs)
                                                                : siftcu_solve_eight_point(pairs, &centring));
#pragma GCC unroll 16
        for (int i = 0; i < SIFTCU_TWO_VIEW_PARAMETERS; i++)
            lanes->solutions[i][lane] = solution.parameters[i];
    }
}

SIFTCU_INLINE void try_samples(siftcu_two_view_model two_view, siftcu_model model, const search_job *job, int first,
                               int end)
{
    siftcu_estimator estimator = two_view.estimator;
    estimator.squared_error = model == SIFTCU_MODEL_HOMOGRAPHY ? homography_error : fundamental_error;
    const siftcu_ransac *ransac = &job->fitting.ransac;
    const int count = siftcu_min(ransac->state->count, SIFTCU_SCORING_SUBSET);
    _Alignas(SIFTCU_CACHE_LINE) sample_lanes lanes = {0};
    for (; first < end; first += LANES) {
        draw_samples(&lanes, estimator, &job->fitting, first);
        solve_samples(&lanes, model, job->fitting.centring);
        for (int lane = 0; lane < siftcu_min(LANES, end - first); lane++) {
            siftcu_solution solution = {{0}};
            for (int i = 0; i < SIFTCU_TWO_VIEW_PARAMETERS; i++)
                solution.parameters[i] = lanes.solutions[i][lane];
            siftcu_ransac_offer(ransac, estimator, &job->subset, count, first + lane, &solution, 1);
        }
    }
}

SIFTCU_CLONED static void search_samples(const void *argument, siftcu_task task)
{
    const search_job *job = argument;
    const int first = job->first_sample + task.first, end = job->first_sample + task.end;
    switch (job->model) {
    case SIFTCU_MODEL_HOMOGRAPHY:
        try_samples(siftcu_homography_model(), SIFTCU_MODEL_HOMOGRAPHY, job, first, end);
        break;
    case SIFTCU_MODEL_FUNDAMENTAL:
        try_samples(siftcu_fundamental_model(), SIFTCU_MODEL_FUNDAMENTAL, job, first, end);
        break;
    }
}

static void search(siftcu_pool *pool, const siftcu_fit_job *fit, int first, int end)
{
    search_job job = {.model = fit->model, .fitting = siftcu_centred_fitting(fit), .first_sample = first};
    const int count = job.fitting.ransac.state->count;
    const int sample_size =
        fit->model == SIFTCU_MODEL_HOMOGRAPHY ? SIFTCU_HOMOGRAPHY_SAMPLE : SIFTCU_FUNDAMENTAL_SAMPLE;
    if (count < sample_size || end <= first)
        return;
    for (int i = 0; i < siftcu_min(count, SIFTCU_SCORING_SUBSET); i++) {
        const siftcu_pair pair = job.fitting.pairs[siftcu_scored_index(i, count)];
        job.subset.x1[i] = pair.x1;
        job.subset.y1[i] = pair.y1;
        job.subset.x2[i] = pair.x2;
        job.subset.y2[i] = pair.y2;
    }
    siftcu_pool_run(pool, search_samples, &job, end - first, SAMPLES_PER_TASK);
}

SIFTCU_CLONED static void prepare(const siftcu_fit_job *job)
{
    siftcu_prepare_fit(job);
}

SIFTCU_CLONED static void review(const siftcu_fit_job *job)
{
    siftcu_review_fit(job);
}

SIFTCU_CLONED static void finish(const siftcu_fit_job *job)
{
    siftcu_end_fit(job);
}

siftcu_status siftcu_cpu_fit(siftcu_context *context, const siftcu_fit_job *job, siftcu_error *err)
{
    (void)err;
    prepare(job);
    search(context->state, job, 0, SAMPLES_PER_TASK);
    const int first_batch =
        siftcu_best_share(&job->fitting.ransac) > CLEAR_SHARE ? SAMPLES_PER_TASK : SIFTCU_FIRST_BATCH;
    search(context->state, job, SAMPLES_PER_TASK, first_batch);
    review(job);
    search(context->state, job, first_batch, job->fitting.ransac.state->samples_needed);
    finish(job);
    return SIFTCU_OK;
}
