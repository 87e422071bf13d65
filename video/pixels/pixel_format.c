#include "video/pixels/pixel_format.h"

#include "video/error.h"

#include <libavutil/pixdesc.h>

bool video_reserve_frame(AVFrame **frame, enum AVPixelFormat format, int width, int height, siftcu_error *err)
{
    if (*frame && (*frame)->format == format && (*frame)->width == width && (*frame)->height == height)
        return true;
    av_frame_free(frame);
    *frame = av_frame_alloc();
    if (!*frame)
        return VIDEO_FAIL(err, "out of memory");
    (*frame)->format = format;
    (*frame)->width = width;
    (*frame)->height = height;
    if (!video_check(av_frame_get_buffer(*frame, 0), err))
        av_frame_free(frame);
    return *frame;
}

bool video_is_rgb(const AVPixFmtDescriptor *layout)
{
    return layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) || strncmp(layout->name, "xyz", 3) == 0;
}

static bool is_grey(const AVPixFmtDescriptor *layout)
{
    return !video_is_rgb(layout) && layout->nb_components < 3;
}

/* Bayer formats share one sample's bits among the three colours. */
bool video_is_deep(const AVPixFmtDescriptor *layout)
{
    return layout->flags & AV_PIX_FMT_FLAG_BAYER ? layout->comp[0].step > 1 : layout->comp[0].depth > 8;
}

/* Whether luma is evenly spaced in the first plane, in bytes or native 16-bit integers. */
static bool has_plain_luma(const AVPixFmtDescriptor *layout)
{
    const AVComponentDescriptor *luma = &layout->comp[0];
    if (video_is_rgb(layout) || layout->flags & (AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_FLOAT) || luma->plane != 0)
        return false;
    if (luma->depth == 8)
        return luma->step <= 2;
    return luma->depth > 8 && luma->step == 2 && !(layout->flags & AV_PIX_FMT_FLAG_BE) == !AV_HAVE_BIGENDIAN;
}

bool video_is_full_range(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (video_is_rgb(layout) || strncmp(layout->name, "yuvj", 4) == 0)
        return true;
    return is_grey(layout) ? frame->color_range != AVCOL_RANGE_MPEG : frame->color_range == AVCOL_RANGE_JPEG;
}

static video_transfer find_transfer(const AVFrame *frame)
{
    if (frame->color_trc == AVCOL_TRC_SMPTE2084)
        return VIDEO_TRANSFER_PQ;
    return frame->color_trc == AVCOL_TRC_ARIB_STD_B67 ? VIDEO_TRANSFER_HLG : VIDEO_TRANSFER_SDR;
}

/* Deep grey and RGB come from instruments and renderers as well as cameras, and may use any part of their range. */
static bool declares_range(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    return !video_is_deep(layout) || (!is_grey(layout) && !video_is_rgb(layout)) ||
           find_transfer(frame) != VIDEO_TRANSFER_SDR;
}

static video_sift_format luma_format(const AVFrame *frame, enum AVPixelFormat ffmpeg)
{
    const AVComponentDescriptor *luma = &av_pix_fmt_desc_get(ffmpeg)->comp[0];
    const int own_depth = av_pix_fmt_desc_get(frame->format)->comp[0].depth;
    const float largest = (float)(((1 << luma->depth) - 1) << luma->shift);
    video_sift_format sift = {
        .ffmpeg = ffmpeg,
        .format = luma->depth == 8 ? SIFTCU_FORMAT_GREY8 : SIFTCU_FORMAT_GREY16,
        .pixel_bytes = luma->depth == 8 ? 1 : 2,
        .white = largest,
        .unit = own_depth > 8 ? largest / (float)((1L << own_depth) - 1) : 1,
    };
    if (!declares_range(frame)) {
        sift.black = sift.white = SIFTCU_FROM_IMAGE;
    } else if (!video_is_full_range(frame)) {
        sift.black = (float)(16 << (luma->depth - 8 + luma->shift));
        sift.white = (float)(235 << (luma->depth - 8 + luma->shift));
    }
    return sift;
}

