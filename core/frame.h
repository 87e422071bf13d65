/* A frame: what extraction leaves on the device for later stages to read. */
#ifndef SIFTCU_CORE_FRAME_H
#define SIFTCU_CORE_FRAME_H

#include "core/sift/mask.h"
#include "siftcu.h"

/* Pointers are to device memory. */
typedef struct siftcu_frame {
    const void *levels; /* the pyramid, for the back end's siftcu_sampler_for() */
    const int *feature_count;
    const siftcu_keypoint *features; /* the best first */
    const uint8_t *descriptors;
    const siftcu_mask *mask;
} siftcu_frame;

#endif
