/* Opening a GPU, with the reason in plain words if that fails, and the CUDA back end's table. */
#include "gpu/search.h"
#include "gpu/slot.h"
#include "gpu/stages.h"
#include "gpu/steps.h"
#include "gpu/warp.h"

#include <stdio.h>
#include <stdlib.h>

/* A driver runs every toolkit of its major version, but a graph's edges carry data only from 12.3. */
#define OLDEST_DRIVER (CUDART_VERSION < 13000 ? 12030 : CUDART_VERSION / 1000 * 1000)

static siftcu_status check_driver(siftcu_error *err)
{
    int driver;
    SIFTCU_TRY_CUDA(cudaDriverGetVersion(&driver), "read the driver's version");
    if (!driver)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_NO_DEVICE, "no NVIDIA driver is installed");
    if (driver < OLDEST_DRIVER)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_NO_DEVICE,
                           "the NVIDIA driver supports CUDA %d.%d, and this build needs %d.%d", driver / 1000,
                           driver % 1000 / 10, OLDEST_DRIVER / 1000, OLDEST_DRIVER % 1000 / 10);
    return SIFTCU_OK;
}

siftcu_status siftcu_count_cuda_devices(int *count, siftcu_error *err)
{
    SIFTCU_REQUIRE(count, err);
    *count = 0;
    int found;
    const cudaError_t result = cudaGetDeviceCount(&found);
    /* No driver and an old one give the same error. */
    if (result == cudaSuccess || result == cudaErrorInsufficientDriver)
        SIFTCU_TRY(check_driver(err));
    if (result != cudaSuccess)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_NO_DEVICE, "%s", cudaGetErrorString(result));
    *count = found;
    return SIFTCU_OK;
}

static siftcu_status describe_device(siftcu_context_info *info, siftcu_gpu *gpu, siftcu_error *err)
{
    struct cudaDeviceProp properties;
    SIFTCU_TRY_CUDA(cudaGetDeviceProperties(&properties, gpu->device), "read the GPU's properties");
    gpu->multiprocessors = properties.multiProcessorCount;
    *info = (siftcu_context_info){
        .backend = SIFTCU_BACKEND_CUDA,
        .device = gpu->device,
        .compute_capability = 10 * properties.major + properties.minor,
        .memory_bytes = properties.totalGlobalMem,
    };
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    return SIFTCU_OK;
}

static siftcu_status open_gpu(siftcu_context *context, const siftcu_context_params *params, siftcu_error *err)
{
    int count;
    SIFTCU_TRY(siftcu_count_cuda_devices(&count, err));
    if (params->device >= count)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_NO_DEVICE, "there is no GPU %d: the last is %d", params->device,
                           count - 1);
    SIFTCU_TRY(siftcu_calloc(&context->state, 1, sizeof(siftcu_gpu), err));
    siftcu_gpu *gpu = context->state;
    gpu->device = params->device;
    SIFTCU_TRY(describe_device(&context->info, gpu, err));
    SIFTCU_TRY(siftcu_gpu_enter(gpu, err));

    const cudaError_t result = siftcu_gpu_probe(&gpu->overlaps_launches);
    if (result == cudaErrorMemoryAllocation)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_MEMORY, "cannot load the kernels: %s", cudaGetErrorString(result));
    if (result != cudaSuccess)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_NO_DEVICE,
                           "this build cannot run on the %.100s (compute capability %d.%d): %s", context->info.name,
                           context->info.compute_capability / 10, context->info.compute_capability % 10,
                           cudaGetErrorString(result));
    return SIFTCU_OK;
}

static void close_gpu(siftcu_context *context)
{
    free(context->state);
}

static siftcu_status allocate(siftcu_context *context, siftcu_memory memory, size_t bytes, void **out,
                              siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    return siftcu_gpu_alloc(memory, bytes, out, err);
}

static void release(siftcu_context *context, siftcu_memory memory, void *pointer)
{
    (void)siftcu_gpu_enter(context->state, NULL);
    siftcu_gpu_free(memory, pointer);
}

static siftcu_status pin(siftcu_context *context, void *memory, size_t bytes, void **on_device, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    SIFTCU_TRY_CUDA(cudaHostRegister(memory, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped), "pin memory");
    const cudaError_t mapped = cudaHostGetDevicePointer(on_device, memory, 0);
    if (mapped != cudaSuccess)
        (void)cudaHostUnregister(memory);
    SIFTCU_TRY_CUDA(mapped, "map pinned memory");
    return SIFTCU_OK;
}

