/* A sequence of kernels, built once and launched in one call, in which some take a new argument each time. */
#ifndef SIFTCU_GPU_GRAPH_H
#define SIFTCU_GPU_GRAPH_H

#include "gpu/queue.h"

enum { SIFTCU_GPU_VARIABLE_KERNELS = 3 };

typedef struct siftcu_gpu_graph {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    int variable_count;
    siftcu_gpu_kernel_node variable_kernels[SIFTCU_GPU_VARIABLE_KERNELS];
} siftcu_gpu_graph;

/* The first `variable_count` kernels that `fill` queues are the variable ones. Uninit follows even if this fails. */
siftcu_status siftcu_gpu_graph_init(siftcu_gpu_graph *graph, const siftcu_gpu *gpu,
                                    void (*fill)(siftcu_gpu_queue *queue, void *owner), void *owner, int variable_count,
                                    siftcu_error *err);
void siftcu_gpu_graph_uninit(siftcu_gpu_graph *graph);

siftcu_status siftcu_gpu_graph_launch(const siftcu_gpu_graph *graph, void *argument, cudaStream_t stream,
                                      siftcu_error *err);

#endif
