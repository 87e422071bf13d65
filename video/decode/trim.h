/* Makes a decoder's frame the picture that its file means: without margins, and top row first. */
#ifndef VIDEO_DECODE_TRIM_H
#define VIDEO_DECODE_TRIM_H

#include "siftcu.h"

#include <libavcodec/avcodec.h>

/* It may replace the frame. */
bool video_trim_frame(AVFrame **frame, const AVCodecParameters *codec, siftcu_error *err);

#endif
