/* The back end's matcher: see gpu/queue.h. */
#ifndef SIFTCU_GPU_SEARCH_H
#define SIFTCU_GPU_SEARCH_H

#include "gpu/queue.h"

siftcu_status siftcu_gpu_search_create(siftcu_search **out, siftcu_context *context,
                                       const siftcu_matcher_params *params, int capacity, siftcu_error *err);
void siftcu_gpu_search_destroy(siftcu_search *base);
siftcu_status siftcu_gpu_search_run(siftcu_search *base, const siftcu_features *queries,
                                    const siftcu_features *candidates, siftcu_match *matches, siftcu_error *err);
size_t siftcu_gpu_search_bytes(const siftcu_search *base);

/* The same search as a part of another graph, with counts that are on the device. */
void siftcu_gpu_queue_search(siftcu_gpu_queue *queue, const siftcu_search *base, const siftcu_match_job *job);

#endif
