/* Closing the loops of a whole video, and bridging its breaks. */
#ifndef SIFTCU_CORE_SOLVING_LOOPS_H
#define SIFTCU_CORE_SOLVING_LOOPS_H

#include "core/solving/map.h"
#include "core/solving/progress.h"

/* Every point must be placed. `worlds` are by id, and one that is joined to another is left with no views. */
siftcu_status siftcu_close_loops(siftcu_map *map, siftcu_world *worlds, siftcu_context *context,
                                 siftcu_task_progress progress, siftcu_error *err);

#endif
