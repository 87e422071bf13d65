#include "video/packer.h"

#include "video/pixel_format.h"

#include <libavutil/common.h>
#include <libavutil/pixdesc.h>

#define ROW_ALIGNMENT 64

typedef struct plane_copy {
    video_plane to; /* without pixels until the buffer is reserved */
    size_t offset;
    const uint8_t *from;
    ptrdiff_t from_stride;
    int pixel_bytes;
} plane_copy;

typedef struct copy_list {
    plane_copy copies[4];
    int count;
    size_t bytes;
} copy_list;

static void add_plane(copy_list *list, const AVFrame *from, int plane, int width, int height, int pixel_bytes)
{
    const ptrdiff_t stride = FFALIGN((ptrdiff_t)width * pixel_bytes, ROW_ALIGNMENT);
    list->copies[list->count++] = (plane_copy){
        {NULL, width, height, stride}, list->bytes, from->data[plane], from->linesize[plane], pixel_bytes,
    };
    list->bytes += (size_t)stride * height;
}

/* Leaves Y, U and V as the list's last three planes. */
static void add_display_planes(copy_list *list, video_frame *frame, const AVFrame *yuv, bool transpose)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(yuv->format);
    frame->chroma_shift_x = transpose ? layout->log2_chroma_h : layout->log2_chroma_w;
    frame->chroma_shift_y = transpose ? layout->log2_chroma_w : layout->log2_chroma_h;
    const bool sift_reads_luma = list->copies[0].from == yuv->data[0];
    if (!sift_reads_luma)
        add_plane(list, yuv, 0, frame->width, frame->height, 1);
    for (int plane = 1; plane < 3; plane++)
        add_plane(list, yuv, plane, AV_CEIL_RSHIFT(frame->width, frame->chroma_shift_x),
                  AV_CEIL_RSHIFT(frame->height, frame->chroma_shift_y), 1);
}

static video_frame describe(const video_picture *picture, const video_sift_format *sift)
{
    const AVFrame *stored = picture->stored;
    const bool transpose = picture->orientation.transpose;
    video_frame frame = {
        .time = picture->time,
        .duration = picture->duration,
        .width = transpose ? stored->height : stored->width,
        .height = transpose ? stored->width : stored->height,
        .pixel_aspect = transpose ? 1 / picture->pixel_aspect : picture->pixel_aspect,
        .memory = SIFTCU_MEMORY_HOST,
        .image = SIFTCU_IMAGE_DEFAULTS,
        .full_range = video_is_full_range(stored),
        .matrix = video_colour_matrix(stored),
        .primaries = video_colour_primaries(stored),
        .transfer = video_colour_transfer(stored),
    };
    frame.image.width = frame.width;
    frame.image.height = frame.height;
    frame.image.format = sift->format;
    frame.image.black = sift->black;
    frame.image.white = sift->white;
    return frame;
}

bool video_pack(video_packer *packer, const video_picture *picture, video_buffer *buffer, siftcu_error *err)
{
    const AVFrame *stored = picture->stored;
    const video_sift_format sift = (packer->alpha ? video_choose_alpha_format : video_choose_sift_format)(stored);
    video_frame *frame = &buffer->frame;
    *frame = describe(picture, &sift);

    copy_list list = {0};
    const AVFrame *for_sift = video_reformat(&packer->for_sift, stored, sift.ffmpeg, err);
    if (!for_sift)
        return false;
    add_plane(&list, for_sift, 0, frame->width, frame->height, sift.pixel_bytes);
    if (packer->display) {
        const AVFrame *yuv = video_reformat(&packer->for_display, stored, video_choose_display_format(stored), err);
        if (!yuv)
            return false;
        add_display_planes(&list, frame, yuv, picture->orientation.transpose);
    }

    if (!video_buffer_reserve(buffer, list.bytes, err))
        return false;
    for (plane_copy *copy = list.copies; copy < list.copies + list.count; copy++) {
        copy->to.pixels = buffer->host + copy->offset;
        video_copy_upright(copy->to, copy->from, copy->from_stride, copy->pixel_bytes, picture->orientation);
    }
    frame->image.pixels = list.copies[0].to.pixels;
    frame->image.stride = list.copies[0].to.stride;
    for (int i = 0; packer->display && i < 3; i++)
        frame->planes[i] = list.copies[list.count - 3 + i].to;
    return true;
}

void video_packer_free(video_packer *packer)
{
    video_reformatter_free(&packer->for_sift);
    video_reformatter_free(&packer->for_display);
}
