/* Moving keyframes, with the points that they saw first. */
#ifndef SIFTCU_CORE_SOLVING_SIMILARITY_H
#define SIFTCU_CORE_SOLVING_SIMILARITY_H

#include "core/solving/map.h"

/* Takes x to `to` + scale rotation (x - `from`). */
typedef struct siftcu_similarity_3d {
    siftcu_vec3 from, to;
    siftcu_mat3 rotation;
    double scale;
} siftcu_similarity_3d;

/* With a scale of 1. */
siftcu_similarity_3d siftcu_move_between(const siftcu_camera_pose *from, const siftcu_camera_pose *to);

/* In radians. */
double siftcu_rotation_angle(siftcu_mat3 rotation);

/* Moves all of a world, and makes it part of another, which may be itself. */
void siftcu_move_world(siftcu_map *map, siftcu_world *world, const siftcu_similarity_3d *move, siftcu_world *into);

/* Moves its views from `last` on, whose centre is the move's `from`. Those after `first` take up the change by degrees,
 * as drift would have gathered. */
void siftcu_bend_world(siftcu_map *map, const siftcu_world *world, const siftcu_similarity_3d *move, int first,
                       int last);

#endif
