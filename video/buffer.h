/* One frame's memory: a pinned block and, on CUDA, its twin on the device and the stream that joins them. */
#ifndef VIDEO_BUFFER_H
#define VIDEO_BUFFER_H

#include "video/frame.h"

typedef struct video_buffer {
    siftcu_context *context;
    bool uploads;
    uint8_t *host, *device;
    size_t capacity, used;
    void *stream;
    video_frame frame;
} video_buffer;

/* Makes `bytes` of host memory safe to write. It allocates only to grow. */
bool video_buffer_reserve(video_buffer *buffer, size_t bytes, siftcu_error *err);

/* If the buffer uploads, starts the copy and points its frame at the device's twin. */
bool video_buffer_publish(video_buffer *buffer, siftcu_error *err);

void video_buffer_free(video_buffer *buffer);

#endif
