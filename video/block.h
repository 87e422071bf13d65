/* A block of a context's memory, which is allocated only to grow. Start from zeros. */
#ifndef VIDEO_BLOCK_H
#define VIDEO_BLOCK_H

#include "video/frame.h"

typedef struct video_block {
    uint8_t *bytes;
    size_t capacity;
} video_block;

/* Growing loses what it held. */
siftcu_status video_block_reserve(video_block *block, siftcu_context *context, siftcu_memory memory, size_t bytes,
                                  siftcu_error *err);

/* Copies finished planes, wherever they are, into a block of host memory, and points them at their copies. */
siftcu_status video_block_download(video_block *block, siftcu_context *context, video_plane *planes, int count,
                                   siftcu_error *err);

void video_block_free(video_block *block, siftcu_context *context, siftcu_memory memory);

#endif
