/* Chooses how a container's packets are decoded, on NVDEC or in software and by one decoder or several, and does it. */
#ifndef VIDEO_DECODE_DECODING_H
#define VIDEO_DECODE_DECODING_H

#include "video/decode/parallel.h"
#include "video/demux/container.h"

/* Start from zeros. */
typedef struct video_decoding {
    AVCodecParameters *codec; /* a copy, since the demuxer may change its own */
    video_decoder *single;
    video_parallel *parallel;
} video_decoding;

/* `first_pts` is that of the entry point at which the feed starts, or AV_NOPTS_VALUE at the stream's start. Stop the
 * decoding whether or not this succeeds. */
bool video_decoding_start(video_decoding *decoding, const video_container *container, video_feed feed,
                          int64_t first_pts, siftcu_error *err);
void video_decoding_stop(video_decoding *decoding);

video_status video_decoding_read(video_decoding *decoding, video_decoded *out, siftcu_error *err);

#endif
