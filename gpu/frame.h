/* Setting up a frame's buffers for a plan. */
#ifndef SIFTCU_GPU_FRAME_H
#define SIFTCU_GPU_FRAME_H

#include "gpu/stages.h"

void siftcu_gpu_carve_frame(siftcu_gpu_frame *frame, const siftcu_plan *plan, siftcu_arena *device);

/* Once the buffers exist: fills those that are constant, and makes the textures and the summary. */
siftcu_status siftcu_gpu_frame_init(siftcu_gpu_frame *frame, const siftcu_plan *plan, siftcu_error *err);
void siftcu_gpu_frame_uninit(siftcu_gpu_frame *frame);

siftcu_status siftcu_gpu_frame_read_level(const siftcu_gpu_frame *frame, int level, float *pixels, siftcu_error *err);

#endif
