/* What every kernel file starts from: launching, and sums across a warp. */
#ifndef SIFTCU_GPU_KERNEL_CUH
#define SIFTCU_GPU_KERNEL_CUH

#include <cuda_fp16.h>
#include <math.h>
#include <string.h>
#include <type_traits>

extern "C" {
#include "gpu/stages.h"
}

#define DEVICE static __device__ __forceinline__

enum { WARP = 32 };
#define ALL_LANES 0xffffffffu

template <typename Arguments>
static void launch(siftcu_gpu_queue *queue, void (*kernel)(Arguments), dim3 blocks, dim3 threads,
                   const Arguments &arguments)
{
    void *argument = (void *)&arguments;
    siftcu_gpu_queue_kernel(queue, {(void *)kernel, blocks, threads, 0, &argument, NULL});
}

/* A kernel may start ahead of its turn, so it calls this before it touches a buffer that may still be in use. */
DEVICE void await_earlier_kernels()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

/* Once every block has called this, the next kernel may start. */
DEVICE void admit_next_kernel()
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

template <typename To, typename From> DEVICE To bits_as(From from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

DEVICE uint32_t pack_halves(float low, float high)
{
    return bits_as<uint32_t>(__floats2half2_rn(low, high));
}

/* The functions below need every lane of the warp, in a block of one dimension. */

DEVICE int lane_index()
{
    return threadIdx.x % WARP;
}

/* Through a shuffle, which tells the compiler that the whole warp shares it. */
DEVICE int warp_index()
{
    return __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
}

/* A multiply fused into the first addition would round differently in the two lanes of a pair. Floats are added in a
 * way that is never fused, so every lane gets the same bits, and a warp can branch on them. */
template <typename Number> DEVICE Number warp_sum(Number value)
{
    for (int distance = WARP / 2; distance; distance /= 2) {
        const Number other = __shfl_xor_sync(ALL_LANES, value, distance);
        if constexpr (std::is_same_v<Number, float>)
            value = __fadd_rn(value, other);
        else
            value += other;
    }
    return value;
}

/* The sum over this lane and those below it. */
DEVICE int warp_running_sum(int value)
{
    for (int distance = 1; distance < WARP; distance *= 2) {
        const int below = __shfl_up_sync(ALL_LANES, value, distance);
        value += lane_index() >= distance ? below : 0;
    }
    return value;
}

/* Replaces each value with its sum over the threads below this one, and gives its sum over all. The whole block calls
 * it, with a barrier between calls. */
template <int COUNT> DEVICE void block_sums_below(int (&values)[COUNT], int *totals)
{
    __shared__ int warp_totals[COUNT][WARP];
    const int warp = warp_index();
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        const int running = warp_running_sum(values[i]);
        if (lane_index() == WARP - 1)
            warp_totals[i][warp] = running;
        values[i] = running - values[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
        const int own = lane_index() < blockDim.x / WARP ? warp_totals[i][lane_index()] : 0,
                  ends = warp_running_sum(own);
        totals[i] = __shfl_sync(ALL_LANES, ends, WARP - 1);
        values[i] += __shfl_sync(ALL_LANES, ends - own, warp);
    }
}

DEVICE int block_sum_below(int value, int *total)
{
    int values[] = {value};
    block_sums_below(values, total);
    return values[0];
}

#endif
