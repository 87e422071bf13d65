/* Follows the user's choices through a job's frames: starts each in its frame, and completes each tracked frame with
 * what the backward pass saw. A failure is the job's, but after a signal a call may give false with none. */
#ifndef APP_PIPELINE_FOLLOWER_H
#define APP_PIPELINE_FOLLOWER_H

#include "app/pipeline/choices.h"
#include "app/pipeline/frame_log.h"
#include "app/pipeline/job.h"
#include "app/pipeline/sightings.h"

/* Start from {.work = work}, and load `set`. */
typedef struct follower {
    job *work;
    choices set;
    frame_log backward; /* what that pass saw */
    frame_buffer buffer;
    bool noted_drop;

    siftcu_tracked_frame completed; /* the last frame, with these lists */
    sightings lists;
} follower;

void follower_close(follower *follow);

/* Given the job's first frame, checks all that can be checked yet, and runs the backward pass if there is to be one. */
bool follower_begin(follower *follow, siftcu_tracker *tracker, const siftcu_extractor_params *extraction,
                    const video_frame *first);

/* Call it before the frame is submitted. It starts what is chosen from the index `due` up to this frame, so that a live
 * source's next frame stands in for one that it dropped. */
bool follower_start(follower *follow, siftcu_tracker *tracker, const video_frame *frame, int64_t due);

/* The frame with every chosen point and surface listed, as HIDDEN where nothing is known. It holds as long as `tracked`
 * does, and until the next call. NULL on a failure. */
const siftcu_tracked_frame *follower_complete(follower *follow, int64_t index, const siftcu_tracked_frame *tracked);

#endif
