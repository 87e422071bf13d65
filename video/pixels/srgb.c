/* From a video's colours to those of a JPEG file: full-range BT.601 of sRGB. */
#include "video/pixels/tone_map.h"

#include <libavutil/common.h>
#include <libavutil/frame.h>

static uint8_t to_byte(float level)
{
    return av_clip_uint8((int)(level + 0.5f));
}

/* Converts the pixels that share a chroma sample, from one set of luma weights to another. `map` is NULL for colours
 * that are already sRGB's. */
static inline void convert_block(AVFrame *picture, const video_frame *frame, video_colour from, video_colour to,
                                 const video_tone_map *map, int x, ptrdiff_t y)
{
    const float black = frame->full_range ? 0 : 16, luma_gain = frame->full_range ? 1 : 255.0f / 219;
    const float chroma_gain = frame->full_range ? 2 : 2 * 255.0f / 224;
    uint8_t *u = picture->data[1] + y * picture->linesize[1] + x, *v = picture->data[2] + y * picture->linesize[2] + x;
    /* Each less the luma. */
    const float red = (1 - from.r) * chroma_gain * (float)(*v - 128),
                blue = (1 - from.b) * chroma_gain * (float)(*u - 128);
    const float green = -(from.r * red + from.b * blue) / from.g;
    float blue_sum = 0, red_sum = 0, count = 0;
    for (ptrdiff_t row = 2 * y; row < FFMIN(2 * y + 2, picture->height); row++)
        for (int column = 2 * x; column < FFMIN(2 * x + 2, picture->width); column++) {
            uint8_t *sample = picture->data[0] + row * picture->linesize[0] + column;
            const float level = ((float)*sample - black) * luma_gain;
            const video_colour given = {level + red, level + green, level + blue},
                               shown = map ? video_map_tone(map, given) : given;
            const float luma = video_weigh(to, shown);
            *sample = to_byte(luma);
            blue_sum += shown.b - luma;
            red_sum += shown.r - luma;
            count++;
        }
    *u = to_byte(128 + blue_sum / (2 * (1 - to.b) * count));
    *v = to_byte(128 + red_sum / (2 * (1 - to.r) * count));
}

/* swscale maps no tones, and would go by way of RGB, and darken the picture by its rounding. */
void video_convert_to_srgb(AVFrame *picture, const video_frame *frame)
{
    const video_colour from = video_luma_weights(frame->matrix), to = video_luma_weights(VIDEO_MATRIX_BT601);
    const video_tone_map *map = video_tone_map_for(frame);
    for (int y = 0; 2 * y < picture->height; y++)
        for (int x = 0; 2 * x < picture->width; x++)
            convert_block(picture, frame, from, to, map, x, y);
}
