/* The GPU's side of core/parallel.h. A wide step's part is its thread. */
#ifndef SIFTCU_GPU_PARALLEL_CUH
#define SIFTCU_GPU_PARALLEL_CUH

#include "gpu/kernel.cuh"

#define SIFTCU_STEP DEVICE
#define SIFTCU_WARP_SIZE 32
#define SIFTCU_BLOCK_SUM(array) block_sums(array)
#define SIFTCU_BLOCK_EXCLUSIVE_SUMS(array, totals) (__syncthreads(), block_sums_below(array, totals))

struct siftcu_part {
    int thread, threads, warp;
};

#define SIFTCU_FOR_EACH(i, count, part) for (int i = part.thread, i##_end = (count); i < i##_end; i += part.threads)
#define SIFTCU_FOR_WARPS(i, count, part)                                                                               \
    for (int i = part.warp, i##_end = (count); i < i##_end; i += part.threads / WARP)
#define SIFTCU_FOR_BLOCKS(i, count) for (int i = blockIdx.x; i < (count); i += gridDim.x)

SIFTCU_STEP int siftcu_lane()
{
    return lane_index();
}

SIFTCU_STEP void siftcu_warp_sync()
{
    __syncwarp();
}

SIFTCU_STEP float siftcu_warp_sum(float value)
{
    return warp_sum(value);
}

SIFTCU_STEP uint32_t siftcu_warp_least(uint32_t value)
{
    for (int distance = WARP / 2; distance; distance /= 2)
        value = min(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
}

SIFTCU_STEP int siftcu_block_size()
{
    return blockDim.x;
}

SIFTCU_STEP int siftcu_block_thread()
{
    return threadIdx.x;
}

SIFTCU_STEP siftcu_part siftcu_block_part()
{
    return {(int)threadIdx.x, (int)blockDim.x, warp_index()};
}

SIFTCU_STEP void siftcu_block_sync()
{
    __syncthreads();
}

SIFTCU_STEP int siftcu_block_exclusive_sum(int value, int *total)
{
    __syncthreads();
    return block_sum_below(value, total);
}

/* Leaves each lane with the warp's sums of some of the values, and gives the number of its first. At each exchange a
 * lane gives away half of what it holds, so there are about as many exchanges as values, not five times as many. */
template <int HELD, int DISTANCE = WARP / 2> DEVICE int warp_shared_sums(double *values)
{
    const bool upper = lane_index() & DISTANCE;
    if (HELD == 1)
        values[0] += __shfl_xor_sync(ALL_LANES, values[0], DISTANCE);
#pragma unroll
    for (int i = 0; i < HELD / 2; i++) {
        const double low = values[i], high = values[i + HELD / 2];
        values[i] = (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, DISTANCE);
    }
    if constexpr (DISTANCE == 1)
        return upper * (HELD / 2);
    else
        return upper * (HELD / 2) + warp_shared_sums<(HELD + 1) / 2, DISTANCE / 2>(values);
}

template <int COUNT> DEVICE void block_sums(double (&values)[COUNT])
{
    constexpr int PADDED = COUNT <= 2 ? 2 : COUNT <= 16 ? 16 : 64, HELD = (PADDED + WARP - 1) / WARP;
    static_assert(COUNT <= PADDED);
    __shared__ double by_warp[WARP][PADDED], totals[COUNT];
    double padded[PADDED];
#pragma unroll
    for (int i = 0; i < PADDED; i++)
        padded[i] = i < COUNT ? values[i] : 0.0;
    const int first = warp_shared_sums<PADDED>(padded);
    for (int i = 0; i < HELD && lane_index() % (HELD * WARP / PADDED) == 0; i++)
        by_warp[threadIdx.x / WARP][first + i] = padded[i];
    __syncthreads();
    if (threadIdx.x < COUNT) {
        double total = 0.0;
        for (int warp = 0; warp < blockDim.x / WARP; warp++)
            total += by_warp[warp][threadIdx.x];
        totals[threadIdx.x] = total;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        values[i] = totals[i];
}

SIFTCU_STEP void siftcu_atomic_max(uint64_t *word, uint64_t value)
{
    atomicMax((unsigned long long *)word, value);
}

SIFTCU_STEP int siftcu_atomic_increment(int *counter)
{
    return atomicAdd(counter, 1);
}

typedef cudaTextureObject_t siftcu_sampler;

/* `levels` is an array of textures. */
SIFTCU_STEP siftcu_sampler siftcu_sampler_for(const void *levels, int level)
{
    return __shfl_sync(ALL_LANES, ((const siftcu_sampler *)levels)[level], 0);
}

SIFTCU_STEP float siftcu_sample(siftcu_sampler level, float x, float y)
{
    return tex2D<float>(level, x + 0.5f, y + 0.5f);
}

SIFTCU_STEP void siftcu_sample_points(float *samples, siftcu_sampler level, const float *x, const float *y, int count)
{
    for (int i = 0; i < count; i++)
        samples[i] = siftcu_sample(level, x[i], y[i]);
}

#endif
