/* Gives each step the warp that steadies it. It reports its own failures.
 *
 * In a file, a scout with a decoder and a tracker of its own runs ahead of the steps, so the warps are those of siftcu
 * stabilise. Any other input cannot be read twice, so there each warp comes from the steps so far. */
#ifndef APP_PIPELINE_STEADY_PREVIEW_H
#define APP_PIPELINE_STEADY_PREVIEW_H

#include "app/pipeline/masks.h"
#include "app/pipeline/pipeline.h"

/* Start from zeros, and always close it. It must stay where it is. */
typedef struct steady_preview {
    job work;
    siftcu_stabiliser *stabiliser;
    struct logged_warp *log; /* the latest frames, by the stabiliser's count */
    int64_t added, ready;

    video_source *source; /* the scout's, or NULL */
    siftcu_tracker *tracker;
    masks masks;
    bool ended;

    siftcu_track_point *points; /* a step's, in host memory */
    int capacity;
} steady_preview;

/* *mesh holds until the next call. It is NULL if a signal cut the work short, or the scout has no such frame. */
bool steady_preview_find(steady_preview *preview, const pipeline *pipe, const pipeline_step *step,
                         const siftcu_mesh **mesh);

/* Call it before the pipeline closes. */
void steady_preview_close(steady_preview *preview);

#endif
