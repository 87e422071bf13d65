/* Learning what a target looks like. */
#ifndef SIFTCU_CORE_TARGET_H
#define SIFTCU_CORE_TARGET_H

#include "siftcu.h"

enum { SIFTCU_TARGET_FEATURES = 8192 };

/* In host memory. */
typedef struct siftcu_target {
    int width, height, count; /* all 0 for none */
    siftcu_keypoint *keypoints;
    uint8_t *descriptors;
} siftcu_target;

/* `frames` is how the frames are extracted. Uninit follows even if this fails. */
siftcu_status siftcu_target_init(siftcu_target *target, siftcu_context *context, const siftcu_extractor_params *frames,
                                 const siftcu_image *picture, siftcu_error *err);
void siftcu_target_uninit(siftcu_target *target);

#endif
