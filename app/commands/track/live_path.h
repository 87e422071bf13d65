/* --path: a pose for each frame, from the frames so far. */
#ifndef APP_COMMANDS_TRACK_LIVE_PATH_H
#define APP_COMMANDS_TRACK_LIVE_PATH_H

#include "app/output/output.h"
#include "video/frame.h"

/* Start from {.out}. Without an output it does nothing. */
typedef struct live_path {
    output *out;
    siftcu_odometry latest; /* that had a pose */
    int64_t frames, posed, with_depth;
    int shot_changes;
} live_path;

/* Gives false if the output has failed. */
bool live_path_add(live_path *path, const video_frame *frame, const siftcu_odometry *odometry);

void live_path_print_summary(const live_path *path);

#endif
