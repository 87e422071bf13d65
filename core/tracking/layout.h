/* Sizing the tracking steps' buffers, grids and thresholds for a picture. */
#ifndef SIFTCU_CORE_TRACKING_LAYOUT_H
#define SIFTCU_CORE_TRACKING_LAYOUT_H

#include "core/sift/plan.h"
#include "core/tracking/tracking.h"

/* Fills `tracking`, but for its target's size. `plan` is for the frames, and `max_points` may be 0 for all. */
void siftcu_carve_tracking(siftcu_tracking *tracking, siftcu_arena *arena, const siftcu_plan *plan, int max_points);

/* 0 x 0 for no target. */
void siftcu_set_target_size(siftcu_tracking *tracking, int width, int height);

void siftcu_make_sample_pattern(siftcu_sample_pattern *pattern);

#endif
