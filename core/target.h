/* The features of a target's picture, which the tracking stage matches with each frame's. */
#ifndef SIFTCU_CORE_TARGET_H
#define SIFTCU_CORE_TARGET_H

#include "siftcu.h"

/* The most that are matched, of the target and of a frame. A small target holds few of the frame's best. */
enum { SIFTCU_TARGET_FEATURES = 8192 };

/* In host memory. */
typedef struct siftcu_target {
    int width, height, count; /* all 0 for none */
    siftcu_keypoint *keypoints;
    uint8_t *descriptors;
} siftcu_target;

/* `frames` is how the frames are extracted. A failure leaves nothing to free. */
siftcu_status siftcu_target_init(siftcu_target *target, siftcu_context *context, const siftcu_extractor_params *frames,
                                 const siftcu_image *picture, siftcu_error *err);
void siftcu_target_uninit(siftcu_target *target);

#endif
