/* From candidates to contenders: see buckets.cuh. */
#include "gpu/sift/buckets.cuh"

#include <cub/block/block_radix_sort.cuh>

enum { THREADS = 512, BUCKETS_PER_THREAD = SIFTCU_GPU_BUCKETS / THREADS };

/* Every block sums the buckets for itself, which is quicker than another launch. The first also publishes them. */
DEVICE void lay_out_buckets(int *starts, const siftcu_gpu_frame &frame)
{
    const int first = threadIdx.x * BUCKETS_PER_THREAD;
    int sizes[BUCKETS_PER_THREAD], total = 0;
    for (int i = 0; i < BUCKETS_PER_THREAD; i++)
        total += sizes[i] = frame.counters->buckets[first + i];
    int start = block_sum_below(total, &total);
    for (int i = 0; i < BUCKETS_PER_THREAD; start += sizes[i++]) {
        const int bucket = first + i, end = start + sizes[i];
        starts[bucket] = start;
        if (blockIdx.x > 0)
            continue;
        frame.bucket_starts[bucket + 1] = end;
        if (start < frame.capacity && (end >= frame.capacity || bucket == SIFTCU_GPU_BUCKETS - 1))
            frame.counters->contenders = end;
    }
    __syncthreads();
}

static __global__ void __launch_bounds__(THREADS) select_kernel(const __grid_constant__ siftcu_gpu_frame frame)
{
    __shared__ int starts[SIFTCU_GPU_BUCKETS];
    await_earlier_kernels();
    const int count = frame.counters->candidates;
    lay_out_buckets(starts, frame);
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < count; i += gridDim.x * THREADS) {
        const uint64_t key = frame.candidate_keys[i];
        const int bucket = bucket_of(key);
        if (starts[bucket] < frame.capacity) {
            const int place = starts[bucket] + atomicAdd(&frame.counters->bucket_fills[bucket], 1);
            frame.contender_keys[place] = key;
            frame.contender_candidates[place] = i;
        }
    }
}

/* A crowded bucket is longer than a run, so any run that it reaches into begins or ends in it. */
static __global__ void __launch_bounds__(THREADS) sort_runs_kernel(const __grid_constant__ siftcu_gpu_frame frame)
{
    constexpr int KEYS_PER_THREAD = SORTED_RUN / THREADS;
    using sorter = cub::BlockRadixSort<uint64_t, THREADS, KEYS_PER_THREAD>;
    __shared__ sorter::TempStorage room;
    await_earlier_kernels();
    const int count = frame.counters->contenders;
    for (int run = blockIdx.x * SORTED_RUN; run < count; run += gridDim.x * SORTED_RUN) {
        const int end = min(run + SORTED_RUN, count), own = run + threadIdx.x;
        if (!is_crowded(frame, span_of_bucket(frame, frame.contender_keys[run])) &&
            !is_crowded(frame, span_of_bucket(frame, frame.contender_keys[end - 1])))
            continue;
        uint64_t keys[KEYS_PER_THREAD];
        for (int i = 0; i < KEYS_PER_THREAD; i++)
            keys[i] = own + i * THREADS < end ? frame.contender_keys[own + i * THREADS] : 0;
        sorter(room).SortDescendingBlockedToStriped(keys);
        for (int i = 0; i < KEYS_PER_THREAD; i++)
            if (own + i * THREADS < end)
                frame.sorted_keys[own + i * THREADS] = keys[i];
        __syncthreads();
    }
}

void siftcu_gpu_select(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame)
{
    constexpr int TILES_PER_BLOCK = 16; /* busy pictures have about 30 candidates to a tile */
    const int blocks =
        siftcu_min(siftcu_divide_up(frame->tile_count, TILES_PER_BLOCK), 4 * queue->gpu->multiprocessors);
    launch(queue, select_kernel, blocks, THREADS, *frame);
    if (frame->capacity > LARGE_BUDGET)
        launch(queue, sort_runs_kernel, queue->gpu->multiprocessors, THREADS, *frame);
}
