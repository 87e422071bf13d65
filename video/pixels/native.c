#include "video/pixels/native.h"

#include "video/pixels/pixel_format.h"

#include <libavutil/pixdesc.h>

#define NOT_PLAIN (AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_FLOAT)

static int count_planes(const AVPixFmtDescriptor *layout)
{
    return layout->nb_components < 3 ? 1 : 3;
}

/* Packed formats of more than 8 bits are left out, since in many the components share bytes. */
static bool has_plain_samples(const AVPixFmtDescriptor *layout)
{
    const AVComponentDescriptor *first = &layout->comp[0];
    if (layout->flags & NOT_PLAIN || layout->nb_components == 0)
        return false;
    if (first->depth == 8)
        return first->step <= 4 && (first->step <= 2 || layout->log2_chroma_w == 0) && layout->log2_chroma_w < 2;
    return first->depth > 8 && first->step == 2 && !(layout->flags & AV_PIX_FMT_FLAG_BE) == !AV_HAVE_BIGENDIAN;
}

enum AVPixelFormat video_choose_native_format(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const bool deep = video_is_deep(layout);
    if (has_plain_samples(layout))
        return frame->format;
    if (video_is_rgb(layout))
        return deep ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_GBRP;
    if (count_planes(layout) == 1)
        return deep ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8;
    if (layout->log2_chroma_w > 0)
        return deep ? AV_PIX_FMT_YUV422P16 : AV_PIX_FMT_YUV422P;
    return deep ? AV_PIX_FMT_YUV444P16 : AV_PIX_FMT_YUV444P;
}

/* From 0, on the first pixel of the block that a sample covers, to 1, on the last. */
static siftcu_vec2 find_siting(enum AVChromaLocation location, video_orientation orientation)
{
    static const siftcu_vec2 sitings[] = {
        [AVCHROMA_LOC_UNSPECIFIED] = {0, 0.5}, [AVCHROMA_LOC_LEFT] = {0, 0.5}, [AVCHROMA_LOC_CENTER] = {0.5, 0.5},
        [AVCHROMA_LOC_TOPLEFT] = {0, 0},       [AVCHROMA_LOC_TOP] = {0.5, 0},  [AVCHROMA_LOC_BOTTOMLEFT] = {0, 1},
        [AVCHROMA_LOC_BOTTOM] = {0.5, 1},
    };
    const siftcu_vec2 stored = sitings[location < FF_ARRAY_ELEMS(sitings) ? location : AVCHROMA_LOC_UNSPECIFIED];
    const siftcu_vec2 turned = orientation.transpose ? (siftcu_vec2){stored.y, stored.x} : stored;
    return (siftcu_vec2){orientation.flip_x ? 1 - turned.x : turned.x, orientation.flip_y ? 1 - turned.y : turned.y};
}

static video_fields find_fields(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    const bool top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const bool interlaced = frame->interlaced_frame, top_first = frame->top_field_first;
#endif
    if (!interlaced)
        return VIDEO_PROGRESSIVE;
    return top_first ? VIDEO_TOP_FIELD_FIRST : VIDEO_BOTTOM_FIELD_FIRST;
}

video_native video_describe_native(const AVFrame *frame, int bits, video_orientation orientation)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *first = &layout->comp[0];
    const int used = bits > 8 && bits < first->depth ? bits : first->depth;
    const int shift_x = orientation.transpose ? layout->log2_chroma_h : layout->log2_chroma_w;
    const int shift_y = orientation.transpose ? layout->log2_chroma_w : layout->log2_chroma_h;
    const siftcu_vec2 siting = find_siting(frame->chroma_location, orientation);
    return (video_native){
        .count = count_planes(layout),
        .rgb = video_is_rgb(layout),
        .bits = used,
        .shift = first->shift + first->depth - used,
        .chroma_shift_x = shift_x,
        .chroma_shift_y = shift_y,
        .chroma_origin = {siting.x * ((1 << shift_x) - 1), siting.y * ((1 << shift_y) - 1)},
        .fields = orientation.transpose ? VIDEO_PROGRESSIVE : find_fields(frame),
    };
}

video_samples video_native_samples(const AVFrame *frame, int plane)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *place = &layout->comp[video_is_rgb(layout) ? (plane + 1) % 3 : plane];
    return (video_samples){frame->data[place->plane] + place->offset, place->step, frame->linesize[place->plane],
                           place->depth > 8 ? 2 : 1};
}

static bool is_planar_like(const AVPixFmtDescriptor *layout, const video_native *native)
{
    const enum AVPixelFormat format = av_pix_fmt_desc_get_id(layout);
    return has_plain_samples(layout) && layout->nb_components == native->count &&
           av_pix_fmt_count_planes(format) == native->count && video_is_rgb(layout) == native->rgb &&
           layout->comp[0].depth == native->bits && layout->comp[0].shift == 0 && !strstr(layout->name, "yuvj");
}

enum AVPixelFormat video_find_planar_format(const video_native *native, bool transposed)
{
    const int shift_x = transposed ? native->chroma_shift_y : native->chroma_shift_x;
    const int shift_y = transposed ? native->chroma_shift_x : native->chroma_shift_y;
    for (const AVPixFmtDescriptor *layout = NULL; (layout = av_pix_fmt_desc_next(layout));)
        if (layout->log2_chroma_w == shift_x && layout->log2_chroma_h == shift_y && is_planar_like(layout, native))
            return av_pix_fmt_desc_get_id(layout);
    return AV_PIX_FMT_NONE;
}

static void shift_down(video_plane plane, int shift)
{
    for (int y = 0; y < plane.height; y++) {
        uint16_t *row = (uint16_t *)(plane.pixels + y * plane.stride);
        for (int x = 0; x < plane.width; x++)
            row[x] >>= shift;
    }
}

void video_store_native(AVFrame *to, const video_native *from, video_orientation turn)
{
    const int bytes = video_sample_bytes(from);
    for (int i = 0; i < from->count; i++) {
        const video_plane *own = &from->planes[i];
        const video_plane turned = {to->data[i], turn.transpose ? own->height : own->width,
                                    turn.transpose ? own->width : own->height, to->linesize[i]};
        const video_samples samples = {own->pixels, bytes, own->stride, bytes};
        video_gather(turned, video_turn_upright(samples, turned.width, turned.height, turn));
        if (from->shift > 0)
            shift_down(turned, from->shift);
    }
}
