/* Ranking without a sort. The detector counts candidates into buckets by score, selection lays out the buckets that
 * the budget reaches, and each contender then finds its rank by counting the better keys in its own bucket. */
#ifndef SIFTCU_GPU_BUCKETS_CUH
#define SIFTCU_GPU_BUCKETS_CUH

#include "gpu/kernel.cuh"

/* From the score's exponent and six leading bits: 64 buckets to each factor of two, down from 2^16. */
DEVICE int bucket_of(uint64_t key)
{
    constexpr int FRACTION_BITS = 6, FIRST = (127 + 16) << FRACTION_BITS;
    return siftcu_clamp(FIRST - (int)(key >> (32 + 23 - FRACTION_BITS)), 0, SIFTCU_GPU_BUCKETS - 1);
}

/* For a whole warp. Past the budget, the rank is only known to be so. A pattern of equal scores makes one huge bucket,
 * which stays cheap because a key that misses the budget settles every lower one too. */
DEVICE int find_rank(const siftcu_gpu_frame &frame, uint64_t key)
{
    constexpr int KEYS_PER_LANE = 8;
    unsigned long long *best_loser = (unsigned long long *)&frame.counters->best_loser;
    const int bucket = bucket_of(key), start = frame.bucket_starts[bucket], end = frame.bucket_starts[bucket + 1];
    if (__any_sync(ALL_LANES, key < __ldcg(best_loser)))
        return frame.capacity;
    int rank = start;
    for (int first = start; first < end && rank < frame.capacity; first += KEYS_PER_LANE * WARP) {
        uint64_t rivals[KEYS_PER_LANE];
        for (int i = 0; i < KEYS_PER_LANE; i++) {
            const int rival = first + i * WARP + lane_index();
            rivals[i] = rival < end ? frame.contender_keys[rival] : 0;
        }
        int better = 0;
        for (int i = 0; i < KEYS_PER_LANE; i++)
            better += rivals[i] > key;
        rank += warp_sum(better);
    }
    if (rank >= frame.capacity && lane_index() == 0)
        atomicMax(best_loser, key);
    return rank;
}

#endif