static void unpin(siftcu_context *context, void *memory)
{
    (void)siftcu_gpu_enter(context->state, NULL);
    (void)cudaHostUnregister(memory);
}

static siftcu_status copy(siftcu_context *context, void *to, const void *from, size_t bytes, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    return siftcu_gpu_copy(to, from, bytes, err);
}

static siftcu_status copy_rows(siftcu_context *context, void *to, const void *from, size_t stride, size_t bytes,
                               size_t rows, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    SIFTCU_TRY_CUDA(cudaMemcpy2DAsync(to, bytes, from, stride, bytes, rows, cudaMemcpyDefault, cudaStreamPerThread),
                    "start a copy");
    SIFTCU_TRY_CUDA(cudaStreamSynchronize(cudaStreamPerThread), "copy rows");
    return SIFTCU_OK;
}

static siftcu_status wait_for_stream(siftcu_context *context, void *stream, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    SIFTCU_TRY_CUDA(cudaStreamSynchronize(stream), "wait for a stream");
    return SIFTCU_OK;
}

static siftcu_status wait_for_device(siftcu_context *context, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    SIFTCU_TRY_CUDA(cudaDeviceSynchronize(), "wait for the GPU");
    return SIFTCU_OK;
}

static siftcu_status clear(siftcu_context *context, void *memory, size_t bytes, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    return siftcu_gpu_clear(memory, bytes, err);
}

static siftcu_status create_event(siftcu_event **out, siftcu_context *context, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    cudaEvent_t event;
    SIFTCU_TRY_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    *out = event;
    return SIFTCU_OK;
}

static void destroy_event(siftcu_event *event)
{
    (void)cudaEventDestroy(event);
}

static siftcu_status fit(siftcu_context *context, const siftcu_fit_job *job, siftcu_error *err)
{
    siftcu_gpu_queue queue = {.gpu = context->state, .stream = cudaStreamPerThread};
    SIFTCU_TRY(siftcu_gpu_enter(queue.gpu, err));
    const siftcu_matched_features *matched = &job->matched;
    if (matched->query_count) {
        SIFTCU_TRY(siftcu_gpu_check_pointer(queue.gpu, matched->matches, "the matches", err));
        SIFTCU_TRY(siftcu_gpu_check_pointer(queue.gpu, matched->queries, "the keypoints", err));
    }
    if (matched->candidate_count)
        SIFTCU_TRY(siftcu_gpu_check_pointer(queue.gpu, matched->candidates, "the keypoints", err));
    siftcu_gpu_queue_fit(&queue, job);
    SIFTCU_TRY_CUDA(queue.error, "start fitting");
    SIFTCU_TRY_CUDA(cudaStreamSynchronize(queue.stream), "fit a model");
    return SIFTCU_OK;
}

const siftcu_backend_ops siftcu_cuda_backend = {
    .open = open_gpu,
    .close = close_gpu,
    .alloc = allocate,
    .free = release,
    .clear = clear,
    .copy = copy,
    .copy_rows = copy_rows,
    .pin = pin,
    .unpin = unpin,
    .wait_for_stream = wait_for_stream,
    .wait_for_device = wait_for_device,
    .slot_create = siftcu_gpu_slot_create,
    .slot_connect = siftcu_gpu_slot_connect,
    .slot_destroy = siftcu_gpu_slot_destroy,
    .slot_submit = siftcu_gpu_slot_submit,
    .slot_wait = siftcu_gpu_slot_wait,
    .slot_read_level = siftcu_gpu_slot_read_level,
    .event_create = create_event,
    .event_destroy = destroy_event,
    .fit = fit,
    .search_create = siftcu_gpu_search_create,
    .search_destroy = siftcu_gpu_search_destroy,
    .search_device_bytes = siftcu_gpu_search_bytes,
    .search_run = siftcu_gpu_search_run,
    .warp_create = siftcu_gpu_warp_create,
    .warp_destroy = siftcu_gpu_warp_destroy,
    .warp_submit = siftcu_gpu_warp_submit,
    .warp_wait = siftcu_gpu_warp_wait,
};
