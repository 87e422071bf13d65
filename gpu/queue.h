/* A sequence of kernels and events that is being added to a graph or, if it is only kernels, launched on a stream. */
#ifndef SIFTCU_GPU_QUEUE_H
#define SIFTCU_GPU_QUEUE_H

#include "gpu/runtime.h"

typedef struct siftcu_gpu_kernel_node {
    cudaGraphNode_t node;
    struct cudaKernelNodeParams launch;
} siftcu_gpu_kernel_node;

/* After a failure it takes nothing more, so that one check covers a whole sequence. */
typedef struct siftcu_gpu_queue {
    const siftcu_gpu *gpu;
    cudaStream_t stream;
    cudaGraph_t graph; /* or NULL for the stream */
    cudaGraphNode_t last;
    bool after_kernel;
    bool is_urgent; /* what follows a wait holds up the next graph too, so it goes ahead of other kernels */
    cudaError_t error;
    siftcu_gpu_kernel_node *saved_nodes; /* gets a graph's next kernels, so that their arguments can be replaced */
    int nodes_to_save;
} siftcu_gpu_queue;

void siftcu_gpu_queue_kernel(siftcu_gpu_queue *queue, struct cudaKernelNodeParams launch);

/* These order one graph's work against another's. */
void siftcu_gpu_queue_record(siftcu_gpu_queue *queue, cudaEvent_t event);
void siftcu_gpu_queue_wait(siftcu_gpu_queue *queue, cudaEvent_t event);

#endif
