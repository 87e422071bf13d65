/* The library's limit on a picture's size, applied before the picture is allocated. */
#ifndef VIDEO_LIMIT_H
#define VIDEO_LIMIT_H

#include "video/error.h"

/* For FFmpeg, which tests the width rounded up. */
#define VIDEO_DECODER_MAX_PIXELS (SIFTCU_MAX_PIXELS + 64 * SIFTCU_MAX_SIDE)

static inline bool video_is_past_limit(int64_t width, int64_t height)
{
    return width > SIFTCU_MAX_SIDE || height > SIFTCU_MAX_SIDE || width * height > SIFTCU_MAX_PIXELS;
}

static inline bool video_explain_limit(siftcu_error *err)
{
    return VIDEO_FAIL(err, "a picture is past the limit of %d pixels a side and %d megapixels", SIFTCU_MAX_SIDE,
                      SIFTCU_MAX_PIXELS / 1000000);
}

#endif
