/* The GPU's side of core/stage_queue.h, which adds the work to a frame's graph. */
#ifndef SIFTCU_GPU_STAGE_QUEUE_H
#define SIFTCU_GPU_STAGE_QUEUE_H

#include "gpu/stages.h"
#include "gpu/timer.h"

void siftcu_gpu_queue_consumer(siftcu_gpu_queue *kernels, siftcu_consumer consumer, const siftcu_gpu_frame *frame,
                               siftcu_gpu_timer *timer);

#endif
