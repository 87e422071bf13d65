#include "gpu/timer.h"

siftcu_status siftcu_gpu_timer_init(siftcu_gpu_timer *timer, siftcu_error *err)
{
    for (int i = 0; i < SIFTCU_GPU_TIMER_EVENTS; i++)
        SIFTCU_TRY_CUDA(cudaEventCreate(&timer->events[i]), "create an event");
    return SIFTCU_OK;
}

void siftcu_gpu_timer_uninit(siftcu_gpu_timer *timer)
{
    for (int i = 0; i < SIFTCU_GPU_TIMER_EVENTS && timer->events[i]; i++)
        (void)cudaEventDestroy(timer->events[i]);
}

void siftcu_gpu_start_timer(siftcu_gpu_queue *queue, siftcu_gpu_timer *timer)
{
    if (timer->events[0])
        siftcu_gpu_queue_record(queue, timer->events[timer->events_queued++]);
}

void siftcu_gpu_end_stage(siftcu_gpu_queue *queue, siftcu_gpu_timer *timer, siftcu_stage stage)
{
    timer->stage_ends[stage] = timer->events_queued;
    siftcu_gpu_start_timer(queue, timer);
}

siftcu_status siftcu_gpu_read_timer(const siftcu_gpu_timer *timer, float *stage_ms, siftcu_error *err)
{
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++) {
        const int end = timer->stage_ends[stage];
        if (end)
            SIFTCU_TRY_CUDA(cudaEventElapsedTime(&stage_ms[stage], timer->events[end - 1], timer->events[end]),
                            "time a stage");
    }
    return SIFTCU_OK;
}
