/* Several decoders at work on one stream, which give the frames of a single one in the same order.
 *
 * A thread reads packets ahead, and cuts them into chunks at entry points. A worker is a thread with a decoder. It
 * takes a chunk, and decodes on into the next until that chunk's first frame comes out. So B-frames that straddle a cut
 * come from the worker that has their references. A stream without entry points is one chunk. */
#ifndef VIDEO_DECODE_PARALLEL_H
#define VIDEO_DECODE_PARALLEL_H

#include "video/decode/decoder.h"

typedef struct video_parallel_params {
    video_decoder_params decoder;
    int most_workers;
    size_t device_bytes; /* that waiting frames may take */
    int64_t first_pts;   /* of the entry point that the feed starts at; AV_NOPTS_VALUE at the stream's start */
} video_parallel_params;

typedef struct video_parallel video_parallel;

/* The feed is called from another thread until the stream ends or this is closed. Gives NULL on failure. */
video_parallel *video_parallel_open(const video_parallel_params *params, video_feed feed, siftcu_error *err);
void video_parallel_close(video_parallel *parallel);

/* As video_decoder_read(). */
video_status video_parallel_read(video_parallel *parallel, video_decoded *out, siftcu_error *err);

#endif
