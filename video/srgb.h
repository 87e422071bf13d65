/* From a video's colours to those of a JPEG file: full-range BT.601 of sRGB. */
#ifndef VIDEO_SRGB_H
#define VIDEO_SRGB_H

#include "video/frame.h"

struct AVFrame;

/* Converts an 8-bit 4:2:0 copy of the frame in place. The frame's own pixels are not read. */
void video_convert_to_srgb(struct AVFrame *picture, const video_frame *frame);

#endif
