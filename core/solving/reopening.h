/* Mapping a young world again from its first keyframe. With a lens that is far off it may have taken the wrong one of
 * two motions, and no adjustment leads back from there. */
#ifndef SIFTCU_CORE_SOLVING_REOPENING_H
#define SIFTCU_CORE_SOLVING_REOPENING_H

#include "core/solving/map.h"

/* Takes its keyframes and points out of it. */
void siftcu_unmap_world(siftcu_map *map, const siftcu_world *world);

/* Maps it again as far as it had come, with its optics as they now are, and calibrates those terms. If that
 * fits no better, the world is left as it was. This and the next must follow a calibration, and do nothing unless it
 * took in all the views. */
siftcu_status siftcu_reopen_world(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err);

/* The same with some very different lenses, for as long as the fit is poor. */
siftcu_status siftcu_contest_lens(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err);

#endif
