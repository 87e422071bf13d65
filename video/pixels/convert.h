/* Conversions of a frame that is within the limit on size. Each gives one that holds until the converter is used again,
 * or NULL on failure. libswscale makes only the first, since it clips floats to 0 to 1 and has no stretch. */
#ifndef VIDEO_PIXELS_CONVERT_H
#define VIDEO_PIXELS_CONVERT_H

#include "siftcu.h"

#include <libavutil/frame.h>

/* What is kept from one frame to the next. Start from zeros. */
typedef struct video_converter {
    AVFrame *result, *scratch;
    struct SwsContext *scaler;
    enum AVPixelFormat from; /* that the scaler reads */
} video_converter;

void video_converter_free(video_converter *converter);

/* Changes the format and nothing else: levels keep their range, and RGB becomes full-range BT.601. Gives `frame` itself
 * if it has the format. */
const AVFrame *video_reformat(video_converter *converter, const AVFrame *frame, enum AVPixelFormat format,
                              siftcu_error *err);

/* From floats of any kind to native grey ones. */
const AVFrame *video_float_luma(video_converter *converter, const AVFrame *frame, siftcu_error *err);

/* From floats, or planes of native 16-bit grey or RGB, to 8 bits that run from `black` to `white`. */
const AVFrame *video_stretch(video_converter *converter, const AVFrame *frame, float black, float white,
                             siftcu_error *err);

/* From a mask, saved in any ordinary way, to 8-bit grey that is 0 where it hides and otherwise 255. */
const AVFrame *video_make_mask(video_converter *converter, const AVFrame *picture, bool lossless, siftcu_error *err);

float video_from_half(uint32_t bits);

#endif
