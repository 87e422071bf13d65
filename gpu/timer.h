/* Timing the stages of a graph by the GPU's clock. A timer that is all zeros times nothing. */
#ifndef SIFTCU_GPU_TIMER_H
#define SIFTCU_GPU_TIMER_H

#include "gpu/queue.h"

enum { SIFTCU_GPU_TIMER_EVENTS = 2 * SIFTCU_STAGE_COUNT };

typedef struct siftcu_gpu_timer {
    cudaEvent_t events[SIFTCU_GPU_TIMER_EVENTS];
    int events_queued;
    int stage_ends[SIFTCU_STAGE_COUNT]; /* among the events, after the one that starts it; 0 for none */
} siftcu_gpu_timer;

/* Uninit follows even if this fails. */
siftcu_status siftcu_gpu_timer_init(siftcu_gpu_timer *timer, siftcu_error *err);
void siftcu_gpu_timer_uninit(siftcu_gpu_timer *timer);

/* Each may come once for each stage. The end of a stage also starts the timer for the next. */
void siftcu_gpu_start_timer(siftcu_gpu_queue *queue, siftcu_gpu_timer *timer);
void siftcu_gpu_end_stage(siftcu_gpu_queue *queue, siftcu_gpu_timer *timer, siftcu_stage stage);

/* Once the graph has run. */
siftcu_status siftcu_gpu_read_timer(const siftcu_gpu_timer *timer, float *stage_ms, siftcu_error *err);

/* Queues a kernel that does nothing. An event is stamped at once, even while the GPU is drawing for OpenGL, so without
 * this the wait for its turn would count as the first stage's. */
void siftcu_gpu_take_turn(siftcu_gpu_queue *queue);

#endif
