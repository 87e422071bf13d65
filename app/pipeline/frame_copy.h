/* A copy of a video frame and its mask in host memory, which outlives the frame. Failures are reported. */
#ifndef APP_PIPELINE_FRAME_COPY_H
#define APP_PIPELINE_FRAME_COPY_H

#include "app/pipeline/pipeline.h"
#include "video/block.h"

/* Start from {.context = context}. */
typedef struct frame_copy {
    siftcu_context *context;
    video_block block;
    video_frame frame; /* its image is its first plane, with the mask below */
    siftcu_image mask;
} frame_copy;

bool frame_copy_take(frame_copy *copy, const pipeline_step *step);
void frame_copy_free(frame_copy *copy);

/* Comparable between frames that show much the same. */
double frame_copy_measure_sharpness(const frame_copy *copy);

#endif
