/* Sizing the tracking steps' buffers, grids and thresholds for a picture. */
#ifndef SIFTCU_CORE_TRACKING_LAYOUT_H
#define SIFTCU_CORE_TRACKING_LAYOUT_H

#include "core/sift/plan.h"
#include "core/tracking/tracking.h"

/* Fills `tracking`. `plan` is for the frames, and `max_points` may be 0 for all. */
void siftcu_carve_tracking(siftcu_tracking *tracking, siftcu_arena *arena, const siftcu_plan *plan, int max_points);

/* `samples` and `threshold` are RANSAC's. */
void siftcu_carve_registration(siftcu_registration *registration, siftcu_arena *arena, int capacity, int samples,
                               float threshold);

siftcu_status siftcu_upload_sample_pattern(siftcu_context *context, siftcu_sample_pattern *on_device,
                                           siftcu_error *err);

#endif
