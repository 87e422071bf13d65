/* The back end's chain: see core/backend.h. */
#ifndef SIFTCU_GPU_CHAIN_H
#define SIFTCU_GPU_CHAIN_H

#include "gpu/stages.h"

siftcu_status siftcu_gpu_chain_create(siftcu_chain **out, siftcu_context *context, int capacity, float ratio,
                                      siftcu_error *err);
void siftcu_gpu_chain_destroy(siftcu_chain *base);
siftcu_status siftcu_gpu_chain_restart(siftcu_chain *base, int64_t next_track, siftcu_error *err);

/* Queues a frame's turn, which waits for that of the frame launched before it. `turn_begins` may be NULL. */
void siftcu_gpu_chain_frame(siftcu_gpu_queue *queue, siftcu_chain *base, const siftcu_gpu_frame *frame,
                            siftcu_track_point *points, cudaEvent_t turn_begins);

#endif
