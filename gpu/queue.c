/* Graphs are built node by node. Capturing a stream would fail whenever another thread of the caller's waited for the
 * whole device, and would fail that thread's call too. */
#include "gpu/queue.h"

#include "gpu/toolkit/names.h"

static void append(siftcu_gpu_queue *queue, cudaGraphNode_t node, bool overlaps)
{
    const cudaGraphEdgeData early_start = {.from_port = cudaGraphKernelNodePortProgrammatic,
                                           .type = cudaGraphDependencyTypeProgrammatic};
    if (queue->error == cudaSuccess && queue->last)
        queue->error = cudaGraphAddDependencies(queue->graph, &queue->last, &node, overlaps ? &early_start : NULL, 1);
    queue->last = node;
}

static void add_kernel(siftcu_gpu_queue *queue, const struct cudaKernelNodeParams *launch, bool overlaps)
{
    cudaGraphNode_t node = NULL;
    queue->error = cudaGraphAddKernelNode(&node, queue->graph, NULL, 0, launch);
    const cudaLaunchAttributeValue urgent = {.priority = -1}; /* the default is 0, and lower goes first */
    if (queue->error == cudaSuccess && queue->is_urgent)
        queue->error = cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributePriority, &urgent);
    append(queue, node, overlaps);
    if (queue->nodes_to_save) {
        *queue->saved_nodes++ = (siftcu_gpu_kernel_node){node, *launch};
        queue->nodes_to_save--;
    }
}

static void launch_kernel(siftcu_gpu_queue *queue, const struct cudaKernelNodeParams *launch, bool overlaps)
{
    cudaLaunchAttribute early_start = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                       .val.programmaticStreamSerializationAllowed = 1};
    const cudaLaunchConfig_t config = {launch->gridDim, launch->blockDim, 0, queue->stream, &early_start, overlaps};
    queue->error = cudaLaunchKernelExC(&config, launch->func, launch->kernelParams);
}

void siftcu_gpu_queue_kernel(siftcu_gpu_queue *queue, struct cudaKernelNodeParams launch)
{
    if (queue->error != cudaSuccess)
        return;
    const bool overlaps = queue->after_kernel && queue->gpu->overlaps_launches;
    if (queue->graph)
        add_kernel(queue, &launch, overlaps);
    else
        launch_kernel(queue, &launch, overlaps);
    queue->after_kernel = true;
}

static void add_event(siftcu_gpu_queue *queue, __typeof__(cudaGraphAddEventWaitNode) *add_node, cudaEvent_t event)
{
    cudaGraphNode_t node = NULL;
    if (queue->error == cudaSuccess)
        queue->error = add_node(&node, queue->graph, NULL, 0, event);
    append(queue, node, false);
    queue->after_kernel = false;
}

void siftcu_gpu_queue_record(siftcu_gpu_queue *queue, cudaEvent_t event)
{
    add_event(queue, cudaGraphAddEventRecordNode, event);
}

void siftcu_gpu_queue_wait(siftcu_gpu_queue *queue, cudaEvent_t event)
{
    add_event(queue, cudaGraphAddEventWaitNode, event);
    queue->is_urgent = true;
}
