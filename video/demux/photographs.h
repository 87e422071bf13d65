/* What FFmpeg overlooks in packets that are whole image files. */
#ifndef VIDEO_DEMUX_PHOTOGRAPHS_H
#define VIDEO_DEMUX_PHOTOGRAPHS_H

#include <libavcodec/codec_id.h>
#include <libavcodec/packet.h>
#include <stdbool.h>

/* Start from zeros, but for the size. */
typedef struct video_photographs {
    int64_t input_bytes; /* a packet of this size has nothing before or after it */
    bool attachments_follow;
    int64_t attached_time; /* that FFmpeg has given to attachments so far */
} video_photographs;

/* Takes each packet in turn, and mends its time, its flags and its display matrix. It empties one that is attached to
 * the last, such as a gain map. Gives 0 or FFmpeg's error. */
int video_photographs_take(video_photographs *photographs, enum AVCodecID codec, AVPacket *packet);

#endif
