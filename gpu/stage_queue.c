#include "gpu/stage_queue.h"

#include "gpu/search.h"
#include "gpu/steps.h"

typedef struct graph_queue {
    siftcu_stage_queue base;
    siftcu_gpu_queue *kernels;
    const siftcu_gpu_frame *frame;
    siftcu_gpu_timer *timer;
} graph_queue;

static void run_steps(siftcu_stage_queue *queue, siftcu_step_list list, const void *job)
{
    siftcu_gpu_queue_steps(((graph_queue *)queue)->kernels, list, job);
}

static void match(siftcu_stage_queue *queue, siftcu_search *search, const siftcu_match_job *job)
{
    siftcu_gpu_queue_search(((graph_queue *)queue)->kernels, search, job);
}

static void describe(siftcu_stage_queue *base, const siftcu_describe_job *job)
{
    const graph_queue *queue = (graph_queue *)base;
    siftcu_gpu_describe_points(queue->kernels, queue->frame, job);
}

static void wait_for_event(siftcu_stage_queue *queue, siftcu_event *event)
{
    siftcu_gpu_queue_wait(((graph_queue *)queue)->kernels, event);
}

static void record_event(siftcu_stage_queue *queue, siftcu_event *event)
{
    siftcu_gpu_queue_record(((graph_queue *)queue)->kernels, event);
}

static void start_timer(siftcu_stage_queue *base)
{
    const graph_queue *queue = (graph_queue *)base;
    siftcu_gpu_start_timer(queue->kernels, queue->timer);
}

static void end_stage(siftcu_stage_queue *base, siftcu_stage stage)
{
    const graph_queue *queue = (graph_queue *)base;
    siftcu_gpu_end_stage(queue->kernels, queue->timer, stage);
}

void siftcu_gpu_queue_consumer(siftcu_gpu_queue *kernels, siftcu_consumer consumer, const siftcu_gpu_frame *frame,
                               siftcu_gpu_timer *timer)
{
    graph_queue queue = {
        .base = {.run_steps = run_steps,
                 .match = match,
                 .describe = describe,
                 .wait = wait_for_event,
                 .record = record_event,
                 .start_timer = start_timer,
                 .end_stage = end_stage},
        .kernels = kernels,
        .frame = frame,
        .timer = timer,
    };
    if (consumer.queue_stages)
        consumer.queue_stages(&queue.base, consumer.owner);
}
