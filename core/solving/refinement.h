/* The last adjustment of a whole world, and how far its result can be trusted. */
#ifndef SIFTCU_CORE_SOLVING_REFINEMENT_H
#define SIFTCU_CORE_SOLVING_REFINEMENT_H

#include "core/solving/map.h"

siftcu_status siftcu_refine_world(siftcu_map *map, siftcu_world *world, siftcu_error *err);

/* Fits every point of the world to its cameras. One that mostly misses its marks is left in no world. */
siftcu_status siftcu_place_all_points(siftcu_map *map, siftcu_world *world, siftcu_error *err);

/* Leaves out the observations that are outliers or are off by more than `most` pixels, and gives the mean error of the
 * rest. A point that has lost most of them, or has only one, is left with none. */
double siftcu_drop_outliers(siftcu_bundle *bundle, siftcu_bundle_point *point, double most);

#endif
