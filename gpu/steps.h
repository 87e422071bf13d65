/* Queueing the steps that both back ends share: see core/parallel.h. */
#ifndef SIFTCU_GPU_STEPS_H
#define SIFTCU_GPU_STEPS_H

#include "gpu/queue.h"

void siftcu_gpu_queue_fit(siftcu_gpu_queue *queue, const siftcu_fit_job *job);

void siftcu_gpu_queue_steps(siftcu_gpu_queue *queue, siftcu_step_list list, const void *any_job);

#endif
