/* --path: a pose for each frame, from the frames so far. */
#ifndef APP_COMMANDS_TRACK_LIVE_PATH_H
#define APP_COMMANDS_TRACK_LIVE_PATH_H

#include "app/output/output.h"
#include "app/pipeline/pipeline.h"

/* Start from {.out, .context}, and always close it. Without an output it does nothing. */
typedef struct live_path {
    output *out;
    siftcu_context *context;
    siftcu_odometer *odometer;
    siftcu_odometry latest; /* that had a pose */
    int64_t frames, posed, with_depth;
    int shot_changes;
    bool failed; /* which has been reported; a failed write is kept by the output instead */
} live_path;

/* Gives false on either kind of failure. */
bool live_path_add(live_path *path, const pipeline_step *step);

void live_path_print_summary(const live_path *path);
void live_path_close(live_path *path);

#endif
