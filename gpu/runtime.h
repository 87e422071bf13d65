/* What the CUDA back end's host code shares: errors, queues and memory. */
#ifndef SIFTCU_GPU_RUNTIME_H
#define SIFTCU_GPU_RUNTIME_H

#include "core/backend.h"

#include <cuda_runtime_api.h>

/* Returns from the calling function, which has an `err`, if a CUDA call fails. */
#define SIFTCU_TRY_CUDA(call, purpose)                                                                                 \
    do {                                                                                                               \
        const cudaError_t result = (call);                                                                             \
        if (result != cudaSuccess)                                                                                     \
            return SIFTCU_FAIL(err, result == cudaErrorMemoryAllocation ? SIFTCU_ERROR_MEMORY : SIFTCU_ERROR_DEVICE,   \
                               "cannot %s: %s", purpose, cudaGetErrorString(result));                                  \
    } while (0)

typedef struct siftcu_gpu {
    int device;
    int multiprocessors;
    bool overlaps_launches; /* a kernel can be set up while the one before it ends */
} siftcu_gpu;

/* A stream being filled. After a failure it takes nothing more, so that one check covers a whole sequence. */
typedef struct siftcu_gpu_queue {
    const siftcu_gpu *gpu;
    cudaStream_t stream;
    bool after_kernel;
    cudaError_t error;
    cudaGraphNode_t *nodes; /* during a capture, where the next `nodes_wanted` kernels are noted */
    int nodes_wanted;
} siftcu_gpu_queue;

/* A pair of arenas, for an object with buffers on both sides. The device's starts as zeros, since wide loads
 * reach into padding. Kernels can write to the pinned one directly. */
typedef struct siftcu_gpu_storage {
    siftcu_arena device, pinned;
} siftcu_gpu_storage;

siftcu_status siftcu_gpu_enter(const siftcu_gpu *gpu, siftcu_error *err);
siftcu_status siftcu_gpu_alloc(siftcu_memory memory, size_t bytes, void **out, siftcu_error *err);
void siftcu_gpu_free(siftcu_memory memory, void *pointer);

/* These are complete on return, and wait for no other stream. A copy goes in any direction. */
siftcu_status siftcu_gpu_clear(void *memory, size_t bytes, siftcu_error *err);
siftcu_status siftcu_gpu_copy(void *to, const void *from, size_t bytes, siftcu_error *err);

/* A kernel that follows a stray pointer would break the whole process's CUDA context. */
siftcu_status siftcu_gpu_check_pointer(const siftcu_gpu *gpu, const void *pointer, const char *what, siftcu_error *err);

siftcu_arena *siftcu_gpu_arena_for(siftcu_gpu_storage *storage, siftcu_memory memory);
siftcu_status siftcu_gpu_storage_allocate(siftcu_gpu_storage *storage, siftcu_error *err);
void siftcu_gpu_storage_free(siftcu_gpu_storage *storage);

void siftcu_gpu_queue_note_kernel(siftcu_gpu_queue *queue);

/* Events that work from inside a captured graph. */
void siftcu_gpu_queue_record(siftcu_gpu_queue *queue, cudaEvent_t event);
void siftcu_gpu_queue_wait(siftcu_gpu_queue *queue, cudaEvent_t event);

#endif
