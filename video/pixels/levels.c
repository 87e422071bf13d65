#include "video/pixels/levels.h"

#include "video/error.h"
#include "video/pixels/pixel_format.h"

#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <math.h>

#define OCTAVES 128        /* between 1 and the largest float */
#define HIGHLIGHTS 0.01    /* the share of floats that may lie outside the range */
#define STRAYS 16          /* and the number of integers: dead pixels, or a counter that the camera stamps in */
#define OCTAVES_TO_SPARE 2 /* white rises by up to so many if it then takes in every sample */
#define ROW_STEP 3         /* a sequence of integers is judged by one row in so many */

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

typedef struct sample_counts {
    int64_t total, all[OCTAVES + 1], negative[OCTAVES + 1]; /* by octave */
} sample_counts;

static void read_integers(sample *row, const AVFrame *frame, const AVPixFmtDescriptor *layout, int component, int y)
{
    const AVComponentDescriptor place = layout->comp[component];
    const uint8_t *at = frame->data[place.plane] + (ptrdiff_t)y * frame->linesize[place.plane] + place.offset;
    const bool big_endian = layout->flags & AV_PIX_FMT_FLAG_BE;
    for (int x = 0, width = frame->width; x < width; x++, at += place.step)
        row[x].value = big_endian ? AV_RB16(at) : AV_RL16(at);
}

static void read_row(sample *row, const AVFrame *frame, int component, int y)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (!(layout->flags & AV_PIX_FMT_FLAG_FLOAT)) {
        read_integers(row, frame, layout, component, y);
        return;
    }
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

static sample_counts count_samples(const AVFrame *frame, int row_step, sample *row)
{
    sample_counts counts = {0};
    for (int component = 0; component < count_colours(frame); component++)
        for (int y = 0; y < frame->height; y += row_step) {
            read_row(row, frame, component, y);
            counts.total += frame->width;
            for (int x = 0; x < frame->width; x++) {
                counts.all[find_octave(row[x].value)]++;
                if (row[x].value < 0)
                    counts.negative[find_octave(row[x].value * 16)]++;
            }
        }
    return counts;
}

/* White is a power of two, so that it holds still from one picture of a sequence to the next. */
static int choose_octave(const sample_counts *counts, int64_t outliers)
{
    int octave = OCTAVES;
    while (octave > 0 && (outliers -= counts->all[octave]) >= 0)
        octave--;
    return octave;
}

/* From 256 up, the samples are taken to have been integers. */
static float white_of(int octave)
{
    return ldexpf(1, FFMIN(octave, OCTAVES - 2)) - (float)(octave >= 8);
}

static range find_float_range(const AVFrame *frame, sample *row)
{
    const sample_counts counts = count_samples(frame, 1, row);
    const int64_t outliers = (int64_t)(HIGHLIGHTS * (double)counts.total);
    const int most = choose_octave(&counts, outliers), all = choose_octave(&counts, 0);
    const float white = white_of(most > 0 && all <= most + OCTAVES_TO_SPARE ? all : most);
    /* Noise and filters leave values a little below zero, which are still black. */
    int64_t far_below = 0;
    for (int octave = find_octave(white) + 1; octave <= OCTAVES; octave++)
        far_below += counts.negative[octave];
    return (range){far_below > outliers ? -white : 0, white};
}

/* In noise, neighbours differ as much as distant samples do. */
static bool shows_a_picture(const AVFrame *frame, float white, sample *row)
{
    double near = 0, far = 0;
    for (int y = 0; y < frame->height; y += ROW_STEP) {
        read_row(row, frame, count_colours(frame) / 2, y);
        for (int x = 0; x + 2 < frame->width; x++) {
            const float own = fminf(row[x].value, white);
            near += pow(own - fminf(row[x + 2].value, white), 2); /* which has the same colour in a mosaic */
            far += pow(own - fminf(row[(x + frame->width / 3) % frame->width].value, white), 2);
        }
    }
    return near < 0.9 * far;
}

/* The count never falls, so a dark frame stays dark. Sensors have an even number of bits. */
static int count_bits(const AVFrame *frame, int so_far, sample *row)
{
    const sample_counts counts = count_samples(frame, ROW_STEP, row);
    const int octave = choose_octave(&counts, FFMIN(STRAYS, counts.total / 1000));
    const int bits = FFMAX3(8, so_far, FFALIGN(octave, 2));
    /* A tag of limited range is believed unless the samples lie below its black. */
    if (bits > (frame->color_range == AVCOL_RANGE_MPEG ? 12 : 14))
        return 16;
    return so_far || shows_a_picture(frame, white_of(bits), row) ? bits : 0;
}

static void stretch_plane(AVFrame *to, const AVFrame *from, int component, range levels, sample *row)
{
    const float gain = UINT16_MAX / (levels.white - levels.black);
    const int plane = av_pix_fmt_desc_get(to->format)->comp[component].plane;
    for (int y = 0; y < to->height; y++) {
        read_row(row, from, component, y);
        uint16_t *out = (uint16_t *)(to->data[plane] + (ptrdiff_t)y * to->linesize[plane]);
        for (int x = 0; x < to->width; x++) {
            const float level = (row[x].value - levels.black) * gain + 0.5f;
            out[x] = (uint16_t)FFMIN(level > 0 ? level : 0, UINT16_MAX);
        }
    }
}

static AVFrame *stretch(const AVFrame *from, range colours, sample *row, siftcu_error *err)
{
    const int components = av_pix_fmt_desc_get(from->format)->nb_components;
    const enum AVPixelFormat format = components == 4   ? AV_PIX_FMT_GBRAP16
                                      : components == 3 ? AV_PIX_FMT_GBRP16
                                                        : AV_PIX_FMT_GRAY16;
    AVFrame *to = video_allocate_frame(format, from->width, from->height);
    if (!to || av_frame_copy_props(to, from) < 0) {
        av_frame_free(&to);
        return VIDEO_FAIL_AS(NULL, err, "out of memory");
    }
    to->color_range = AVCOL_RANGE_JPEG;
    for (int component = 0; component < av_pix_fmt_desc_get(format)->nb_components; component++)
        stretch_plane(to, from, component, component < count_colours(from) ? colours : (range){0, 1}, row);
    return to;
}

bool video_level_floats(AVFrame **frame, siftcu_error *err)
{
    if (!(av_pix_fmt_desc_get((*frame)->format)->flags & AV_PIX_FMT_FLAG_FLOAT))
        return true;
    sample row[SIFTCU_MAX_SIDE];
    AVFrame *floats = *frame;
    *frame = stretch(floats, find_float_range(floats, row), row, err);
    av_frame_free(&floats);
    return *frame;
}

static bool is_16_bit_grey_or_rgb(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    return layout->comp[0].depth == 16 && (layout->nb_components < 3 || layout->flags & AV_PIX_FMT_FLAG_RGB);
}

const AVFrame *video_level_integers(video_leveller *leveller, const AVFrame *frame, siftcu_error *err)
{
    if (leveller->bits == 16 || !is_16_bit_grey_or_rgb(frame))
        return frame;
    video_leveller_free(leveller);
    sample row[SIFTCU_MAX_SIDE];
    const int bits = leveller->bits = count_bits(frame, leveller->bits, row);
    if (bits == 0 || bits == 16)
        return frame;
    return leveller->result = stretch(frame, (range){0, white_of(bits)}, row, err);
}

void video_leveller_free(video_leveller *leveller)
{
    av_frame_free(&leveller->result);
}
