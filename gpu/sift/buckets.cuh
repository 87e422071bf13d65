/* Ranking by a bucket sort. The detector counts candidates into buckets by score, selection shortlists those in the
 * buckets that the budget reaches, and each then finds its rank by counting the better keys in its own bucket.
 * Counting is quadratic, so under a large budget a crowded bucket's keys are first sorted in runs, to be searched. */
#ifndef SIFTCU_GPU_BUCKETS_CUH
#define SIFTCU_GPU_BUCKETS_CUH

#include "gpu/kernel.cuh"

/* From the score's exponent and six leading bits: 64 buckets to each factor of two, down from 2^16. */
DEVICE int bucket_of(uint64_t key)
{
    constexpr int FRACTION_BITS = 6, FIRST = (127 + 16) << FRACTION_BITS;
    return siftcu_clamp(FIRST - (int)(key >> (32 + 23 - FRACTION_BITS)), 0, SIFTCU_GPU_BUCKETS - 1);
}

enum {
    SORTED_RUN = 4096,             /* the keys that a block can sort in shared memory */
    LARGE_BUDGET = 4 * SORTED_RUN, /* up to this, counting stops early enough to save the sort's launch */
};

struct bucket_span {
    int start, end;
};

DEVICE bucket_span span_of_bucket(const siftcu_gpu_frame &frame, uint64_t key)
{
    return {frame.bucket_starts[bucket_of(key)], frame.bucket_starts[bucket_of(key) + 1]};
}

DEVICE bool is_crowded(const siftcu_gpu_frame &frame, bucket_span bucket)
{
    return frame.capacity > LARGE_BUDGET && bucket.end - bucket.start > SORTED_RUN;
}

DEVICE int rank_by_counting(const siftcu_gpu_frame &frame, bucket_span bucket, uint64_t key)
{
    constexpr int KEYS_PER_LANE = 8; /* loads in flight between one warp sum and the next */
    int rank = bucket.start;
    for (int first = bucket.start; first < bucket.end && rank < frame.capacity; first += KEYS_PER_LANE * WARP) {
        uint64_t others[KEYS_PER_LANE];
        for (int i = 0; i < KEYS_PER_LANE; i++) {
            const int other = first + i * WARP + lane_index();
            others[i] = other < bucket.end ? frame.shortlist_keys[other] : 0;
        }
        int better = 0;
        for (int i = 0; i < KEYS_PER_LANE; i++)
            better += others[i] > key;
        rank += warp_sum(better);
    }
    return rank;
}

/* A lane takes a run. Runs may reach into the buckets on either side, whose keys are all better or all worse. */
DEVICE int rank_by_searching(const siftcu_gpu_frame &frame, bucket_span bucket, uint64_t key)
{
    const int start = bucket.start / SORTED_RUN * SORTED_RUN;
    int better = 0;
    for (int run = start + lane_index() * SORTED_RUN; run < bucket.end; run += WARP * SORTED_RUN) {
        int low = run, high = min(run + SORTED_RUN, bucket.end);
        while (low < high) {
            const int middle = (low + high) / 2;
            if (frame.sorted_keys[middle] > key)
                low = middle + 1;
            else
                high = middle;
        }
        better += low - run;
    }
    return start + warp_sum(better);
}

/* For a whole warp. Past the budget, the rank is only known to be so. A pattern of equal scores makes one huge bucket,
 * which stays cheap because a key that misses the budget settles every lower one too. */
DEVICE int find_rank(const siftcu_gpu_frame &frame, uint64_t key)
{
    unsigned long long *best_rejected = (unsigned long long *)&frame.counters->best_rejected;
    const bucket_span bucket = span_of_bucket(frame, key);
    if (__any_sync(ALL_LANES, key < __ldcg(best_rejected)))
        return frame.capacity;
    const int rank =
        is_crowded(frame, bucket) ? rank_by_searching(frame, bucket, key) : rank_by_counting(frame, bucket, key);
    if (rank >= frame.capacity && lane_index() == 0)
        atomicMax(best_rejected, key);
    return rank;
}

#endif
