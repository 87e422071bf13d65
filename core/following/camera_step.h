/* What the tracking stage says of the camera, to the stages that go from every frame to the next, lost ones too. */
#ifndef SIFTCU_CORE_FOLLOWING_CAMERA_STEP_H
#define SIFTCU_CORE_FOLLOWING_CAMERA_STEP_H

#include "core/tracking/course.h"

/* Of the diagonal: how far the picture may move in a frame in which that cannot be measured. It is less
 * if a few tracks go on, as markers do before a blank wall, since a jolt would have lost them too. */
#define SIFTCU_UNMEASURED_STEP 0.05f
#define SIFTCU_SPARSE_STEP 0.005f

/* The share of a measured step by which it may be wrong for a still thing, in a flat scene and in one with parallax. */
#define SIFTCU_FLAT_STEP_ERROR 0.02f
#define SIFTCU_DEEP_STEP_ERROR 0.08f

/* None, if it is not known. */
SIFTCU_STEP siftcu_matrix siftcu_camera_step(const siftcu_tracking_state *camera)
{
    const siftcu_matrix unmoved = {{1, 0, 0, 0, 1, 0, 0, 0, 1}, 1};
    return camera->is_measured ? camera->motion : unmoved;
}

/* In pixels: how wrong it may be for something hidden, which it has moved by `step`. */
SIFTCU_STEP float siftcu_camera_slack(const siftcu_tracking_state *camera, const siftcu_patch_source *source,
                                      float step)
{
    if (!camera->is_next_reference) /* a later step will span this frame */
        return 0.0f;
    if (!camera->is_measured)
        return (camera->continued ? SIFTCU_SPARSE_STEP : SIFTCU_UNMEASURED_STEP) *
               hypotf((float)source->width, (float)source->height);
    return step * (camera->parallax.found ? SIFTCU_DEEP_STEP_ERROR : SIFTCU_FLAT_STEP_ERROR);
}

#endif
