#include "video/pixels/buffer.h"

#include "video/error.h"

#include <libavutil/macros.h>

#define ROW_ALIGNMENT 64

#if HAVE_CUDA
#include "video/cuda_error.h"

/* The last upload may still be reading the host block, and the window the device's. */
static bool ready_stream(video_buffer *buffer, siftcu_error *err)
{
    if (!video_check_cuda(cudaSetDevice(siftcu_context_describe(buffer->context)->device), "select the GPU", err))
        return false;
    if (buffer->stream)
        return video_check_cuda(cudaStreamSynchronize(buffer->stream), "finish a frame's work", err);
    return video_check_cuda(cudaStreamCreateWithFlags((cudaStream_t *)&buffer->stream, cudaStreamNonBlocking),
                            "create a frame's stream", err);
}

/* Host memory that is not pinned has been read by the time this returns. */
static bool start_upload(const video_buffer *buffer, void *to, const void *from, size_t bytes, siftcu_error *err)
{
    return video_check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, buffer->stream), "upload a frame",
                            err);
}

static bool start_gather(const video_buffer *buffer, const video_plane_copy *copy, siftcu_error *err)
{
    return video_check_cuda(video_gather_on_device(copy->to, copy->from, buffer->stream), "lay out a frame", err);
}

/* Any thread may be the last to hold a frame, and the wait gives it the frame's GPU, or CUDA would open the first.
 * Teardown carries on after a failure, which whoever used the frame has met already. */
static void destroy_stream(const video_buffer *buffer)
{
    (void)siftcu_wait_for_stream(buffer->context, buffer->stream, NULL);
    (void)cudaStreamDestroy(buffer->stream);
}
#else
/* Without CUDA no buffer uploads. */
#define ready_stream(buffer, err) false
#define start_upload(buffer, to, from, bytes, err) ((void)(bytes), (void)(err), false)
#define start_gather(buffer, copy, err) ((void)(err), false)
#define destroy_stream(buffer) (void)(buffer)
#endif

static bool reserve(const video_buffer *buffer, siftcu_memory memory, video_block *block, size_t bytes,
                    siftcu_error *err)
{
    return video_block_reserve(block, buffer->context, memory, bytes, err) == SIFTCU_OK;
}

/* Samples on the device that form a plane already are used where they are. */
static bool is_in_place(const video_buffer *buffer, const video_plane_copy *copy)
{
    return buffer->reads_device && copy->from.x_step == copy->from.bytes && copy->from.y_step > 0 &&
           (uintptr_t)copy->from.first % ROW_ALIGNMENT == 0;
}

/* Returns the bytes that the plane takes in the buffer. */
static size_t lay_out(const video_buffer *buffer, video_plane_copy *copy)
{
    if (is_in_place(buffer, copy)) {
        copy->to.pixels = (uint8_t *)copy->from.first;
        copy->to.stride = copy->from.y_step;
        return 0;
    }
    copy->to.stride = FFALIGN((ptrdiff_t)copy->to.width * copy->from.bytes, ROW_ALIGNMENT);
    return (size_t)copy->to.stride * copy->to.height;
}

static bool make_plane(const video_buffer *buffer, video_plane_copy *copy, size_t offset, size_t bytes,
                       siftcu_error *err)
{
    if (!buffer->reads_device) {
        copy->to.pixels = buffer->host.bytes + offset;
        video_gather(copy->to, copy->from);
    }
    if (!buffer->uploads)
        return true;
    copy->to.pixels = buffer->device.bytes + offset;
    return buffer->reads_device ? start_gather(buffer, copy, err)
                                : start_upload(buffer, copy->to.pixels, buffer->host.bytes + offset, bytes, err);
}

/* A camera's packed frame reaches the tracker sooner if the GPU takes it apart. */
static bool upload_packed(video_buffer *buffer, video_plane_copy *copies, int count, video_block packed,
                          siftcu_error *err)
{
    if (!reserve(buffer, SIFTCU_MEMORY_DEVICE, &buffer->packed, packed.capacity, err))
        return false;
    for (int i = 0; i < count; i++)
        copies[i].from.first = buffer->packed.bytes + (copies[i].from.first - packed.bytes);
    return start_upload(buffer, buffer->packed.bytes, packed.bytes, packed.capacity, err);
}

bool video_buffer_fill(video_buffer *buffer, video_plane_copy *copies, int count, video_origin origin,
                       siftcu_error *err)
{
    if (buffer->uploads && !ready_stream(buffer, err))
        return false;
    if (av_buffer_replace(&buffer->borrowed, origin.on_device) < 0)
        return VIDEO_FAIL(err, "out of memory");
    const bool unpacks = buffer->uploads && origin.packed.bytes;
    if (unpacks && !upload_packed(buffer, copies, count, origin.packed, err))
        return false;
    buffer->reads_device = origin.on_device || unpacks;

    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += lay_out(buffer, &copies[i]);
    if ((!buffer->reads_device && !reserve(buffer, SIFTCU_MEMORY_HOST, &buffer->host, total, err)) ||
        (buffer->uploads && !reserve(buffer, SIFTCU_MEMORY_DEVICE, &buffer->device, total, err)))
        return false;

    size_t offset = 0;
    for (int i = 0; i < count; i++) {
        const size_t bytes = lay_out(buffer, &copies[i]);
        if (bytes > 0 && !make_plane(buffer, &copies[i], offset, bytes, err))
            return false;
        offset += bytes;
    }
    return true;
}

void video_buffer_free(video_buffer *buffer)
{
    if (buffer->stream)
        destroy_stream(buffer);
    av_buffer_unref(&buffer->borrowed);
    av_frame_free(&buffer->tags);
    video_block_free(&buffer->host, buffer->context, SIFTCU_MEMORY_HOST);
    video_block_free(&buffer->device, buffer->context, SIFTCU_MEMORY_DEVICE);
    video_block_free(&buffer->packed, buffer->context, SIFTCU_MEMORY_DEVICE);
}
