/* What a world believes of its lens, and how it learns better. */
#ifndef SIFTCU_CORE_SOLVING_OPTICS_H
#define SIFTCU_CORE_SOLVING_OPTICS_H

#include "core/solving/intake.h"
#include "core/solving/map.h"

/* A track's errors are much alike from one keyframe to the next, so an adjustment is surer than it should be, by about
 * this factor. Priors are tightened by it, and deviations are widened. */
#define SIFTCU_OVERCONFIDENCE 5.0

#define SIFTCU_MEASURED_FOCAL 0.05 /* the largest deviation of one that counts as measured */

/* The given lens, or else an ordinary one and the freedom to change it. */
void siftcu_assume_optics(siftcu_world *world, const siftcu_intake *intake, siftcu_size picture);

/* Changes the bundle's projection, to the nearest lens of that kind. */
void siftcu_change_projection(siftcu_bundle *bundle, siftcu_projection projection);

bool siftcu_is_due_to_calibrate(const siftcu_world *world);

/* Adjusts those terms of the optics, with the world's later views. Those stay in the map's bundle. */
siftcu_status siftcu_calibrate_world(siftcu_map *map, siftcu_world *world, unsigned free, siftcu_error *err);

/* A given lens is seldom exact, and 2% too much barrel at the corners makes a car's path drift in scale by several
 * percent. This adjusts its radial terms and its rolling shutter, but only if the later views leave no doubt that they
 * are off. */
siftcu_status siftcu_trim_optics(siftcu_map *map, siftcu_world *world, siftcu_error *err);

siftcu_lens_source siftcu_lens_source_of(const siftcu_world *world);

#endif