video_sift_format video_choose_sift_format(const AVFrame *frame)
{
    static const video_sift_format colour_formats[] = {
        {AV_PIX_FMT_RGB24, SIFTCU_FORMAT_RGB8, 3, 0, 255, 1}, {AV_PIX_FMT_BGR24, SIFTCU_FORMAT_BGR8, 3, 0, 255, 1},
        {AV_PIX_FMT_RGBA, SIFTCU_FORMAT_RGBA8, 4, 0, 255, 1}, {AV_PIX_FMT_BGRA, SIFTCU_FORMAT_BGRA8, 4, 0, 255, 1},
        {AV_PIX_FMT_RGB0, SIFTCU_FORMAT_RGBA8, 4, 0, 255, 1}, {AV_PIX_FMT_BGR0, SIFTCU_FORMAT_BGRA8, 4, 0, 255, 1},
    };
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (layout->flags & AV_PIX_FMT_FLAG_FLOAT)
        return (video_sift_format){AV_PIX_FMT_GRAYF32, SIFTCU_FORMAT_GREY_FLOAT, 4,
                                   SIFTCU_FROM_IMAGE,  SIFTCU_FROM_IMAGE,        1};
    /* The stretch judges samples by the range of 16 bits, so fewer are scaled to that. */
    if (has_plain_luma(layout) && (declares_range(frame) || layout->comp[0].depth == 16))
        return luma_format(frame, frame->format);
    if (video_is_deep(layout))
        return luma_format(frame, AV_PIX_FMT_GRAY16);
    if (!video_is_rgb(layout))
        return luma_format(frame, AV_PIX_FMT_GRAY8);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(colour_formats); i++)
        if (colour_formats[i].ffmpeg == frame->format)
            return colour_formats[i];
    return colour_formats[0];
}

video_samples video_sift_samples(const AVFrame *frame, const video_sift_format *format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *first = &layout->comp[0];
    return (video_samples){frame->data[0] + (video_is_rgb(layout) ? 0 : first->offset), first->step, frame->linesize[0],
                           format->pixel_bytes};
}

video_samples video_top_bytes(const AVFrame *frame, int component)
{
    const AVComponentDescriptor *place = &av_pix_fmt_desc_get(frame->format)->comp[component];
    const int top_byte = place->depth > 8 && !AV_HAVE_BIGENDIAN;
    return (video_samples){frame->data[place->plane] + place->offset + top_byte, place->step,
                           frame->linesize[place->plane], 1};
}

enum AVPixelFormat video_choose_display_format(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (has_plain_luma(layout) && !is_grey(layout) && (layout->comp[0].depth + layout->comp[0].shift) % 8 == 0)
        return frame->format;
    if (layout->log2_chroma_h > 0 || is_grey(layout))
        return AV_PIX_FMT_YUV420P;
    return layout->log2_chroma_w > 0 ? AV_PIX_FMT_YUV422P : AV_PIX_FMT_YUV444P;
}

static video_matrix find_matrix(const AVFrame *frame)
{
    if (video_is_rgb(av_pix_fmt_desc_get(frame->format)))
        return VIDEO_MATRIX_BT601;
    switch (frame->colorspace) {
    case AVCOL_SPC_BT709:
    case AVCOL_SPC_SMPTE240M:
        return VIDEO_MATRIX_BT709;
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
        return VIDEO_MATRIX_BT2020;
    case AVCOL_SPC_UNSPECIFIED: /* players go by the size */
        return frame->width >= 1280 || frame->height > 576 ? VIDEO_MATRIX_BT709 : VIDEO_MATRIX_BT601;
    default:
        return VIDEO_MATRIX_BT601;
    }
}

void video_describe_colours(video_frame *frame, const AVFrame *stored)
{
    frame->full_range = video_is_full_range(stored);
    frame->matrix = find_matrix(stored);
    frame->transfer = find_transfer(stored);
    if (stored->color_primaries == AVCOL_PRI_SMPTE431 || stored->color_primaries == AVCOL_PRI_SMPTE432)
        frame->primaries = VIDEO_PRIMARIES_P3;
    else
        frame->primaries = stored->color_primaries == AVCOL_PRI_BT2020 ? VIDEO_PRIMARIES_BT2020 : VIDEO_PRIMARIES_BT709;
}
