#include "cpu/steps.h"

#include "cpu/parallel.h"
#include "cpu/search.h"

#include "core/geometry/fit_steps.h"
#include "core/tracking/publish.h"
#include "core/tracking/target.h"

enum { PARTS_PER_THREAD = 8 };

typedef struct wide_step {
    const void *job;
    int parts;
} wide_step;

#define DEFINE_WIDE(step)                                                                                              \
    SIFTCU_CLONED static void step##_part(const void *argument, siftcu_task task)                                      \
    {                                                                                                                  \
        const wide_step *wide = argument;                                                                              \
        for (int index = task.first; index < task.end; index++)                                                        \
            step(wide->job, (siftcu_part){index, wide->parts});                                                        \
    }
#define DEFINE_BLOCK(step)                                                                                             \
    SIFTCU_CLONED static void step##_alone(const void *job)                                                            \
    {                                                                                                                  \
        step(job);                                                                                                     \
    }
#define DEFINE_NOTHING(registration)

SIFTCU_FIT_STEPS(DEFINE_WIDE, DEFINE_BLOCK)
SIFTCU_TRACKING_STEPS(DEFINE_NOTHING, DEFINE_WIDE, DEFINE_BLOCK)
SIFTCU_TARGET_STEPS(DEFINE_NOTHING, DEFINE_WIDE, DEFINE_BLOCK)

static void run_wide(siftcu_pool *pool, siftcu_work *work, const void *job)
{
    const wide_step wide = {job, PARTS_PER_THREAD * siftcu_pool_size(pool)};
    siftcu_pool_run(pool, work, &wide, wide.parts, 1);
}

static siftcu_status match(siftcu_search *search, const siftcu_tracking_job *job,
                           const siftcu_registration *registration, siftcu_error *err)
{
    const siftcu_features queries = {.count = siftcu_count_matched(job, registration),
                                     .descriptors = job->frame.descriptors};
    const siftcu_features candidates = {.count = *registration->count, .descriptors = registration->descriptors};
    return siftcu_cpu_search_run(search, &queries, &candidates, registration->matches, err);
}

#define RUN_WIDE(step) run_wide(context->state, step##_part, job);
#define RUN_BLOCK(step) step##_alone(job);
#define RUN_MATCH(registration) SIFTCU_TRY(match(chain->state, job, &job->tracking.registration, err));

siftcu_status siftcu_cpu_fit(siftcu_context *context, const siftcu_fit_job *job, siftcu_error *err)
{
    (void)err;
    SIFTCU_FIT_STEPS(RUN_WIDE, RUN_BLOCK)
    return SIFTCU_OK;
}

/* A chain's state is its search. */
siftcu_status siftcu_cpu_chain_open(siftcu_chain *chain, siftcu_error *err)
{
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.ratio = chain->ratio;
    siftcu_search *search = NULL;
    const siftcu_status status =
        siftcu_cpu_search_create(&search, chain->context, &params, chain->tracking.target.capacity, err);
    chain->state = search;
    chain->device_bytes += search ? siftcu_cpu_search_bytes(search) : 0;
    return status;
}

void siftcu_cpu_chain_close(siftcu_chain *chain)
{
    siftcu_cpu_search_destroy(chain->state);
}

siftcu_status siftcu_cpu_take_turn(siftcu_chain *chain, const siftcu_tracking_job *job, siftcu_error *err)
{
    const siftcu_context *context = chain->context;
    SIFTCU_TRACKING_STEPS(RUN_MATCH, RUN_WIDE, RUN_BLOCK)
    if (job->tracking.target_width) {
        SIFTCU_TARGET_STEPS(RUN_MATCH, RUN_WIDE, RUN_BLOCK)
    }
    return SIFTCU_OK;
}
