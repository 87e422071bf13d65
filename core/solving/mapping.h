/* Growing a world by one keyframe after another, with an adjustment of the last few after each.
 *
 * There is no separate start. A point begins at the usual depth, and parallax moves it from there. That may settle on
 * the wrong one of two motions, so while few depths are known, a fresh start from two views competes with it. */
#ifndef SIFTCU_CORE_SOLVING_MAPPING_H
#define SIFTCU_CORE_SOLVING_MAPPING_H

#include "core/solving/map.h"

#define SIFTCU_ACTIVE_POINTS 256 /* of a keyframe, that take part */

/* Makes a keyframe the first of a world, which has its optics, its free terms and its first inverse depth. */
void siftcu_begin_world(siftcu_map *map, siftcu_world *world, int view, siftcu_camera_pose pose);

/* Adds a later keyframe, whose pose is a guess. If too few points bear it out, it is left in no world. The map's bundle
 * then has the points that were adjusted. */
siftcu_status siftcu_extend_world(siftcu_map *map, siftcu_world *world, int view, siftcu_error *err);

/* A level camera at the origin. */
siftcu_camera_pose siftcu_first_pose(void);

#endif
