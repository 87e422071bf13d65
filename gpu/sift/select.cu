/* From candidates to the shortlist: see buckets.cuh. */
#include "gpu/sift/buckets.cuh"

#include <cub/block/block_radix_sort.cuh>

enum { THREADS = 512, BUCKETS_PER_THREAD = SIFTCU_GPU_BUCKETS / THREADS };

/* Every block sums the buckets for itself, which is quicker than another launch. The first also publishes them. */
DEVICE void lay_out_buckets(int *starts, const siftcu_gpu_frame &frame)
{
    const int first = threadIdx.x * BUCKETS_PER_THREAD;
    int sizes[BUCKETS_PER_THREAD], total = 0;
    for (int i = 0; i < BUCKETS_PER_THREAD; i++) {
        sizes[i] = frame.counters->buckets[first + i];
        total += sizes[i];
    }
    int start = block_sum_below(total, &total);
    for (int i = 0; i < BUCKETS_PER_THREAD; start += sizes[i++]) {
        const int bucket = first + i, end = start + sizes[i];
        starts[bucket] = start;
        if (blockIdx.x > 0)
            continue;
        frame.bucket_starts[bucket + 1] = end;
        if (start < frame.capacity && (end >= frame.capacity || bucket == SIFTCU_GPU_BUCKETS - 1))
            frame.counters->shortlisted = end;
    }
    __syncthreads();
}

/* Scatters the candidates of the buckets that the budget reaches. Reference: cpu/shortlist.c.
 * Threads: 512 per block, a candidate to a thread, in a grid-stride loop.
 * Memory:  each block scans the bucket counts into shared memory (8 KiB). Per candidate, 8 bytes are read, coalesced.
 * Limits:  the order within a bucket depends on timing; the ranks that follow do not. */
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
            const int slot = starts[bucket] + atomicAdd(&frame.counters->bucket_fills[bucket], 1);
            frame.shortlist_keys[slot] = key;
            frame.shortlist_candidates[slot] = i;
        }
    }
}

/* Sorts the runs of keys that a crowded bucket reaches into. It is longer than a run, so each begins or ends in it.
 * Threads: 512 per block, a run to a block, in a grid-stride loop.
 * Memory:  CUB's radix sort holds a run in shared memory (33 KiB).
 * Limits:  it overwrites the candidates' keys, and runs only under a large budget. */
static __global__ void __launch_bounds__(THREADS) sort_runs_kernel(const __grid_constant__ siftcu_gpu_frame frame)
{
    constexpr int KEYS_PER_THREAD = SORTED_RUN / THREADS;
    using sorter = cub::BlockRadixSort<uint64_t, THREADS, KEYS_PER_THREAD>;
    __shared__ sorter::TempStorage storage;
    await_earlier_kernels();
    const int count = frame.counters->shortlisted;
    for (int run = blockIdx.x * SORTED_RUN; run < count; run += gridDim.x * SORTED_RUN) {
        const int end = min(run + SORTED_RUN, count), own = run + threadIdx.x;
        if (!is_crowded(frame, span_of_bucket(frame, frame.shortlist_keys[run])) &&
            !is_crowded(frame, span_of_bucket(frame, frame.shortlist_keys[end - 1])))
            continue;
        uint64_t keys[KEYS_PER_THREAD];
        for (int i = 0; i < KEYS_PER_THREAD; i++)
            keys[i] = own + i * THREADS < end ? frame.shortlist_keys[own + i * THREADS] : 0;
        sorter(storage).SortDescendingBlockedToStriped(keys);
        for (int i = 0; i < KEYS_PER_THREAD; i++)
            if (own + i * THREADS < end)
                frame.sorted_keys[own + i * THREADS] = keys[i];
        __syncthreads();
    }
}

void siftcu_gpu_select(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame)
{
    constexpr int TILES_PER_BLOCK = 21; /* busy pictures have about 22 candidates to a tile */
    constexpr int RESIDENT_BLOCKS = 4;  /* on a multiprocessor; more would only repeat the scan */
    const int blocks =
        siftcu_min(siftcu_divide_up(frame->tile_count, TILES_PER_BLOCK), RESIDENT_BLOCKS * queue->gpu->multiprocessors);
    launch(queue, select_kernel, blocks, THREADS, *frame);
    if (frame->capacity > LARGE_BUDGET)
        launch(queue, sort_runs_kernel, queue->gpu->multiprocessors, THREADS, *frame);
}
