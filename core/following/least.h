/* The least of what the lanes of a CUDA warp have found. No value may be negative. */
#ifndef SIFTCU_CORE_FOLLOWING_LEAST_H
#define SIFTCU_CORE_FOLLOWING_LEAST_H

#include "core/parallel.h"

enum { SIFTCU_RANKED_BITS = 13, SIFTCU_NO_INDEX = -1 };

/* A cost, to three figures, above its index. */
typedef uint32_t siftcu_ranking;

#define SIFTCU_NO_RANKING UINT32_MAX

/* The better of `best` and this. */
SIFTCU_MATH siftcu_ranking siftcu_rank(siftcu_ranking best, float cost, int index)
{
    const siftcu_ranking ranking = siftcu_float_bits(cost) >> SIFTCU_RANKED_BITS << SIFTCU_RANKED_BITS | index;
    return ranking < best ? ranking : best;
}

/* The index of the best of all the lanes', or SIFTCU_NO_INDEX. */
SIFTCU_STEP int siftcu_warp_winner(siftcu_ranking best)
{
    best = siftcu_warp_least(best);
    return best == SIFTCU_NO_RANKING ? SIFTCU_NO_INDEX : (int)(best % (1 << SIFTCU_RANKED_BITS));
}

SIFTCU_STEP float siftcu_warp_least_float(float value)
{
    return siftcu_float_of_bits(siftcu_warp_least(siftcu_float_bits(value)));
}

#endif
