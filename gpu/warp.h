/* The back end's warper. */
#ifndef SIFTCU_GPU_WARP_H
#define SIFTCU_GPU_WARP_H

#include "gpu/queue.h"

siftcu_status siftcu_gpu_warp_create(siftcu_warp_queue **out, siftcu_context *context, siftcu_error *err);
void siftcu_gpu_warp_destroy(siftcu_warp_queue *warps);
siftcu_status siftcu_gpu_warp_submit(siftcu_context *context, siftcu_warp_queue *warps, const siftcu_warp_job *jobs,
                                     int count, void *stream, siftcu_error *err);
siftcu_status siftcu_gpu_warp_wait(siftcu_warp_queue *warps, siftcu_error *err);

/* Both of the plane's sides are on the device. */
void siftcu_gpu_resample(siftcu_gpu_queue *queue, const siftcu_warp_job *job);

#endif
