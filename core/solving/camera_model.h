/* Deciding what a world's camera needs to be described: a zoom, a rolling shutter, a fisheye, a shifted centre. */
#ifndef SIFTCU_CORE_SOLVING_CAMERA_MODEL_H
#define SIFTCU_CORE_SOLVING_CAMERA_MODEL_H

#include "core/solving/map.h"

/* Of the adjustments whose costs are compared. */
#define SIFTCU_FINAL_STEPS 12
#define SIFTCU_ROUGH_TOLERANCE 5e-3

/* Tries each change on the map's bundle, which must be the whole world's and be adjusted, with its readout free. */
siftcu_status siftcu_choose_camera_model(siftcu_map *map, siftcu_world *world, siftcu_error *err);

#endif
