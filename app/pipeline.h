/* Joins a context, a source and a tracker, with several frames in flight. It reports its own failures. */
#ifndef APP_PIPELINE_H
#define APP_PIPELINE_H

#include "app/options.h"
#include "video/frame.h"

typedef struct pipeline_params {
    bool display;          /* fills each frame's planes */
    siftcu_memory results; /* where the tracked points are left */
    bool time_stages;      /* fills each tracked frame's stage_ms */
} pipeline_params;

typedef struct pipeline_step {
    const video_frame *frame;
    const siftcu_tracked_frame *tracked;
} pipeline_step;

typedef struct pipeline pipeline;

/* Opens opts->inputs[0], heeding --loop and --frames. Gives NULL on failure. */
pipeline *pipeline_open(const options *opts, const pipeline_params *params);

/* The pipeline owns it: destroy whatever you make from it before closing. */
siftcu_context *pipeline_context(const pipeline *pipe);

/* Waits for the next frame and its points. Gives false at the end of the input, on a failure and after a signal.
 * A step holds until the next call, whatever that returns. */
bool pipeline_next(pipeline *pipe, pipeline_step *step);

/* Notes the frames, the speed and the mean counts so far, unless the pipeline failed. */
void pipeline_print_summary(const pipeline *pipe);

/* Returns the exit status of the run: done, failed, damaged (which it reports) or a signal's. NULL is a failure. */
int pipeline_close(pipeline *pipe);

#endif
