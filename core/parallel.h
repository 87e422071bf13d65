/* Parallel steps that are written once for both back ends, in CUDA's terms. On the CPU a warp and a block are each one
 * thread, which uses vectors where it can.
 *
 * A step is one of two kinds, and the next begins only when it has ended everywhere.
 *     wide    Runs as many parts at once, which share out items with SIFTCU_FOR_EACH or SIFTCU_FOR_WARPS.
 *     block   Runs once, in a block, whose threads can wait for each other. It may have a few tasks that are
 *             independent, for SIFTCU_FOR_BLOCKS to share out.
 *
 * Before it includes any step, a back end defines:
 *     SIFTCU_STEP                            what a function that runs in a step is declared with
 *     siftcu_part                            a wide step's share of the work
 *     SIFTCU_FOR_EACH(i, count, part)        a loop over items, one to a thread
 *     SIFTCU_FOR_WARPS(i, count, part)       a loop over items, one to a warp
 *     SIFTCU_FOR_BLOCKS(i, count)            in a block step, a loop over tasks, one to a block
 *     SIFTCU_WARP_SIZE, siftcu_lane(), siftcu_warp_sync()
 *     siftcu_warp_sum(x)                     for every lane, the warp's sum of a float
 *     siftcu_warp_least(x)                   likewise, the least of a uint32_t
 *     siftcu_block_size(), siftcu_block_thread(), siftcu_block_sync()
 *     siftcu_block_part()                    the part with which a block does all of a wide step itself
 *     siftcu_block_exclusive_sum(x, &total)  the sum of an int over the threads before this one, and over all
 *     SIFTCU_BLOCK_EXCLUSIVE_SUMS(array, totals)  the same for each of an array of ints, in place
 *     SIFTCU_BLOCK_SUM(array)                replaces an array of doubles with the block's sums
 *     siftcu_atomic_max(&word, value)        of 64 bits
 *     siftcu_atomic_increment(&counter)      of an int; gives its old value
 *     siftcu_sampler_for(levels, level)      for a warp, a siftcu_sampler on a level of a frame's scale space
 *     siftcu_sample(sampler, x, y)           a bilinear read, in the level's pixels
 *     siftcu_sample_points(samples, sampler, xs, ys, count)  the same for a thread's share of a patch
 * Sums are always taken in the same order, so results do not depend on timing. */
#ifndef SIFTCU_CORE_PARALLEL_H
#define SIFTCU_CORE_PARALLEL_H

#include "core/maths.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared
#define SIFTCU_FOR_LANES(i, count) for (int i = siftcu_lane(); i < (count); i += SIFTCU_WARP_SIZE)
#define SIFTCU_FOR_BLOCK(i, count) for (int i = siftcu_block_thread(); i < (count); i += siftcu_block_size())

/* Gives each thread of the block a chunk of consecutive items, for work that must keep their order. */
#define SIFTCU_FOR_CHUNK(i, count)                                                                                     \
    for (int i = siftcu_chunk_start(count, 0), i##_end = siftcu_chunk_start(count, 1); i < i##_end; i++)
// NOLINTEND(bugprone-macro-parentheses)

SIFTCU_STEP int siftcu_chunk_start(int count, int threads_on)
{
    return siftcu_min(siftcu_divide_up(count, siftcu_block_size()) * (siftcu_block_thread() + threads_on), count);
}

/* For a wide step. Neighbouring threads copy neighbouring words, which matters most across the bus. */
SIFTCU_STEP void siftcu_copy_words(void *to, const void *from, size_t bytes, siftcu_part part)
{
    SIFTCU_FOR_EACH (i, (int)(bytes / sizeof(uint32_t)), part)
        ((uint32_t *)to)[i] = ((const uint32_t *)from)[i];
}

#endif
