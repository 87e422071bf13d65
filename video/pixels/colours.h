/* The numbers by which a frame's colours become sRGB, on the screen and in files alike. */
#ifndef VIDEO_PIXELS_COLOURS_H
#define VIDEO_PIXELS_COLOURS_H

#include "video/frame.h"

#define VIDEO_GAMMA 2.2f
#define VIDEO_WHITE_NITS 203.0f /* HDR's diffuse white */
#define VIDEO_KNEE 0.5f         /* the share of that above which light is compressed */

/* Red's, green's and blue's. */
const float *video_luma_weights(video_matrix matrix);

/* The 3x3 matrix, by rows, from the frame's linear light to BT.709's. NULL if its colours are sRGB's already. */
const float *video_matrix_to_bt709(const video_frame *frame);

/* Converts an 8-bit 4:2:0 copy of the frame in place, as JPEG wants it. The frame's own pixels are not read. */
struct AVFrame;
void video_convert_to_srgb(struct AVFrame *picture, const video_frame *frame);

#endif
