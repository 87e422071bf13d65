/* Mapping a young world again from its first keyframe. With a lens that is far off it may have taken the wrong one of
 * two motions, and no adjustment leads back from there. */
#ifndef SIFTCU_CORE_SOLVING_REOPENING_H
#define SIFTCU_CORE_SOLVING_REOPENING_H

#include "core/solving/map.h"

/* Takes its keyframes and points out of it. */
void siftcu_unmap_world(siftcu_map *map, const siftcu_world *world);

/* Follows a calibration of those terms. If that has changed the lens much, it maps the world again with the new one,
 * and if it fits poorly, with some very different ones. The best mapping stays. */
siftcu_status siftcu_contest_lens(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err);

/* A world's first views were posed before any depth was known, and may have kept a wrong motion that the later ones
 * left. This poses them again, from the last to the first, by points that only later views have placed. */
siftcu_status siftcu_retrace_start(siftcu_map *map, const siftcu_world *world, siftcu_error *err);

#endif
