/* From a video's colours to those of a JPEG file: full-range BT.601 of sRGB. */
#include "video/pixels/tone_map.h"

#include <libavutil/common.h>
#include <libavutil/frame.h>

static uint8_t to_byte(float level)
{
    return av_clip_uint8((int)(level + 0.5f));
}

/* Red, green and blue, each less the luma. */
static inline video_colour decode_chroma(const video_frame *frame, video_colour weights, uint8_t u, uint8_t v)
{
    const float gain = frame->full_range ? 2 : 2 * 255.0f / 224;
    const float red = (1 - weights.r) * gain * (float)(v - 128), blue = (1 - weights.b) * gain * (float)(u - 128);
    return (video_colour){red, -(weights.r * red + weights.b * blue) / weights.g, blue};
}

/* `map` is NULL for colours that are already sRGB's. */
static inline video_colour decode_pixel(bool full_range, const video_tone_map *map, uint8_t luma, video_colour chroma)
{
    const float level = full_range ? (float)luma : ((float)luma - 16) * (255.0f / 219);
    const video_colour given = {level + chroma.r, level + chroma.g, level + chroma.b};
    return map ? video_map_tone(map, given) : given;
}

/* Converts the pixels that share a chroma sample, from one set of luma weights to another. */
static inline void convert_block(AVFrame *picture, const video_frame *frame, video_colour from, video_colour to,
                                 const video_tone_map *map, int x, ptrdiff_t y)
{
    const bool full_range = frame->full_range;
    uint8_t *u = picture->data[1] + y * picture->linesize[1] + x, *v = picture->data[2] + y * picture->linesize[2] + x;
    const video_colour chroma = decode_chroma(frame, from, *u, *v);
    float blue_sum = 0, red_sum = 0, count = 0;
    for (ptrdiff_t row = 2 * y; row < FFMIN(2 * y + 2, picture->height); row++)
        for (int column = 2 * x; column < FFMIN(2 * x + 2, picture->width); column++) {
            uint8_t *sample = picture->data[0] + row * picture->linesize[0] + column;
            const video_colour shown = decode_pixel(full_range, map, *sample, chroma);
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

static inline void convert_row(const video_frame *frame, const video_tone_map *map, ptrdiff_t y, uint8_t *restrict rgb)
{
    const video_colour weights = video_luma_weights(frame->matrix);
    const ptrdiff_t chroma_y = y >> frame->chroma_shift_y;
    const uint8_t *luma = frame->planes[0].pixels + y * frame->planes[0].stride;
    const uint8_t *u = frame->planes[1].pixels + chroma_y * frame->planes[1].stride;
    const uint8_t *v = frame->planes[2].pixels + chroma_y * frame->planes[2].stride;
    for (ptrdiff_t x = 0; x < frame->width; x++) {
        const ptrdiff_t chroma_x = x >> frame->chroma_shift_x;
        const video_colour chroma = decode_chroma(frame, weights, u[chroma_x], v[chroma_x]);
        const video_colour shown = decode_pixel(frame->full_range, map, luma[x], chroma);
        rgb[3 * x] = to_byte(shown.r);
        rgb[3 * x + 1] = to_byte(shown.g);
        rgb[3 * x + 2] = to_byte(shown.b);
    }
}

void video_convert_to_rgb(const video_frame *frame, uint8_t *rgb)
{
    const video_tone_map *map = video_tone_map_for(frame);
    for (ptrdiff_t y = 0; y < frame->height; y++)
        convert_row(frame, map, y, rgb + 3 * y * frame->width);
}

static uint8_t sample_plane(video_plane plane, int x, int y)
{
    return plane.pixels[av_clip(y, 0, plane.height - 1) * plane.stride + av_clip(x, 0, plane.width - 1)];
}

void video_sample_srgb(const video_frame *frame, float x, float y, uint8_t rgb[3])
{
    const int column = (int)(x + 0.5f), row = (int)(y + 0.5f);
    const int chroma_column = column >> frame->chroma_shift_x, chroma_row = row >> frame->chroma_shift_y;
    const uint8_t luma = sample_plane(frame->planes[0], column, row);
    const uint8_t u = sample_plane(frame->planes[1], chroma_column, chroma_row);
    const uint8_t v = sample_plane(frame->planes[2], chroma_column, chroma_row);
    const video_colour chroma = decode_chroma(frame, video_luma_weights(frame->matrix), u, v);
    const video_colour shown = decode_pixel(frame->full_range, video_tone_map_for(frame), luma, chroma);
    rgb[0] = to_byte(shown.r);
    rgb[1] = to_byte(shown.g);
    rgb[2] = to_byte(shown.b);
}
