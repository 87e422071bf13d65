#include "cpu/stage_queue.h"

#include "cpu/search.h"
#include "cpu/stages.h"
#include "cpu/steps.h"

typedef struct cpu_queue {
    siftcu_stage_queue base;
    siftcu_pool *pool;
    const siftcu_pyramid *pyramid;
    siftcu_cpu_timer *timer;
} cpu_queue;

static void run_steps(siftcu_stage_queue *queue, siftcu_step_list list, const void *job)
{
    siftcu_cpu_run_steps(((cpu_queue *)queue)->pool, list, job);
}

static void match(siftcu_stage_queue *queue, siftcu_search *search, const siftcu_match_job *job)
{
    (void)queue;
    const siftcu_features queries = {.count = siftcu_min(*job->query_count, job->capacity),
                                     .descriptors = job->queries};
    const siftcu_features candidates = {.count = siftcu_min(*job->candidate_count, job->capacity),
                                        .descriptors = job->candidates};
    (void)siftcu_cpu_search_run(search, &queries, &candidates, job->matches, NULL); /* which cannot fail */
}

static void describe(siftcu_stage_queue *base, const siftcu_describe_job *job)
{
    const cpu_queue *queue = (cpu_queue *)base;
    siftcu_cpu_describe(queue->pool, queue->pyramid, job->keypoints, *job->count, job->destination->descriptors);
}

/* Each frame ends before the next begins. */
static void ignore_event(siftcu_stage_queue *queue, siftcu_event *event)
{
    (void)queue;
    (void)event;
}

static void start_timer(siftcu_stage_queue *queue)
{
    siftcu_cpu_start_timer(((cpu_queue *)queue)->timer);
}

static void end_stage(siftcu_stage_queue *queue, siftcu_stage stage)
{
    siftcu_cpu_end_stage(((cpu_queue *)queue)->timer, stage);
}

void siftcu_cpu_run_consumer(siftcu_consumer consumer, siftcu_pool *pool, const siftcu_pyramid *pyramid,
                             siftcu_cpu_timer *timer)
{
    cpu_queue queue = {
        .base = {.run_steps = run_steps,
                 .match = match,
                 .describe = describe,
                 .wait = ignore_event,
                 .record = ignore_event,
                 .start_timer = start_timer,
                 .end_stage = end_stage},
        .pool = pool,
        .pyramid = pyramid,
        .timer = timer,
    };
    if (consumer.queue_stages)
        consumer.queue_stages(&queue.base, consumer.owner);
}
