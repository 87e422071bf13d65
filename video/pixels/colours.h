/* A frame's colours. */
#ifndef VIDEO_PIXELS_COLOURS_H
#define VIDEO_PIXELS_COLOURS_H

#include "video/frame.h"

typedef struct video_colour {
    float r, g, b;
} video_colour;

static inline float video_weigh(video_colour weights, video_colour colour)
{
    return weights.r * colour.r + weights.g * colour.g + weights.b * colour.b;
}

static inline video_colour video_luma_weights(video_matrix matrix)
{
    static const video_colour weights[] = {
        [VIDEO_MATRIX_BT601] = {0.299f, 0.587f, 0.114f},
        [VIDEO_MATRIX_BT709] = {0.2126f, 0.7152f, 0.0722f},
        [VIDEO_MATRIX_BT2020] = {0.2627f, 0.678f, 0.0593f},
    };
    return weights[matrix];
}

/* Converts an 8-bit 4:2:0 copy of the frame in place, as JPEG wants it. The frame's own pixels are not read. */
struct AVFrame;
void video_convert_to_srgb(struct AVFrame *picture, const video_frame *frame);

/* These two read a frame whose planes are in host memory. The first fills packed rows, and the second takes the nearest
 * pixel. */
void video_convert_to_rgb(const video_frame *frame, uint8_t *rgb);
void video_sample_srgb(const video_frame *frame, float x, float y, uint8_t rgb[3]);

#endif
