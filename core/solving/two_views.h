/* Starting a bundle afresh from two of its views. */
#ifndef SIFTCU_CORE_SOLVING_TWO_VIEWS_H
#define SIFTCU_CORE_SOLVING_TWO_VIEWS_H

#include "core/solving/bundle.h"

/* Poses the last camera from the first that shares half of its points, by RANSAC on five of them, or on two if it
 * may not turn. The points are then triangulated, typically at their expected depth, and the other free cameras are
 * posed from those. False if there is no such motion, which leaves the bundle of no use. */
bool siftcu_start_from_two_views(siftcu_bundle *bundle, bool may_turn);

#endif
