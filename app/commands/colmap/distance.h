/* How far the camera has come since a frame, in units of the best distance between keyframes. */
#ifndef APP_COMMANDS_COLMAP_DISTANCE_H
#define APP_COMMANDS_COLMAP_DISTANCE_H

#include "app/pipeline/pipeline.h"

#define DISTANCE_TRACKS 1000 /* enough for a steady median, and quick to follow */

typedef struct distance_meter {
    int count;
    siftcu_track_point points[DISTANCE_TRACKS];
    siftcu_motion_chain motion; /* add each later frame to it */
} distance_meter;

void distance_start(distance_meter *meter, const siftcu_tracked_frame *frame);

/* To the frame last added. Failures are reported. */
bool distance_measure(const distance_meter *meter, const pipeline_step *step, double *distance);

#endif
