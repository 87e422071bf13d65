#ifndef VIDEO_CUDA_ERROR_H
#define VIDEO_CUDA_ERROR_H

#include "video/error.h"

#include <cuda_runtime_api.h>

static inline bool video_check_cuda(cudaError_t result, const char *action, siftcu_error *err)
{
    if (result != cudaSuccess)
        return VIDEO_FAIL(err, "cannot %s: %s", action, cudaGetErrorString(result));
    return true;
}

#endif
