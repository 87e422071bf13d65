/* The host's side of the tracking stage, which reads a frame and gives its tracked points. */
#ifndef SIFTCU_CORE_TRACKING_STAGE_H
#define SIFTCU_CORE_TRACKING_STAGE_H

#include "core/backend.h"
#include "core/tracking/tracking.h"

/* What lasts from frame to frame, for pictures of one size. Only queueing may be done with frames in flight. */
typedef struct siftcu_tracking_stage {
    siftcu_context *context;
    bool describes_points;
    siftcu_arena arena;
    siftcu_tracking tracking;
    siftcu_search *search;
    siftcu_event *reference_kept, *tracks_updated;
} siftcu_tracking_stage;

/* What the stage makes of one frame in flight. Stages after it can read all of this on the device. */
typedef struct siftcu_tracking_output {
    siftcu_arena arena;
    int *point_count;
    siftcu_track_point *points;
    float *point_errors;
    siftcu_keypoint *point_keypoints;
    siftcu_tracking_state *final_state;
    siftcu_tracked_frame *report; /* in pinned memory, and without its pointers */
} siftcu_tracking_output;

/* How a tracker's frames are extracted, given what its caller asked of the points. */
siftcu_extractor_params siftcu_tracking_extraction(siftcu_extractor_params points);
void siftcu_tracking_plan_frames(siftcu_plan *plan, const siftcu_extractor_params *extraction,
                                 const siftcu_image *image);

/* `plan` is for the frames, and `budget` is the most points in each, or 0 for all. On failure *out is NULL. */
siftcu_status siftcu_tracking_create(siftcu_tracking_stage **out, siftcu_context *context, const siftcu_plan *plan,
                                     const siftcu_tracker_params *params, int budget, siftcu_error *err);
void siftcu_tracking_destroy(siftcu_tracking_stage *stage);
size_t siftcu_tracking_device_bytes(const siftcu_tracking_stage *stage);

/* Ends every track. It must also come before the first frame. */
siftcu_status siftcu_tracking_restart(siftcu_tracking_stage *stage, int64_t next_id, siftcu_error *err);

/* Uninit follows even if init fails. */
siftcu_status siftcu_tracking_output_init(siftcu_tracking_output *output, const siftcu_tracking_stage *stage,
                                          siftcu_error *err);
void siftcu_tracking_output_uninit(siftcu_tracking_output *output, siftcu_context *context);

/* Matches the frame's features with the registration's. */
void siftcu_queue_registration(siftcu_stage_queue *queue, siftcu_search *search, const siftcu_frame *frame,
                               const siftcu_registration *registration);

/* `destination`, which is in device memory, tells where the caller's copy of the points goes. Gives the job as later
 * stages may read it. */
siftcu_tracking_job siftcu_tracking_queue(siftcu_stage_queue *queue, const siftcu_tracking_stage *stage,
                                          const siftcu_frame *frame, const siftcu_tracking_output *output,
                                          const siftcu_destination *destination);

#endif
