/* The back end's part of a chain: see core/backend.h. */
#ifndef SIFTCU_GPU_CHAIN_H
#define SIFTCU_GPU_CHAIN_H

#include "gpu/queue.h"

siftcu_status siftcu_gpu_chain_open(siftcu_chain *chain, siftcu_error *err);
void siftcu_gpu_chain_close(siftcu_chain *chain);

/* Queues a frame's turn, which waits for that of the frame launched before it. `turn_begins` may be NULL. */
void siftcu_gpu_take_turn(siftcu_gpu_queue *queue, const siftcu_chain *chain, const siftcu_tracking_job *job,
                          cudaEvent_t turn_begins);

#endif
