/* Prefix sums of the candidates' classes, from which each candidate works out its own place in the output. A class is a
 * byte. Sums are stored only for whole words, and the rest is counted within the word. */
#ifndef SIFTCU_CORE_TRACKING_RANKS_H
#define SIFTCU_CORE_TRACKING_RANKS_H

#include "core/parallel.h"
#include "core/tracking/tracking.h"

/* For each class, how many of it come before some candidate. */
typedef struct siftcu_ranks {
    int of[SIFTCU_CLASSES];
} siftcu_ranks;

/* Adds the first candidates of a little-endian word. They are tallied with four bits to a class. */
SIFTCU_STEP void siftcu_add_word(siftcu_ranks *ranks, const siftcu_tracking *tracking, int word, int candidates)
{
    const uint64_t classes = ((const uint64_t *)tracking->classes)[word];
    uint64_t tally = 0;
    SIFTCU_UNROLL
    for (int i = 0; i < SIFTCU_WORD_CANDIDATES; i++)
        tally += (uint64_t)(i < candidates) << 4 * (classes >> 8 * i & 15);
    for (int kind = 0; kind < SIFTCU_CLASSES; kind++)
        ranks->of[kind] += (int)(tally >> 4 * kind & 15);
}

/* For a block: fills the sums, and gives each class's total. */
SIFTCU_STEP siftcu_ranks siftcu_sum_classes(const siftcu_tracking *tracking, int candidates)
{
    const int words = siftcu_divide_up(candidates, SIFTCU_WORD_CANDIDATES);
    siftcu_ranks before = {{0}}, totals;
    SIFTCU_FOR_CHUNK (i, words)
        siftcu_add_word(&before, tracking, i, SIFTCU_WORD_CANDIDATES);
    SIFTCU_BLOCK_EXCLUSIVE_SUMS(before.of, totals.of);
    SIFTCU_FOR_CHUNK (i, words) {
        for (int kind = 0; kind < SIFTCU_CLASSES; kind++)
            tracking->class_sums[kind][i] = before.of[kind];
        siftcu_add_word(&before, tracking, i, SIFTCU_WORD_CANDIDATES);
    }
    return totals;
}

/* Once the classes have been summed. */
SIFTCU_STEP siftcu_ranks siftcu_ranks_before(const siftcu_tracking *tracking, int index)
{
    const int word = index / SIFTCU_WORD_CANDIDATES;
    siftcu_ranks ranks;
    for (int kind = 0; kind < SIFTCU_CLASSES; kind++)
        ranks.of[kind] = tracking->class_sums[kind][word];
    siftcu_add_word(&ranks, tracking, word, index % SIFTCU_WORD_CANDIDATES);
    return ranks;
}

/* Of the classes from `first` up to `end`, how many that come before are within their quotas. */
SIFTCU_STEP int siftcu_count_within(const siftcu_ranks *ranks, const int *quotas, int first, int end)
{
    int count = 0;
    for (int kind = first; kind < end; kind++)
        count += siftcu_min(ranks->of[kind], quotas[kind]);
    return count;
}

#endif
