#include "gpu/graph.h"

siftcu_status siftcu_gpu_graph_init(siftcu_gpu_graph *graph, const siftcu_gpu *gpu,
                                    void (*fill)(siftcu_gpu_queue *queue, void *owner), void *owner, int variable_count,
                                    siftcu_error *err)
{
    SIFTCU_TRY_CUDA(cudaGraphCreate(&graph->graph, 0), "start a graph");
    siftcu_gpu_queue queue = {
        .gpu = gpu, .graph = graph->graph, .saved_nodes = graph->variable_kernels, .nodes_to_save = variable_count};
    graph->variable_count = variable_count;
    fill(&queue, owner);
    SIFTCU_TRY_CUDA(queue.error, "queue a graph's kernels");
    SIFTCU_TRY_CUDA(cudaGraphInstantiate(&graph->executable, graph->graph, cudaGraphInstantiateFlagUseNodePriority),
                    "compile a graph");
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
        siftcu_gpu_kernel_node kernel = graph->variable_kernels[i];
        kernel.launch.kernelParams = &argument;
        SIFTCU_TRY_CUDA(cudaGraphExecKernelNodeSetParams(graph->executable, kernel.node, &kernel.launch),
                        "update a graph");
    }
    SIFTCU_TRY_CUDA(cudaGraphLaunch(graph->executable, stream), "launch a graph");
    return SIFTCU_OK;
}
