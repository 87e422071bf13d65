#include "gpu/runtime.h"

siftcu_status siftcu_gpu_enter(const siftcu_gpu *gpu, siftcu_error *err)
{
    SIFTCU_TRY_CUDA(cudaSetDevice(gpu->device), "use the GPU");
    return SIFTCU_OK;
}

static cudaError_t allocate(siftcu_memory memory, size_t bytes, void **out)
{
    if (memory == SIFTCU_MEMORY_HOST)
        return cudaHostAlloc(out, bytes, cudaHostAllocPortable);
    return cudaMalloc(out, bytes);
}

siftcu_status siftcu_gpu_alloc(siftcu_memory memory, size_t bytes, void **out, siftcu_error *err)
{
    const cudaError_t result = allocate(memory, bytes, out);
    if (result == cudaSuccess)
        return SIFTCU_OK;
    *out = NULL;
    return SIFTCU_FAIL(err, siftcu_gpu_status(result), "cannot get %.1f MB of %s memory: %s", (double)bytes / 1e6,
                       memory == SIFTCU_MEMORY_HOST ? "pinned" : "GPU", cudaGetErrorString(result));
}

/* Here and in every teardown, a result is dropped because it could only repeat an error already reported. */
void siftcu_gpu_free(siftcu_memory memory, void *pointer)
{
    if (!pointer)
        return;
    if (memory == SIFTCU_MEMORY_HOST)
        (void)cudaFreeHost(pointer);
    else
        (void)cudaFree(pointer);
}

siftcu_status siftcu_gpu_clear(void *memory, size_t bytes, siftcu_error *err)
{
    SIFTCU_TRY_CUDA(cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread), "start clearing GPU memory");
    SIFTCU_TRY_CUDA(cudaStreamSynchronize(cudaStreamPerThread), "clear GPU memory");
    return SIFTCU_OK;
}

siftcu_status siftcu_gpu_copy(void *to, const void *from, size_t bytes, siftcu_error *err)
{
    SIFTCU_TRY_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread), "start a copy");
    SIFTCU_TRY_CUDA(cudaStreamSynchronize(cudaStreamPerThread), "copy memory");
    return SIFTCU_OK;
}

siftcu_status siftcu_gpu_check_pointer(const siftcu_gpu *gpu, const void *pointer, const char *what, siftcu_error *err)
{
    struct cudaPointerAttributes attributes;
    SIFTCU_TRY_CUDA(cudaPointerGetAttributes(&attributes, pointer), "look up a device pointer");
    if (attributes.type == cudaMemoryTypeUnregistered ||
        (attributes.type == cudaMemoryTypeDevice && attributes.device != gpu->device))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%s are not in the memory of GPU %d", what, gpu->device);
    return SIFTCU_OK;
}
