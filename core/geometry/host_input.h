/* What the geometry that runs on the host takes from its callers. */
#ifndef SIFTCU_CORE_GEOMETRY_HOST_INPUT_H
#define SIFTCU_CORE_GEOMETRY_HOST_INPUT_H

#include "core/arguments.h"
#include "core/maths.h"

static inline siftcu_status siftcu_check_picture_size(siftcu_size size, siftcu_error *err)
{
    if (size.width < 1 || size.height < 1)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a picture cannot be %dx%d", size.width, size.height);
    return SIFTCU_OK;
}

static inline siftcu_status siftcu_check_tracked_on_host(const siftcu_tracked_frame *frame, siftcu_error *err)
{
    SIFTCU_REQUIRE(frame, err);
    if (frame->count < 0 || (frame->count && !frame->points) || frame->memory != SIFTCU_MEMORY_HOST)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "there are not %d points in host memory", frame->count);
    return SIFTCU_OK;
}

static inline siftcu_status siftcu_check_fitted_on_host(const siftcu_fitted *fitted, siftcu_error *err)
{
    SIFTCU_REQUIRE(fitted, err);
    if (fitted->memory != SIFTCU_MEMORY_HOST)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the fitter's results must be in host memory");
    return SIFTCU_OK;
}

/* Takes up to `most` inliers from all along the list, and gives how many. */
static inline int siftcu_sample_inliers(siftcu_pair *sample, int most, const siftcu_fitted *fitted,
                                        const siftcu_pair *pairs)
{
    const int wanted = siftcu_min(fitted->fit.inliers, most);
    int count = 0, next = 0;
    for (int i = 0, inlier = 0; i < fitted->fit.pairs && count < wanted; i++) {
        if (!fitted->inliers[i] || inlier++ != next)
            continue;
        sample[count++] = pairs[i];
        next = (int)((int64_t)count * fitted->fit.inliers / wanted);
    }
    return count;
}

#endif
