/* Changes a picture's pixel format with libswscale, and nothing else: levels keep their range, and RGB becomes
 * full-range BT.601. */
#ifndef VIDEO_PIXELS_REFORMAT_H
#define VIDEO_PIXELS_REFORMAT_H

#include "siftcu.h"

#include <libavutil/frame.h>

/* Start from zeros. */
typedef struct video_reformatter {
    struct SwsContext *scaler;
    enum AVPixelFormat from;
    AVFrame *result;
} video_reformatter;

/* Gives `frame` itself if it has the format, otherwise a frame that holds until the next call, or NULL on failure. */
const AVFrame *video_reformat(video_reformatter *reformatter, const AVFrame *frame, enum AVPixelFormat format,
                              siftcu_error *err);

void video_reformatter_free(video_reformatter *reformatter);

#endif
