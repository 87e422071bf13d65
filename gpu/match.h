/* Exact matching of two sets of descriptors in device memory. */
#ifndef SIFTCU_GPU_MATCH_H
#define SIFTCU_GPU_MATCH_H

#include "gpu/queue.h"

typedef struct siftcu_gpu_set {
    const uint8_t *descriptors;
    const int *device_count; /* or NULL if `count` is exact, and not just the most to match */
    int count;
    uint4 *operands;   /* the descriptors, padded with zeros and laid out for the tensor cores */
    int *terms;        /* each descriptor's own part of a search key */
    uint64_t *nearest; /* each descriptor's nearest in the other set */
} siftcu_gpu_set;

typedef struct siftcu_gpu_matching {
    siftcu_gpu_set queries, candidates;
    uint32_t *second_distances;
    float ratio;
    bool mutual;
    siftcu_match *matches;
} siftcu_gpu_matching;

/* Carves the working buffers, which leaves the descriptors, counts, tests and matches to be set. */
void siftcu_gpu_carve_matching(siftcu_gpu_matching *matching, siftcu_arena *arena, int capacity);

enum { SIFTCU_GPU_MATCH_KERNELS = 3 };

/* Each of its kernels has `matching` for its argument. queries.count must be at least 1. */
void siftcu_gpu_match(siftcu_gpu_queue *queue, const siftcu_gpu_matching *matching);

#endif
