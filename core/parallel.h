/* Parallel steps that are written once for both back ends.
 *
 * A step is one of two kinds, and the next begins only when it has ended everywhere.
 *     wide   Runs as many parts at once, which share out items with SIFTCU_FOR_EACH or SIFTCU_FOR_TEAMS. A *team*
 *            works on one item together: a warp on the GPU, and one thread, with vectors, on the CPU.
 *     crew   Runs once, by a *crew* that can wait for each other: a block on the GPU, and one thread on the CPU.
 *
 * Before it includes any step, a back end defines:
 *     SIFTCU_STEP                       what a function that runs in a step is declared with
 *     siftcu_part                       a wide step's share of the work
 *     SIFTCU_FOR_EACH(i, count, part)   a loop over items, one to a thread
 *     SIFTCU_FOR_TEAMS(i, count, part)  a loop over items, one to a team
 *     SIFTCU_TEAM, siftcu_member()      a team's size, and the thread's number in it
 *     siftcu_team_wait()                returns when every member has called it
 *     siftcu_team_sum(x)                for every member, the team's sum of a float
 *     siftcu_crew_size(), siftcu_crew_member(), siftcu_crew_wait()
 *     siftcu_crew_part()                the part with which a crew does all of a wide step itself
 *     siftcu_crew_sum_below(x, &total)  the sum of an int over the members before this one, and over all
 *     SIFTCU_CREW_SUM(array)            replaces an array of doubles with the crew's sums
 *     siftcu_raise(&word, value)        an atomic maximum of 64 bits
 *     siftcu_take_number(&counter)      adds one to an int atomically, and gives its old value
 *     siftcu_sampler_for(levels, level) for a team, a siftcu_sampler on a level of a frame's scale space
 *     siftcu_sample(sampler, x, y)      a bilinear read, in the level's pixels
 * Sums are always taken in the same order, so results do not depend on timing. */
#ifndef SIFTCU_CORE_PARALLEL_H
#define SIFTCU_CORE_PARALLEL_H

#include "core/maths.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared
#define SIFTCU_FOR_MEMBERS(i, count) for (int i = siftcu_member(); i < (count); i += SIFTCU_TEAM)
#define SIFTCU_FOR_CREW(i, count) for (int i = siftcu_crew_member(); i < (count); i += siftcu_crew_size())

/* Gives each of the crew a stretch of consecutive items, for work that must keep their order. */
#define SIFTCU_FOR_STRETCH(i, count)                                                                                   \
    for (int i = siftcu_stretch_start(count, 0), i##_end = siftcu_stretch_start(count, 1); i < i##_end; i++)
// NOLINTEND(bugprone-macro-parentheses)

SIFTCU_STEP int siftcu_stretch_start(int count, int members_on)
{
    return siftcu_min(siftcu_divide_up(count, siftcu_crew_size()) * (siftcu_crew_member() + members_on), count);
}

#endif
