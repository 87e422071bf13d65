/* From a video's colours to those of a JPEG file: full-range BT.601 of sRGB. */
#include "video/pixels/colours.h"

#include <libavutil/common.h>
#include <libavutil/frame.h>

enum { STEPS = 1024 };

typedef struct colour {
    float r, g, b;
} colour;

typedef struct curve {
    float values[STEPS + 1]; /* from 0 to 1 */
} curve;

typedef struct tone_map {
    video_transfer transfer;
    colour to_bt709[3], hlg_luma;
    curve to_light;
    curve hlg_gain, to_signal; /* by the square root of the light, which gives the darks more steps */
} tone_map;

static colour colour_at(const float *values)
{
    return (colour){values[0], values[1], values[2]};
}

static float dot(colour a, colour b)
{
    return a.r * b.r + a.g * b.g + a.b * b.b;
}

/* By BT.2100. PQ has diffuse white at 1, and HLG gives the scene's light. */
static float light_of(video_transfer transfer, float signal)
{
    if (transfer == VIDEO_TRANSFER_PQ) {
        const float root = powf(signal, 1 / 78.84375f);
        return 10000 / VIDEO_WHITE_NITS *
               powf(fmaxf(root - 0.8359375f, 0) / (18.8515625f - 18.6875f * root), 6.277395f);
    }
    if (transfer == VIDEO_TRANSFER_HLG)
        return signal < 0.5f ? signal * signal / 3 : (expf((signal - 0.55991073f) / 0.17883277f) + 0.28466892f) / 12;
    return powf(signal, VIDEO_GAMMA);
}

static void prepare(tone_map *map, video_transfer transfer, const float *to_bt709)
{
    map->transfer = transfer;
    for (ptrdiff_t row = 0; row < 3; row++)
        map->to_bt709[row] = colour_at(to_bt709 + 3 * row);
    map->hlg_luma = colour_at(video_luma_weights(VIDEO_MATRIX_BT2020));
    for (int i = 0; i <= STEPS; i++) {
        const float at = (float)i / STEPS;
        map->to_light.values[i] = light_of(transfer, at);
        map->hlg_gain.values[i] = 1000 / VIDEO_WHITE_NITS * powf(at * at, 0.2f);
        map->to_signal.values[i] = 255 * powf(at * at, 1 / VIDEO_GAMMA);
    }
}

static float look_up(const curve *table, float at)
{
    return table->values[av_clip((int)(at * STEPS + 0.5f), 0, STEPS)];
}

static float look_up_light(const curve *table, float light)
{
    return look_up(table, sqrtf(FFMAX(light, 0.0f)));
}

/* Above the knee, HDR bends towards white. Each channel does so by itself: to keep a highlight's hue would magnify the
 * steps of 8-bit chroma into a cast. */
static float signal_of(const tone_map *map, float light)
{
    if (map->transfer != VIDEO_TRANSFER_SDR && light > VIDEO_KNEE)
        light = VIDEO_KNEE + (1 - VIDEO_KNEE) * (light - VIDEO_KNEE) / (1 + light - 2 * VIDEO_KNEE);
    return look_up_light(&map->to_signal, light);
}

static colour map_tone(const tone_map *map, colour signal)
{
    const colour wide = {look_up(&map->to_light, signal.r / 255), look_up(&map->to_light, signal.g / 255),
                         look_up(&map->to_light, signal.b / 255)};
    const colour light = {dot(map->to_bt709[0], wide), dot(map->to_bt709[1], wide), dot(map->to_bt709[2], wide)};
    float gain = 1;
    if (map->transfer == VIDEO_TRANSFER_HLG)
        gain = look_up_light(&map->hlg_gain, dot(map->hlg_luma, wide));
    return (colour){signal_of(map, gain * light.r), signal_of(map, gain * light.g), signal_of(map, gain * light.b)};
}

static uint8_t to_byte(float level)
{
    return av_clip_uint8((int)(level + 0.5f));
}

/* Converts the pixels that share a chroma sample, from one set of luma weights to another. `map` is NULL for colours
 * that are already sRGB's. */
static inline void convert_block(AVFrame *picture, const video_frame *frame, colour from, colour to,
                                 const tone_map *map, int x, ptrdiff_t y)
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
            const colour given = {level + red, level + green, level + blue}, shown = map ? map_tone(map, given) : given;
            const float luma = dot(to, shown);
            *sample = to_byte(luma);
            blue_sum += shown.b - luma, red_sum += shown.r - luma, count++;
        }
    *u = to_byte(128 + blue_sum / (2 * (1 - to.b) * count));
    *v = to_byte(128 + red_sum / (2 * (1 - to.r) * count));
}

/* swscale maps no tones, and would go by way of RGB, and darken the picture by its rounding. */
void video_convert_to_srgb(AVFrame *picture, const video_frame *frame)
{
    const colour from = colour_at(video_luma_weights(frame->matrix));
    const colour to = colour_at(video_luma_weights(VIDEO_MATRIX_BT601));
    const float *to_bt709 = video_matrix_to_bt709(frame);
    tone_map map;
    if (to_bt709)
        prepare(&map, frame->transfer, to_bt709);
    for (int y = 0; 2 * y < picture->height; y++)
        for (int x = 0; 2 * x < picture->width; x++)
            convert_block(picture, frame, from, to, to_bt709 ? &map : NULL, x, y);
}
