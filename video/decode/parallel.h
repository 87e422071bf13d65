/* Several decoders at work on one stream, which give the frames of a single one in the same order.
 *
 * A thread reads packets ahead, and cuts them into chunks at entry points. A worker is a thread with a decoder. It
 * takes a chunk, and decodes on into the next until that chunk's first frame comes out. So B-frames that straddle a cut
 * come from the worker that has their references. A stream without entry points is one chunk. */
#ifndef VIDEO_DECODE_PARALLEL_H
#define VIDEO_DECODE_PARALLEL_H

#include "video/decode/plan.h"

typedef struct video_parallel video_parallel;

/* The feed is called from another thread until the stream ends or this is closed, which it must be even after a
 * failure. It starts at the entry point with `first_pts`, or at the stream's start if that is AV_NOPTS_VALUE. */
bool video_parallel_open(video_parallel **out, const video_decoding_plan *plan, video_feed feed, int64_t first_pts,
                         siftcu_error *err);
void video_parallel_close(video_parallel *parallel);

/* As video_decoder_read(). */
video_status video_parallel_read(video_parallel *parallel, video_picture *out, siftcu_error *err);

#endif
