/* One frame's memory: a pinned block and, on CUDA, its twin on the device and the stream that joins them. */
#ifndef VIDEO_PIXELS_BUFFER_H
#define VIDEO_PIXELS_BUFFER_H

#include "video/block.h"
#include "video/pixels/orientation.h"

#include <libavutil/frame.h>

typedef struct video_buffer {
    siftcu_context *context;
    bool uploads;
    video_block host, device, packed;
    void *stream;
    AVBufferRef *borrowed; /* a picture that was decoded on the device, which the frame may point into */
    bool reads_device;     /* the copies do */
    AVFrame *tags;         /* of the native picture */
    video_frame frame;
} video_buffer;

/* A plane to be made. */
typedef struct video_plane_copy {
    video_samples from;
    video_plane to; /* only the size is given */
} video_plane_copy;

/* What is known of the memory that the copies read. With neither field, it is anywhere on the host. */
typedef struct video_origin {
    AVBufferRef *on_device;
    video_block packed; /* one block on the host, in which the planes' samples alternate */
} video_origin;

/* Fills in each copy's `to` with a plane where the back end wants it, and starts the work that this takes. It
 * allocates only to grow. */
bool video_buffer_fill(video_buffer *buffer, video_plane_copy *copies, int count, video_origin origin,
                       siftcu_error *err);

void video_buffer_free(video_buffer *buffer);

#endif
