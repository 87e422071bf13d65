#include "video/block.h"

#include "core/error.h"

siftcu_status video_block_reserve(video_block *block, siftcu_context *context, siftcu_memory memory, size_t bytes,
                                  siftcu_error *err)
{
    if (bytes <= block->capacity)
        return SIFTCU_OK;
    video_block_free(block, context, memory);
    void *allocated;
    SIFTCU_TRY(siftcu_alloc(context, memory, bytes, &allocated, err));
    *block = (video_block){allocated, bytes};
    return SIFTCU_OK;
}

siftcu_status video_block_download(video_block *block, siftcu_context *context, video_plane *planes, int count,
                                   siftcu_error *err)
{
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += video_plane_bytes(planes[i]);
    SIFTCU_TRY(video_block_reserve(block, context, SIFTCU_MEMORY_HOST, bytes, err));
    uint8_t *next = block->bytes;
    for (int i = 0; i < count; i++) {
        SIFTCU_TRY(siftcu_copy(context, next, planes[i].pixels, video_plane_bytes(planes[i]), err));
        planes[i].pixels = next;
        next += video_plane_bytes(planes[i]);
    }
    return SIFTCU_OK;
}

void video_block_free(video_block *block, siftcu_context *context, siftcu_memory memory)
{
    if (block->bytes)
        siftcu_free(context, memory, block->bytes);
    *block = (video_block){0};
}
