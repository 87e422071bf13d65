/* How far the camera has come since a frame, by that frame's tracks. */
#ifndef APP_COMMANDS_COLMAP_BASELINE_H
#define APP_COMMANDS_COLMAP_BASELINE_H

#include "render/geometry.h"
#include "siftcu.h"

#define BASELINE_TRACKS 1000

typedef struct baseline {
    int count;
    siftcu_track_point points[BASELINE_TRACKS];
    int width, height; /* of the frame */
    warp motion;       /* the homographies since, chained */
} baseline;

void baseline_start(baseline *base, const siftcu_tracked_frame *frame, int width, int height);

/* Give it each later frame whose motion was found. */
void baseline_follow(baseline *base, const siftcu_tracked_frame *frame);

/* For the frame last followed: 0 for the same view, and 1 for the best distance between keyframes. */
double baseline_measure(const baseline *base, const siftcu_tracked_frame *frame);

#endif
