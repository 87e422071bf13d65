#include "gpu/kernel.cuh"

extern "C" {
#include "gpu/warp.h"
}

enum { BLOCK_WIDTH = 32, BLOCK_HEIGHT = 8 };

static_assert(sizeof(siftcu_warp_job) <= 4096, "the limit of a kernel's arguments");

/* A thread makes one pixel, with all of its channels. Neighbours share most of their taps, through the L1 cache. */
template <typename Sample> static __global__ void resample_kernel(const __grid_constant__ siftcu_warp_job job)
{
    await_earlier_kernels();
    const siftcu_warp_plane &plane = job.plane;
    const int x = blockIdx.x * BLOCK_WIDTH + threadIdx.x, y = blockIdx.y * BLOCK_HEIGHT + threadIdx.y;
    if (x >= plane.width || y >= plane.height)
        return;
    const siftcu_source_line line = siftcu_find_source_line(&job.mesh, siftcu_find_cell(&job.mesh, 0, x), y);
    const siftcu_taps columns = siftcu_find_taps(&line, 0, x, plane.width);
    const siftcu_taps rows = siftcu_find_taps(&line, 1, x, plane.height);
    float across[SIFTCU_TAPS], down[SIFTCU_TAPS];
    siftcu_weigh_taps(columns.fraction, across);
    siftcu_weigh_taps(rows.fraction, down);

    Sample *to = (Sample *)((char *)plane.to + y * plane.to_stride) + x * plane.channels;
#pragma unroll 1
    for (int channel = 0; channel < plane.channels; channel++) {
        float sum = 0;
#pragma unroll
        for (int row = 0; row < SIFTCU_TAPS; row++) {
            const Sample *from =
                (const Sample *)((const char *)plane.from +
                                 siftcu_clamp(rows.first + row, 0, plane.height - 1) * plane.from_stride);
            float along = 0;
#pragma unroll
            for (int tap = 0; tap < SIFTCU_TAPS; tap++)
                along += across[tap] *
                         from[siftcu_clamp(columns.first + tap, 0, plane.width - 1) * plane.channels + channel];
            sum += down[row] * along;
        }
        to[channel] = (Sample)siftcu_round_sample(sum, plane.bits, plane.shift);
    }
}

void siftcu_gpu_resample(siftcu_gpu_queue *queue, const siftcu_warp_job *job)
{
    const dim3 blocks(siftcu_divide_up(job->plane.width, BLOCK_WIDTH),
                      siftcu_divide_up(job->plane.height, BLOCK_HEIGHT));
    launch(queue, siftcu_sample_bytes(&job->plane) == 1 ? resample_kernel<uint8_t> : resample_kernel<uint16_t>, blocks,
           dim3(BLOCK_WIDTH, BLOCK_HEIGHT), *job);
}
