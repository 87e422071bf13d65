/* The code of every step in core/step_lists.h, for a back end that has defined its side of core/parallel.h. */
#ifndef SIFTCU_CORE_ALL_STEPS_H
#define SIFTCU_CORE_ALL_STEPS_H

#include "core/following/point_steps.h"
#include "core/following/surface_steps.h"
#include "core/tracking/follow.h"
#include "core/tracking/publish.h"
#include "core/tracking/verdict.h"

#endif
