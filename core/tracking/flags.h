/* Prefix sums of the candidates' flags, from which each candidate works out its own index in the output. A candidate's
 * flags are a byte. Sums are stored only for whole words, and the rest is counted within the word. */
#ifndef SIFTCU_CORE_TRACKING_FLAGS_H
#define SIFTCU_CORE_TRACKING_FLAGS_H

#include "core/parallel.h"
#include "core/tracking/tracking.h"

SIFTCU_STEP uint64_t siftcu_flag_word(const siftcu_tracking *tracking, int word)
{
    return ((const uint64_t *)tracking->flags)[word];
}

/* How many of a little-endian word's first bytes have a flag. The product sums each byte with those below it. */
SIFTCU_MATH int siftcu_count_flags(uint64_t word, int bytes, int flag)
{
    const uint64_t ones = 0x0101010101010101u;
    return bytes ? (int)((word >> flag & ones) * ones >> 8 * (bytes - 1) & 0xff) : 0;
}

/* For a block: fills the sums, and gives each flag's total. */
SIFTCU_STEP void siftcu_sum_flags(int *totals, const siftcu_tracking *tracking, int candidates)
{
    const int words = siftcu_divide_up(candidates, SIFTCU_WORD_CANDIDATES);
    int before[SIFTCU_FLAG_COUNT] = {0};
    SIFTCU_FOR_CHUNK (i, words)
        for (int flag = 0; flag < SIFTCU_FLAG_COUNT; flag++)
            before[flag] += siftcu_count_flags(siftcu_flag_word(tracking, i), SIFTCU_WORD_CANDIDATES, flag);
    for (int flag = 0; flag < SIFTCU_FLAG_COUNT; flag++)
        before[flag] = siftcu_block_exclusive_sum(before[flag], &totals[flag]);
    SIFTCU_FOR_CHUNK (i, words) {
        const uint64_t word = siftcu_flag_word(tracking, i);
        for (int flag = 0; flag < SIFTCU_FLAG_COUNT; flag++) {
            tracking->flag_sums[flag][i] = before[flag];
            before[flag] += siftcu_count_flags(word, SIFTCU_WORD_CANDIDATES, flag);
        }
    }
}

/* How many candidates before this one have a flag, once they have been summed. */
SIFTCU_STEP int siftcu_flags_before(const siftcu_tracking *tracking, int index, int flag)
{
    const int word = index / SIFTCU_WORD_CANDIDATES;
    return tracking->flag_sums[flag][word] +
           siftcu_count_flags(siftcu_flag_word(tracking, word), index % SIFTCU_WORD_CANDIDATES, flag);
}

#endif
