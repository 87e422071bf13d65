#include "video/pixels/orientation.h"

#include <cuda_runtime.h>

constexpr int BLOCK_SIDE = 16;

/* Copies samples with any steps into a plane, which unpacks, flips or transposes them. Reference: video_gather().
 * Threads: 16 x 16 per block, one pixel each, so that a transposing copy too uses whole sectors on both sides.
 * Memory:  no shared memory. Each byte is read and written once.
 * Limits:  `to` must not overlap `from`. */
static __global__ void gather_kernel(video_plane to, video_samples from)
{
    const int x = blockIdx.x * BLOCK_SIDE + threadIdx.x, y = blockIdx.y * BLOCK_SIDE + threadIdx.y;
    if (x >= to.width || y >= to.height)
        return;
    const uint8_t *pixel = from.first + x * from.x_step + y * from.y_step;
    for (int i = 0; i < from.bytes; i++)
        to.pixels[y * to.stride + x * from.bytes + i] = pixel[i];
}

int video_gather_on_device(video_plane to, video_samples from, void *stream)
{
    const dim3 blocks((to.width + BLOCK_SIDE - 1) / BLOCK_SIDE, (to.height + BLOCK_SIDE - 1) / BLOCK_SIDE);
    void *arguments[] = {&to, &from};
    return cudaLaunchKernel(gather_kernel, blocks, dim3(BLOCK_SIDE, BLOCK_SIDE), arguments, 0, (cudaStream_t)stream);
}
