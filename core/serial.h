/* The side of core/parallel.h for code on the host, but for its samplers. Warps and blocks are single threads, and a
 * part is a range of items. */
#ifndef SIFTCU_CORE_SERIAL_H
#define SIFTCU_CORE_SERIAL_H

#include "core/vector.h"

#define SIFTCU_STEP SIFTCU_INLINE
#define SIFTCU_WARP_SIZE 1
#define SIFTCU_BLOCK_SUM(array) ((void)0)
#define SIFTCU_BLOCK_EXCLUSIVE_SUMS(array, totals)                                                                     \
    (memcpy(totals, array, sizeof(array)), memset(array, 0, sizeof(array)))

typedef struct siftcu_part {
    int index, parts;
} siftcu_part;

// NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared
#define SIFTCU_FOR_EACH(i, count, part)                                                                                \
    for (int i = siftcu_part_start(count, part, 0), i##_end = siftcu_part_start(count, part, 1); i < i##_end; i++)
#define SIFTCU_FOR_BLOCKS(i, count) for (int i = 0; i < (count); i++)
// NOLINTEND(bugprone-macro-parentheses)
#define SIFTCU_FOR_WARPS SIFTCU_FOR_EACH

SIFTCU_STEP int siftcu_part_start(int count, siftcu_part part, int parts_on)
{
    return (int)((int64_t)count * (part.index + parts_on) / part.parts);
}

SIFTCU_STEP int siftcu_lane(void)
{
    return 0;
}

SIFTCU_STEP void siftcu_warp_sync(void)
{
}

SIFTCU_STEP float siftcu_warp_sum(float value)
{
    return value;
}

SIFTCU_STEP uint32_t siftcu_warp_least(uint32_t value)
{
    return value;
}

SIFTCU_STEP int siftcu_block_size(void)
{
    return 1;
}

SIFTCU_STEP int siftcu_block_thread(void)
{
    return 0;
}

SIFTCU_STEP siftcu_part siftcu_block_part(void)
{
    return (siftcu_part){0, 1};
}

SIFTCU_STEP void siftcu_block_sync(void)
{
}

SIFTCU_STEP int siftcu_block_exclusive_sum(int value, int *total)
{
    *total = value;
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the exchange writes to it
SIFTCU_STEP void siftcu_atomic_max(uint64_t *word, uint64_t value)
{
    uint64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the addition writes to it
SIFTCU_STEP int siftcu_atomic_increment(int *counter)
{
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

#endif
