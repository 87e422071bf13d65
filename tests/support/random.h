/* Seeded random numbers, the same everywhere. The state is a counter, and any value is a seed. */
#ifndef SIFTCU_TESTS_RANDOM_H
#define SIFTCU_TESTS_RANDOM_H

#include "core/sift/ranking.h"

static inline uint32_t random_bits(uint32_t *state)
{
    return siftcu_hash(*state += 0x6d2b79f5u);
}

/* 0 if `end` is. */
static inline uint32_t random_below(uint32_t *state, size_t end)
{
    return end ? (uint32_t)(random_bits(state) % end) : 0;
}

static inline float random_between(uint32_t *state, float low, float high)
{
    return low + (high - low) * (float)(random_bits(state) >> 8) * 0x1p-24f;
}

static inline siftcu_vec3 random_vector(uint32_t *seed, float most)
{
    const double x = random_between(seed, -most, most), y = random_between(seed, -most, most);
    return (siftcu_vec3){x, y, random_between(seed, -most, most)};
}

#endif
