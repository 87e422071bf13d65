/* Decides which pixels of a picture, saved in any ordinary way, a mask hides. */
#ifndef VIDEO_PIXELS_MASK_H
#define VIDEO_PIXELS_MASK_H

#include "siftcu.h"

#include <libavutil/frame.h>

/* Start from zeros. */
typedef struct video_masker {
    AVFrame *mask;
    uint16_t *levels;
} video_masker;

/* Gives 8-bit grey that is 0 where the picture hides and otherwise 255, until the next call. NULL on failure. */
const AVFrame *video_make_mask(video_masker *masker, const AVFrame *picture, bool lossless, siftcu_error *err);

void video_masker_free(video_masker *masker);

#endif
