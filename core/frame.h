/* A frame: what extraction leaves on the device for later stages to read. */
#ifndef SIFTCU_CORE_FRAME_H
#define SIFTCU_CORE_FRAME_H

#include "core/sift/mask.h"
#include "siftcu.h"

enum { SIFTCU_DESCRIPTOR_WORDS = SIFTCU_DESCRIPTOR_BYTES / 4 }; /* as which a descriptor is copied */

/* Whatever the host tells the later stages anew for each image. It reaches the device with the image's address, at no
 * cost of its own, and extraction never looks inside. */
typedef struct siftcu_stage_arguments {
    uint64_t words[4];
} siftcu_stage_arguments;

/* Pointers are to device memory, and stay the same from image to image. */
typedef struct siftcu_frame {
    const void *levels; /* the pyramid, for the back end's siftcu_sampler_for() */
    const int *feature_count;
    const siftcu_keypoint *features; /* the best first */
    const uint8_t *descriptors;
    const siftcu_mask *mask;
    const siftcu_stage_arguments *arguments;
} siftcu_frame;

#endif
