/* What the CUDA back end's host code shares: errors and memory. */
#ifndef SIFTCU_GPU_RUNTIME_H
#define SIFTCU_GPU_RUNTIME_H

#include "core/backend.h"

#include <cuda_runtime_api.h>

static inline siftcu_status siftcu_gpu_status(cudaError_t failure)
{
    return failure == cudaErrorMemoryAllocation ? SIFTCU_ERROR_MEMORY : SIFTCU_ERROR_DEVICE;
}

/* Returns from the calling function, which has an `err`, if a CUDA call fails. */
#define SIFTCU_TRY_CUDA(call, purpose)                                                                                 \
    do {                                                                                                               \
        const cudaError_t result = (call);                                                                             \
        if (result != cudaSuccess)                                                                                     \
            return SIFTCU_FAIL(err, siftcu_gpu_status(result), "cannot %s: %s", purpose, cudaGetErrorString(result));  \
    } while (0)

typedef struct siftcu_gpu {
    int device;
    int multiprocessors;
    bool overlaps_launches; /* a kernel can be set up while the one before it ends */
} siftcu_gpu;

siftcu_status siftcu_gpu_enter(const siftcu_gpu *gpu, siftcu_error *err);
siftcu_status siftcu_gpu_alloc(siftcu_memory memory, size_t bytes, void **out, siftcu_error *err);
void siftcu_gpu_free(siftcu_memory memory, void *pointer);

/* These are complete on return, and wait for no other stream. A copy goes in any direction. */
siftcu_status siftcu_gpu_clear(void *memory, size_t bytes, siftcu_error *err);
siftcu_status siftcu_gpu_copy(void *to, const void *from, size_t bytes, siftcu_error *err);

/* A kernel that follows a stray pointer would break the whole process's CUDA context. */
siftcu_status siftcu_gpu_check_pointer(const siftcu_gpu *gpu, const void *pointer, const char *what, siftcu_error *err);

#endif
