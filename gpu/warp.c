#include "gpu/warp.h"

#include <stdlib.h>

/* Stands in on the device for a plane in host memory. One stream takes the planes in turn, so they can share it. */
typedef struct staging {
    void *memory;
    size_t bytes;
} staging;

struct siftcu_warp_queue {
    const siftcu_gpu *gpu;
    cudaStream_t stream;
    cudaEvent_t done;
    staging from, to;
};

siftcu_status siftcu_gpu_warp_create(siftcu_warp_queue **out, siftcu_context *context, siftcu_error *err)
{
    siftcu_warp_queue *warps;
    SIFTCU_TRY(siftcu_calloc(&warps, 1, sizeof *warps, err));
    *out = warps;
    warps->gpu = context->state;
    SIFTCU_TRY(siftcu_gpu_enter(warps->gpu, err));
    SIFTCU_TRY_CUDA(cudaStreamCreateWithFlags(&warps->stream, cudaStreamNonBlocking), "create a stream");
    SIFTCU_TRY_CUDA(cudaEventCreateWithFlags(&warps->done, cudaEventDisableTiming), "create an event");
    return SIFTCU_OK;
}

void siftcu_gpu_warp_destroy(siftcu_warp_queue *warps)
{
    (void)siftcu_gpu_enter(warps->gpu, NULL);
    if (warps->done) {
        (void)cudaEventSynchronize(warps->done);
        (void)cudaEventDestroy(warps->done);
    }
    if (warps->stream)
        (void)cudaStreamDestroy(warps->stream);
    siftcu_gpu_free(SIFTCU_MEMORY_DEVICE, warps->from.memory);
    siftcu_gpu_free(SIFTCU_MEMORY_DEVICE, warps->to.memory);
    free(warps);
}

static siftcu_status prepare_side(const siftcu_gpu *gpu, staging *buffer, const siftcu_warp_plane *plane,
                                  const void *pixels, siftcu_memory memory, siftcu_error *err)
{
    if (memory == SIFTCU_MEMORY_DEVICE)
        return siftcu_gpu_check_pointer(gpu, pixels, "the pixels", err);
    const size_t bytes = siftcu_row_bytes(plane) * plane->height;
    if (bytes <= buffer->bytes)
        return SIFTCU_OK;
    siftcu_gpu_free(SIFTCU_MEMORY_DEVICE, buffer->memory);
    *buffer = (staging){0};
    SIFTCU_TRY(siftcu_gpu_alloc(SIFTCU_MEMORY_DEVICE, bytes, &buffer->memory, err));
    buffer->bytes = bytes;
    return SIFTCU_OK;
}

/* A copy row by row is slow unless the rows are aligned, so packed rows go as one. */
static cudaError_t copy_rows(void *to, size_t to_stride, const void *from, size_t from_stride,
                             const siftcu_warp_plane *plane, cudaStream_t stream)
{
    const size_t row = siftcu_row_bytes(plane);
    if (to_stride == row && from_stride == row)
        return cudaMemcpyAsync(to, from, row * plane->height, cudaMemcpyDefault, stream);
    return cudaMemcpy2DAsync(to, to_stride, from, from_stride, row, plane->height, cudaMemcpyDefault, stream);
}

static siftcu_status queue_plane(const siftcu_warp_queue *warps, const siftcu_warp_job *given, cudaStream_t stream,
                                 siftcu_error *err)
{
    const siftcu_warp_plane *plane = &given->plane;
    const size_t row = siftcu_row_bytes(plane);
    siftcu_warp_job job = *given;
    if (plane->from_memory == SIFTCU_MEMORY_HOST) {
        SIFTCU_TRY_CUDA(copy_rows(warps->from.memory, row, plane->from, plane->from_stride, plane, stream),
                        "upload a plane");
        job.plane.from = warps->from.memory;
        job.plane.from_stride = (ptrdiff_t)row;
    }
    if (plane->to_memory == SIFTCU_MEMORY_HOST) {
        job.plane.to = warps->to.memory;
        job.plane.to_stride = (ptrdiff_t)row;
    }
    siftcu_gpu_queue queue = {.gpu = warps->gpu, .stream = stream};
    siftcu_gpu_resample(&queue, &job);
    SIFTCU_TRY_CUDA(queue.error, "start a warp");
    if (plane->to_memory == SIFTCU_MEMORY_HOST)
        SIFTCU_TRY_CUDA(copy_rows(plane->to, plane->to_stride, warps->to.memory, row, plane, stream),
                        "download a plane");
    return SIFTCU_OK;
}

static siftcu_status queue_picture(const siftcu_warp_queue *warps, const siftcu_warp_job *jobs, int count,
                                   cudaStream_t stream, siftcu_error *err)
{
    for (int i = 0; i < count; i++)
        SIFTCU_TRY(queue_plane(warps, &jobs[i], stream, err));
    SIFTCU_TRY_CUDA(cudaEventRecord(warps->done, stream), "mark a warp's end");
    return SIFTCU_OK;
}

siftcu_status siftcu_gpu_warp_submit(siftcu_context *context, siftcu_warp_queue *warps, const siftcu_warp_job *jobs,
                                     int count, void *stream, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_gpu_enter(context->state, err));
    for (int i = 0; i < count; i++) {
        const siftcu_warp_plane *plane = &jobs[i].plane;
        SIFTCU_TRY(prepare_side(warps->gpu, &warps->from, plane, plane->from, plane->from_memory, err));
        SIFTCU_TRY(prepare_side(warps->gpu, &warps->to, plane, plane->to, plane->to_memory, err));
    }
    cudaStream_t chosen = stream ? stream : warps->stream;
    const siftcu_status status = queue_picture(warps, jobs, count, chosen, err);
    if (status != SIFTCU_OK)
        (void)cudaStreamSynchronize(chosen); /* the caller may now free what earlier planes still use */
    return status;
}

siftcu_status siftcu_gpu_warp_wait(siftcu_warp_queue *warps, siftcu_error *err)
{
    SIFTCU_TRY_CUDA(cudaEventSynchronize(warps->done), "finish a warp");
    return SIFTCU_OK;
}
