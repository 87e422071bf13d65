/* Conversions of deep pictures that libswscale cannot make, since it clips floats to 0 to 1 and has no stretch. Each
 * gives *result, which starts as NULL and is used again, or NULL on failure. Frames must be within the limit on size.
 */
#ifndef VIDEO_PIXELS_DEEP_H
#define VIDEO_PIXELS_DEEP_H

#include "siftcu.h"

#include <libavutil/frame.h>

float video_from_half(uint32_t bits);

/* From floats of any kind to native grey ones. */
const AVFrame *video_float_luma(AVFrame **result, const AVFrame *frame, siftcu_error *err);

/* From floats, or planes of native 16-bit grey or RGB, to 8 bits that run from `black` to `white`. */
const AVFrame *video_stretch(AVFrame **result, const AVFrame *frame, float black, float white, siftcu_error *err);

#endif
