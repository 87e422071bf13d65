#include "video/buffer.h"

#include "video/error.h"

#if HAVE_CUDA
#include <cuda_runtime_api.h>

static bool check(cudaError_t result, const char *action, siftcu_error *err)
{
    return result == cudaSuccess || VIDEO_FAIL(err, "cannot %s: %s", action, cudaGetErrorString(result));
}

/* The last upload may still be reading the host block, and the window the device's. */
static bool ready_stream(video_buffer *buffer, siftcu_error *err)
{
    if (buffer->stream)
        return check(cudaStreamSynchronize(buffer->stream), "finish a frame's work", err);
    cudaStream_t stream = NULL;
    if (!check(cudaSetDevice(siftcu_context_describe(buffer->context)->device), "select the GPU", err) ||
        !check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a frame's stream", err))
        return false;
    buffer->stream = stream;
    return true;
}

static bool start_upload(const video_buffer *buffer, siftcu_error *err)
{
    return check(cudaMemcpyAsync(buffer->device, buffer->host, buffer->used, cudaMemcpyHostToDevice, buffer->stream),
                 "upload a frame", err);
}

/* Teardown carries on after a failure, which whoever used the frame has met already. */
static void destroy_stream(void *stream)
{
    (void)cudaStreamSynchronize(stream);
    (void)cudaStreamDestroy(stream);
}
#else
/* Without CUDA no buffer uploads. */
#define ready_stream(buffer, err) false
#define start_upload(buffer, err) ((void)(err), false)
#define destroy_stream(stream) (void)(stream)
#endif

static void free_blocks(video_buffer *buffer)
{
    if (buffer->host)
        siftcu_free(buffer->context, SIFTCU_MEMORY_HOST, buffer->host);
    if (buffer->device)
        siftcu_free(buffer->context, SIFTCU_MEMORY_DEVICE, buffer->device);
    buffer->host = buffer->device = NULL;
    buffer->capacity = 0;
}

static bool allocate_block(siftcu_context *context, siftcu_memory memory, size_t bytes, uint8_t **out,
                           siftcu_error *err)
{
    void *block = NULL;
    const siftcu_status status = siftcu_alloc(context, memory, bytes, &block, err);
    *out = block;
    return status == SIFTCU_OK;
}

bool video_buffer_reserve(video_buffer *buffer, size_t bytes, siftcu_error *err)
{
    if (buffer->uploads && !ready_stream(buffer, err))
        return false;
    buffer->used = bytes;
    if (bytes <= buffer->capacity)
        return true;
    free_blocks(buffer);
    if (!allocate_block(buffer->context, SIFTCU_MEMORY_HOST, bytes, &buffer->host, err) ||
        (buffer->uploads && !allocate_block(buffer->context, SIFTCU_MEMORY_DEVICE, bytes, &buffer->device, err)))
        return false;
    buffer->capacity = bytes;
    return true;
}

static uint8_t *on_device(const video_buffer *buffer, const uint8_t *host)
{
    return host ? buffer->device + (host - buffer->host) : NULL;
}

bool video_buffer_publish(video_buffer *buffer, siftcu_error *err)
{
    if (!buffer->uploads)
        return true;
    video_frame *frame = &buffer->frame;
    frame->memory = frame->image.memory = SIFTCU_MEMORY_DEVICE;
    frame->stream = frame->image.stream = buffer->stream;
    frame->image.pixels = on_device(buffer, frame->image.pixels);
    for (int i = 0; i < 3; i++)
        frame->planes[i].pixels = on_device(buffer, frame->planes[i].pixels);
    return start_upload(buffer, err);
}

void video_buffer_free(video_buffer *buffer)
{
    if (buffer->stream)
        destroy_stream(buffer->stream);
    buffer->stream = NULL;
    free_blocks(buffer);
}
