/* Lays a picture out upright in a buffer: the plane that SIFT reads and, if asked, those to show or its own. */
#ifndef VIDEO_PIXELS_PACKER_H
#define VIDEO_PIXELS_PACKER_H

#include "video/pixels/buffer.h"
#include "video/pixels/convert.h"
#include "video/pixels/picture.h"
#include "video/source.h"

typedef struct video_packer {
    const video_source_params *params;
    siftcu_context *context; /* whose memory the buffers take */
    bool uploads;
    video_converter mask, for_sift, for_stretch, stretched, for_display, for_native;
} video_packer;

/* Fills the buffer and its frame. */
bool video_pack(video_packer *packer, const video_picture *picture, video_buffer *buffer, siftcu_error *err);

void video_packer_free(video_packer *packer);

#endif
