#include "gpu/kernel.cuh"

extern "C" {
#include "gpu/timer.h"
}

static __global__ void empty_kernel(int)
{
}

void siftcu_gpu_take_turn(siftcu_gpu_queue *queue)
{
    const int nodes_to_save = queue->nodes_to_save; /* it has no arguments to replace */
    queue->nodes_to_save = 0;
    launch(queue, empty_kernel, 1, 1, 0);
    queue->nodes_to_save = nodes_to_save;
}
