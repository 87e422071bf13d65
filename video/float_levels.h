/* Floating-point pixels have no agreed white: files are saved from 0 to 1, from 0 to 255, and in units of light. */
#ifndef VIDEO_FLOAT_LEVELS_H
#define VIDEO_FLOAT_LEVELS_H

#include "siftcu.h"

#include <libavutil/frame.h>

/* Replaces a frame of floats by one of 16-bit integers, over the range that its values use. Leaves any other alone. */
bool video_level_floats(AVFrame **frame, siftcu_error *err);

#endif
