/* Placing a bundle's point from cameras that stay as they are. */
#ifndef SIFTCU_CORE_SOLVING_TRIANGULATION_H
#define SIFTCU_CORE_SOLVING_TRIANGULATION_H

#include "core/solving/bundle.h"

/* Puts it on the ray of observation `from`, as near as can be to that of `to`. Without parallax between them, as when
 * they are the same, it is at its expected depth. */
void siftcu_triangulate(const siftcu_bundle *bundle, siftcu_bundle_point *point, int from, int to);

/* Triangulates those that are not placed, and fits each to all its observations. Every point is then expected to stay
 * at its depth, so that its prior holds only what nothing else does. */
void siftcu_refine_points(siftcu_bundle *bundle, bool only_new_ones);

/* One step of that fit. */
void siftcu_nudge_points(siftcu_bundle *bundle);

#endif
