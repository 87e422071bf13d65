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

/* For a whole warp. The count stops at the budget, which keeps a huge bucket of equal scores cheap. */
DEVICE int find_rank(const siftcu_gpu_frame &frame, uint64_t key)
{
    constexpr int KEYS_PER_LANE = 4;
    const int bucket = bucket_of(key), start = frame.bucket_starts[bucket], end = frame.bucket_starts[bucket + 1];
    int rank = start;
    for (int first = start; first < end && rank < frame.capacity; first += KEYS_PER_LANE * WARP) {
        uint64_t rivals[KEYS_PER_LANE];
        for (int i = 0; i < KEYS_PER_LANE; i++) {
            const int rival = first + i * WARP + lane_index();
            rivals[i] = rival < end ? frame.contender_keys[rival] : 0;
        }
        for (int i = 0; i < KEYS_PER_LANE; i++)
            rank += __popc(__ballot_sync(ALL_LANES, rivals[i] > key));
    }
    return rank;
}

#endif
