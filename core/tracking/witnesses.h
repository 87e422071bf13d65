/* One track speaks for each cell of a coarse grid, so that a part of the picture counts by its area, and not by the
 * number or the contrast of its features. Of those observed there, it is the one that has been background longest. */
#ifndef SIFTCU_CORE_TRACKING_WITNESSES_H
#define SIFTCU_CORE_TRACKING_WITNESSES_H

#include "core/tracking/grid.h"

enum { SIFTCU_FULL_STANDING = 8 }; /* frames as background, after which a patch is trusted no further */

/* The index is into the order that the frame began with. */
SIFTCU_STEP int siftcu_slot_of(const siftcu_tracking *tracking, int index)
{
    return tracking->orders[tracking->state->current_order][index];
}

SIFTCU_STEP void siftcu_nominate_witness(const siftcu_tracking *tracking, const siftcu_course *course, int index,
                                         siftcu_affine seen)
{
    if (!course->is_overlay)
        siftcu_grid_insert(&tracking->witness_grid, seen.x, seen.y, siftcu_max(course->standing + 1, 0), index);
}

/* Of those in the 3 x 3 cells around a patch. */
SIFTCU_STEP siftcu_testimony siftcu_hear_witnesses(const siftcu_tracking *tracking, siftcu_affine around, int min_age)
{
    siftcu_testimony testimony = {0, 0, 0};
    SIFTCU_UNROLL
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
        const siftcu_witness witness =
            tracking->witnesses[siftcu_grid_cell(&tracking->witness_grid, around.x, around.y, i)];
        testimony.cells += witness.age >= min_age;
        testimony.moving += witness.age >= min_age && witness.has_moved;
        testimony.oldest_age = siftcu_max(testimony.oldest_age, witness.age);
    }
    return testimony;
}

#endif
