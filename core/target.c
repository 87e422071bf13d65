#include "core/target.h"

#include "core/geometry/fitting.h"
#include "core/heap.h"

#include <stdlib.h>

static siftcu_status extract_features(siftcu_target *target, siftcu_extractor *extractor, const siftcu_image *picture,
                                      siftcu_error *err)
{
    const int needed = SIFTCU_MIN_REDUNDANCY * SIFTCU_HOMOGRAPHY_SAMPLE;
    const siftcu_features *features;
    SIFTCU_TRY(siftcu_extract(extractor, picture, &features, err));
    if (features->count < needed)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the target has too little detail: %d features, and it needs %d",
                           features->count, needed);
    *target = (siftcu_target){picture->width, picture->height, features->count, NULL, NULL};
    SIFTCU_TRY(siftcu_calloc(&target->keypoints, target->count, sizeof *target->keypoints, err));
    SIFTCU_TRY(siftcu_calloc(&target->descriptors, target->count, SIFTCU_DESCRIPTOR_BYTES, err));
    memcpy(target->keypoints, features->keypoints, target->count * sizeof *target->keypoints);
    memcpy(target->descriptors, features->descriptors, (size_t)target->count * SIFTCU_DESCRIPTOR_BYTES);
    return SIFTCU_OK;
}

siftcu_status siftcu_target_init(siftcu_target *target, siftcu_context *context, const siftcu_extractor_params *frames,
                                 const siftcu_image *picture, siftcu_error *err)
{
    *target = (siftcu_target){0};
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.max_features = SIFTCU_TARGET_FEATURES;
    params.descriptor = frames->descriptor;
    params.contrast = frames->contrast;
    params.edge = frames->edge;
    siftcu_extractor *extractor;
    SIFTCU_TRY(siftcu_extractor_create(&extractor, context, &params, err));
    const siftcu_status status = extract_features(target, extractor, picture, err);
    siftcu_extractor_destroy(extractor);
    if (status != SIFTCU_OK)
        siftcu_target_uninit(target);
    return status;
}

void siftcu_target_uninit(siftcu_target *target)
{
    free(target->keypoints);
    free(target->descriptors);
    *target = (siftcu_target){0};
}
