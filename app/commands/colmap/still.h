/* A copy of a video frame and its mask in host memory, which outlives the frame. Failures are reported. */
#ifndef APP_COMMANDS_COLMAP_STILL_H
#define APP_COMMANDS_COLMAP_STILL_H

#include "app/pipeline/pipeline.h"

/* Start from {.context = context}. */
typedef struct still {
    siftcu_context *context;
    void *memory;
    size_t capacity;
    video_frame frame; /* its image is its first plane, with the mask below */
    siftcu_image mask;
} still;

bool still_take(still *copy, const pipeline_step *step);
void still_free(still *copy);

/* Comparable between frames that show much the same. */
double still_measure_sharpness(const still *copy);

#endif
