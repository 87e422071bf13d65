#include "gpu/graph.h"

/* A thread-local capture leaves other threads, such as a decoder's, free to allocate meanwhile. */
siftcu_status siftcu_gpu_graph_init(siftcu_gpu_graph *graph, const siftcu_gpu *gpu, cudaStream_t stream,
                                    void (*fill)(siftcu_gpu_queue *queue, void *owner), void *owner, int variable_count,
                                    siftcu_error *err)
{
    siftcu_gpu_queue queue = {
        .gpu = gpu, .stream = stream, .nodes = graph->variable_kernels, .nodes_wanted = variable_count};
    graph->variable_count = variable_count;
    SIFTCU_TRY_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "start a graph");
    fill(&queue, owner);
    const cudaError_t ended = cudaStreamEndCapture(stream, &graph->graph);
    SIFTCU_TRY_CUDA(queue.error, "queue a graph's kernels");
    SIFTCU_TRY_CUDA(ended, "finish a graph");
    for (int i = 0; i < variable_count; i++)
        SIFTCU_TRY_CUDA(cudaGraphKernelNodeGetParams(graph->variable_kernels[i], &graph->launches[i]), "read a graph");
    SIFTCU_TRY_CUDA(cudaGraphInstantiate(&graph->executable, graph->graph, 0), "compile a graph");
    return SIFTCU_OK;
}

void siftcu_gpu_graph_uninit(siftcu_gpu_graph *graph)
{
    if (graph->executable)
        (void)cudaGraphExecDestroy(graph->executable);
    if (graph->graph)
        (void)cudaGraphDestroy(graph->graph);
}

siftcu_status siftcu_gpu_graph_launch(const siftcu_gpu_graph *graph, void *argument, cudaStream_t stream,
                                      siftcu_error *err)
{
    for (int i = 0; i < graph->variable_count; i++) {
        struct cudaKernelNodeParams launch = graph->launches[i];
        launch.kernelParams = &argument;
        SIFTCU_TRY_CUDA(cudaGraphExecKernelNodeSetParams(graph->executable, graph->variable_kernels[i], &launch),
                        "update a graph");
    }
    SIFTCU_TRY_CUDA(cudaGraphLaunch(graph->executable, stream), "launch a graph");
    return SIFTCU_OK;
}
