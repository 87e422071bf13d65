#include "video/pixels/convert.h"

#include "video/pixels/pixel_format.h"

#include <libavutil/intfloat.h>
#include <libavutil/pixdesc.h>
#include <math.h>

float video_from_half(uint32_t bits)
{
    const float size = (bits & 0x7c00) == 0x7c00 ? INFINITY : av_int2float((bits & 0x7fff) << 13) * 0x1p112f;
    return bits & 0x8000 ? -size : size;
}

static void read_row(union av_intfloat32 *row, const AVFrame *frame, int component, ptrdiff_t y)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor place = layout->comp[component];
    const int width = frame->width;
    if (!(layout->flags & AV_PIX_FMT_FLAG_FLOAT)) {
        const uint16_t *samples = (const uint16_t *)(frame->data[place.plane] + y * frame->linesize[place.plane]);
        for (int x = 0; x < width; x++)
            row[x].f = samples[x];
        return;
    }
    av_read_image_line2(row, (const uint8_t **)frame->data, frame->linesize, layout, 0, (int)y, component, width, false,
                        sizeof *row);
    for (int x = 0; place.depth == 16 && x < width; x++)
        row[x].f = video_from_half(row[x].i);
}

static int count_colours(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->nb_components >= 3 ? 3 : 1;
}

const AVFrame *video_float_luma(video_converter *converter, const AVFrame *frame, siftcu_error *err)
{
    static const float bt601[] = {0.299f, 0.587f, 0.114f};
    if (frame->format == AV_PIX_FMT_GRAYF32)
        return frame;
    if (!video_reserve_frame(&converter->result, AV_PIX_FMT_GRAYF32, frame->width, frame->height, err))
        return NULL;
    const AVFrame *grey = converter->result;
    const int colours = count_colours(frame), width = frame->width;
    union av_intfloat32 row[SIFTCU_MAX_SIDE];
    for (ptrdiff_t y = 0; y < frame->height; y++)
        for (int colour = 0; colour < colours; colour++) {
            float *luma = (float *)(grey->data[0] + y * grey->linesize[0]);
            const float weight = colours == 1 ? 1 : bt601[colour];
            read_row(row, frame, colour, y);
            for (int x = 0; x < width; x++)
                luma[x] = (colour ? luma[x] : 0) + weight * row[x].f;
        }
    return grey;
}

const AVFrame *video_stretch(video_converter *converter, const AVFrame *frame, float black, float white,
                             siftcu_error *err)
{
    const int colours = count_colours(frame), width = frame->width;
    if (!video_reserve_frame(&converter->result, colours == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_GBRP, width,
                             frame->height, err))
        return NULL;
    const AVFrame *stretched = converter->result;
    const float gain = UINT8_MAX / (white - black);
    union av_intfloat32 row[SIFTCU_MAX_SIDE];
    for (ptrdiff_t y = 0; y < frame->height; y++)
        for (int colour = 0; colour < colours; colour++) {
            const int plane = av_pix_fmt_desc_get(stretched->format)->comp[colour].plane;
            uint8_t *bytes = stretched->data[plane] + y * stretched->linesize[plane];
            read_row(row, frame, colour, y);
            for (int x = 0; x < width; x++) /* FFMAX makes NaN black */
                bytes[x] = (uint8_t)FFMIN(FFMAX((row[x].f - black) * gain + 0.5f, 0), UINT8_MAX);
        }
    return stretched;
}
