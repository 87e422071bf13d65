/* Several decoders at work on one stream, which give the frames of a single one in the same order.
 *
 * A thread reads packets ahead, and cuts them into parts at entry points. A lane is a thread with a decoder. It takes
 * a part, and decodes on into the next until that part's first frame comes out. So B-frames that straddle a cut come
 * from the lane that has their references. A stream without entry points is one part. */
#ifndef VIDEO_DECODE_LANES_H
#define VIDEO_DECODE_LANES_H

#include "video/decode/decoder.h"

typedef struct video_lanes_params {
    video_decoder_params decoder;
    int most_lanes;
    size_t device_bytes; /* that waiting frames may take */
    int64_t first_pts;   /* of the entry point that the feed starts at; AV_NOPTS_VALUE at the stream's start */
} video_lanes_params;

typedef struct video_lanes video_lanes;

/* The feed is called from another thread until the lanes end or are closed. Gives NULL on failure. */
video_lanes *video_lanes_open(const video_lanes_params *params, video_feed feed, siftcu_error *err);
void video_lanes_close(video_lanes *lanes);

/* As video_decoder_read(). */
video_status video_lanes_read(video_lanes *lanes, video_decoded *out, siftcu_error *err);

#endif
