/* Queueing the steps that both back ends share: see core/parallel.h. */
#ifndef SIFTCU_GPU_STEPS_H
#define SIFTCU_GPU_STEPS_H

#include "gpu/match.h"

void siftcu_gpu_queue_fit(siftcu_gpu_queue *queue, const siftcu_fit_job *job);

/* `matching` has its buffers and tests set. */
void siftcu_gpu_queue_turn(siftcu_gpu_queue *queue, const siftcu_tracking_job *job,
                           const siftcu_gpu_matching *matching);

#endif
