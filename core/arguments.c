#include "core/arguments.h"

#include <string.h>

siftcu_status siftcu_adopt(void *ours, const void *theirs, const char *type, siftcu_error *err)
{
    if (!theirs)
        return SIFTCU_OK;
    const size_t our_size = *(const size_t *)ours, their_size = *(const size_t *)theirs;
    if (their_size <= sizeof(size_t) || their_size > our_size)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT,
                           "%s has size %zu, not %zu: start it from the defaults of a header no newer than the library",
                           type, their_size, our_size);
    memcpy((char *)ours + sizeof(size_t), (const char *)theirs + sizeof(size_t), their_size - sizeof(size_t));
    return SIFTCU_OK;
}

siftcu_status siftcu_check_memory(siftcu_memory memory, siftcu_error *err)
{
    if (memory != SIFTCU_MEMORY_HOST && memory != SIFTCU_MEMORY_DEVICE)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a kind of memory", (int)memory);
    return SIFTCU_OK;
}

siftcu_status siftcu_check_ratio(float ratio, siftcu_error *err)
{
    if (!(ratio > 0.0f && ratio <= 1.0f))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "ratio must be above 0 and at most 1, not %g", ratio);
    return SIFTCU_OK;
}

siftcu_status siftcu_adopt_features(siftcu_features *features, const siftcu_features *given, siftcu_error *err)
{
    if (!given)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "features must not be NULL");
    *features = (siftcu_features)SIFTCU_FEATURES_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(features, given, "siftcu_features", err));
    if (features->count < 0)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a set cannot have %d features", features->count);
    if (features->count > SIFTCU_MAX_FEATURES)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "%d features is past the limit of %d", features->count,
                           SIFTCU_MAX_FEATURES);
    return siftcu_check_memory(features->memory, err);
}

siftcu_status siftcu_adopt_keypoints(siftcu_features *features, const siftcu_features *given, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_adopt_features(features, given, err));
    if (features->count && !features->keypoints)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the features have no keypoints");
    return SIFTCU_OK;
}

siftcu_status siftcu_adopt_descriptors(siftcu_features *features, const siftcu_features *given, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_adopt_features(features, given, err));
    if (features->count && !features->descriptors)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the features have no descriptors");
    return SIFTCU_OK;
}
