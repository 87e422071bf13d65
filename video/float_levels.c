#include "video/float_levels.h"

#include "video/error.h"

#include <libavutil/intfloat.h>
#include <libavutil/pixdesc.h>
#include <math.h>

#define OCTAVES 128        /* between 1 and the largest float */
#define OUTLIERS 0.01      /* the share of samples that may lie outside the range, as highlights do */
#define OCTAVES_TO_SPARE 2 /* white rises by up to so many if it then takes in every sample */

typedef struct range {
    float black, white;
} range;

typedef union sample {
    uint32_t bits;
    float value;
} sample;

static float from_half(uint32_t bits)
{
    const float size = (bits & 0x7c00) == 0x7c00 ? INFINITY : av_int2float((bits & 0x7fff) << 13) * 0x1p112f;
    return bits & 0x8000 ? -size : size;
}

static void read_row(sample *row, const AVFrame *frame, int component, int y)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    av_read_image_line2(row, (const uint8_t **)frame->data, frame->linesize, layout, 0, y, component, frame->width,
                        false, sizeof *row);
    for (int x = 0; layout->comp[component].depth == 16 && x < frame->width; x++)
        row[x].value = from_half(row[x].bits);
}

static int count_colours(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->nb_components >= 3 ? 3 : 1;
}

/* The least n from 0 for which the value lies within 2^n of zero. */
static int find_octave(float value)
{
    const float size = fabsf(value);
    return size > 1 && size < INFINITY ? (int)((av_float2int(size) - 1) >> 23) - 126 : 0;
}

/* White is a power of two, so that it holds still from one picture of a sequence to the next. */
static float choose_white(const int64_t *counts, int64_t outliers)
{
    int highest = OCTAVES;
    while (highest > 0 && counts[highest] == 0)
        highest--;
    int octave = highest;
    while (octave > 0 && (outliers -= counts[octave]) >= 0)
        octave--;
    if (octave > 0 && highest <= octave + OCTAVES_TO_SPARE)
        octave = highest;
    return octave == 8 ? UINT8_MAX : octave == 16 ? UINT16_MAX : ldexpf(1, FFMIN(octave, OCTAVES - 2));
}

static range find_range(const AVFrame *frame, sample *row)
{
    int64_t counts[OCTAVES + 1] = {0}, negative[OCTAVES + 1] = {0};
    for (int component = 0; component < count_colours(frame); component++)
        for (int y = 0; y < frame->height; y++) {
            read_row(row, frame, component, y);
            for (int x = 0; x < frame->width; x++) {
                counts[find_octave(row[x].value)]++;
                negative[find_octave(row[x].value * 16)] += row[x].value < 0;
            }
        }
    const int64_t outliers = (int64_t)(OUTLIERS * frame->width * frame->height * count_colours(frame));
    const float white = choose_white(counts, outliers);
    /* Noise and filters leave values a little below zero, which are still black. */
    int64_t far_below = 0;
    for (int octave = find_octave(white) + 1; octave <= OCTAVES; octave++)
        far_below += negative[octave];
    return (range){far_below > outliers ? -white : 0, white};
}

static void convert(AVFrame *to, const AVFrame *from, sample *row)
{
    const range colours = find_range(from, row);
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(to->format);
    for (int component = 0; component < layout->nb_components; component++) {
        const range levels = component < count_colours(from) ? colours : (range){0, 1};
        const float gain = UINT16_MAX / (levels.white - levels.black);
        const int plane = layout->comp[component].plane;
        for (int y = 0; y < to->height; y++) {
            read_row(row, from, component, y);
            uint16_t *out = (uint16_t *)(to->data[plane] + (ptrdiff_t)y * to->linesize[plane]);
            for (int x = 0; x < to->width; x++) {
                const float level = (row[x].value - levels.black) * gain + 0.5f;
                out[x] = level >= UINT16_MAX ? UINT16_MAX : level > 0 ? (uint16_t)level : 0;
            }
        }
    }
}

static bool allocate_like(AVFrame *levelled, const AVFrame *floats)
{
    const int components = av_pix_fmt_desc_get(floats->format)->nb_components;
    levelled->format = components == 4 ? AV_PIX_FMT_GBRAP16 : components == 3 ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_GRAY16;
    levelled->width = floats->width;
    levelled->height = floats->height;
    return av_frame_copy_props(levelled, floats) >= 0 && av_frame_get_buffer(levelled, 0) >= 0;
}

bool video_level_floats(AVFrame **frame, siftcu_error *err)
{
    if (!(av_pix_fmt_desc_get((*frame)->format)->flags & AV_PIX_FMT_FLAG_FLOAT))
        return true;
    AVFrame *levelled = av_frame_alloc();
    sample *row = av_malloc_array((*frame)->width, sizeof *row);
    const bool allocated = levelled && row && allocate_like(levelled, *frame);
    if (allocated) {
        convert(levelled, *frame, row);
        FFSWAP(AVFrame *, levelled, *frame);
    }
    av_frame_free(&levelled);
    av_free(row);
    return allocated || VIDEO_FAIL(err, "out of memory");
}
