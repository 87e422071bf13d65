/* Joins a context, a source and a tracker, with several frames in flight. It reports its own failures. */
#ifndef APP_PIPELINE_PIPELINE_H
#define APP_PIPELINE_PIPELINE_H

#include "app/pipeline/job.h"

typedef struct pipeline_params {
    bool display;          /* fills each frame's planes */
    bool native, extras;   /* as for a source */
    bool watched;          /* in a window, which seeks */
    siftcu_memory results; /* where the tracked points are left */
    bool describe_points;  /* gives each point a descriptor */
    bool time_stages;      /* fills each tracked frame's stage_ms */
    /* Keeps a seekable input's tracks, in host memory, and gives them again when their frames come again. The caller
     * follows --points and --region, since those can then come in any order. */
    bool reviewed;
} pipeline_params;

typedef struct pipeline_step {
    const video_frame *frame;
    const siftcu_tracked_frame *tracked; /* it lists every chosen point and surface, also before its own frame */
    /* NULL without --mask. GREY8 in the back end's device memory, the frame's size: 0 where ignored, otherwise 255.
     * It is complete, and needs no stream. */
    const siftcu_image *mask;
    siftcu_extractor *extractor; /* for reading the frame's levels; NULL if the tracks were kept from before */
    bool recalled;               /* its tracks were kept from before */
    bool jumped;                 /* its tracks do not go on from the last step's */
} pipeline_step;

typedef struct pipeline pipeline;

/* Opens opts->inputs[0], heeding the options on reading it, --mask, --points, --region and --target. It runs the
 * backward pass, if one is needed. Gives NULL on failure. */
pipeline *pipeline_open(const options *opts, const pipeline_params *params);

/* The pipeline owns it: destroy whatever you make from it before closing. */
siftcu_context *pipeline_context(const pipeline *pipe);

/* Waits for the next frame and its points. Gives false at the end of the input, on a failure and after a signal.
 * A step holds until the next call, whatever that returns. */
bool pipeline_next(pipeline *pipe, pipeline_step *step);

/* Takes the last step's frame over, until video_release_whole() or the close. The step's own pointer to it no longer
 * holds. */
const video_frame *pipeline_keep_frame(pipeline *pipe);

/* Whether pipeline_next() would find a frame, or the end, within so many seconds. A window asks this of a live source
 * between its events. The last step still holds. */
bool pipeline_poll(pipeline *pipe, double seconds);

/* The calls from here to pipeline_set_extraction() are for a reviewed pipeline, and give false on a failure. */

/* Ends the last step. The next is the position's frame, also after the end of the input; past the last frame, the
 * input ends. The input must be seekable. Every track ends, unless that frame was kept or is the one that the tracker
 * awaits. */
bool pipeline_seek(pipeline *pipe, video_position position);

/* The tracks that were kept of another frame, or NULL unless they are those that the last step's belong with. They hold
 * until the next call. */
bool pipeline_recall(pipeline *pipe, int64_t index, const siftcu_tracked_frame **tracked);

/* Gives the last step an extractor, if it has none. */
bool pipeline_extract(pipeline *pipe, pipeline_step *step);

/* Starts a new tracker, which ends the last step and forgets every track, but keeps the targets. The next step is the
 * last one's frame again. */
bool pipeline_set_extraction(pipeline *pipe, const siftcu_extractor_params *extraction);

/* Has the next new tracker describe its points, and leave them in host memory. */
void pipeline_describe_points(pipeline *pipe);

/* Whether steps may be recalled. */
bool pipeline_keeps_tracks(const pipeline *pipe);

const siftcu_extractor_params *pipeline_extraction(const pipeline *pipe);

/* To copy, for other work on the same input and context. */
const job *pipeline_job(const pipeline *pipe);

const video_info *pipeline_describe_input(const pipeline *pipe);

/* For its settings and counts. Only the pipeline may read it, or seek. */
video_source *pipeline_source(const pipeline *pipe);

/* Notes the frames, the speed and the mean counts so far, unless the pipeline failed. Gives whether it did so. */
bool pipeline_print_summary(const pipeline *pipe);

/* Returns the exit status of the run: done, failed, damaged (which it reports) or a signal's. NULL is a failure. */
int pipeline_close(pipeline *pipe);

#endif
