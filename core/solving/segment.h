/* Making a world of keyframes, from one as far as tracking lasts, with all of them at hand. */
#ifndef SIFTCU_CORE_SOLVING_SEGMENT_H
#define SIFTCU_CORE_SOLVING_SEGMENT_H

#include "core/solving/intake.h"
#include "core/solving/map.h"
#include "core/solving/progress.h"

/* The world needs only its id. It is taken for a tripod's, which may zoom, until parallax shows that it is not. */
siftcu_status siftcu_map_segment(siftcu_map *map, siftcu_world *world, int first_view, const siftcu_intake *intake,
                                 siftcu_task_progress progress, siftcu_error *err);

#endif
