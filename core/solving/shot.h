/* From a finished world to what the caller gets. */
#ifndef SIFTCU_CORE_SOLVING_SHOT_H
#define SIFTCU_CORE_SOLVING_SHOT_H

#include "core/solving/intake.h"
#include "core/solving/map.h"

/* Every frame that had enough points, in order. */
typedef struct siftcu_footage {
    int count;
    siftcu_view *views;
    siftcu_posed_frame *posed; /* for each that is in a world */
} siftcu_footage;

typedef struct siftcu_solved_shot {
    siftcu_shot shot; /* which owns its arrays */
    const siftcu_world *world;
} siftcu_solved_shot;

/* Turns it upright, scales it to the usual depth, and puts its first camera at the origin, facing along y. */
siftcu_status siftcu_level_world(siftcu_map *map, siftcu_world *world, siftcu_error *err);

/* Poses each frame from the points of the keyframe's world before it, or else after it. `worlds` are by id. */
void siftcu_pose_footage(const siftcu_footage *footage, const siftcu_map *map, const siftcu_world *worlds);

/* Release it whether or not this succeeds. */
siftcu_status siftcu_describe_shot(siftcu_solved_shot *solved, const siftcu_footage *footage, const siftcu_map *map,
                                   const siftcu_intake *intake, siftcu_error *err);
void siftcu_release_shot(siftcu_solved_shot *solved);

#endif
