/* The scene at a pixel, from the points around it. */
#ifndef SIFTCU_CORE_SOLVING_SPOT_H
#define SIFTCU_CORE_SOLVING_SPOT_H

#include "core/solving/map.h"

/* The support's track is a mark's. False if no point is near. */
bool siftcu_locate_spot(siftcu_scene_spot *spot, const siftcu_map *map, const siftcu_world *world,
                        const siftcu_view *view, const siftcu_camera_pose *pose, siftcu_vec2 pixel);

#endif
