/* Gives each step a pose, from the frames so far. A step whose tracks were kept from before gets the pose that it had
 * then, so that going back does not disturb the odometer. It reports its own failures. */
#ifndef APP_PIPELINE_POSER_H
#define APP_PIPELINE_POSER_H

#include "app/pipeline/pipeline.h"
#include "render/frame.h"

/* Start from zeros, and always close it. */
typedef struct poser {
    siftcu_odometer *odometer;
    struct pose_log *log; /* NULL until a step is kept */
    int64_t last_index;   /* of the frame that the odometer had last, */
    bool had_last_step;   /* and whether that was the last step's */

    /* Each new tracker numbers its tracks from 0, so they are renumbered from past those before. */
    int64_t first_track, end_track;
    siftcu_track_point *points;
    int capacity;

    siftcu_tracked_frame tracked;
    siftcu_odometry recalled;
} poser;

/* The pipeline must describe its points, in host memory. *pose holds until the next call, while the step does. */
bool poser_add(poser *poses, const pipeline *pipe, const pipeline_step *step, render_pose *pose);

/* Call it when the pipeline starts a new tracker. */
void poser_expect_new_tracks(poser *poses);

/* Call it before the pipeline closes. */
void poser_close(const poser *poses);

#endif
