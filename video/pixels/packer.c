#include "video/pixels/packer.h"

#include "video/error.h"
#include "video/pixels/native.h"
#include "video/pixels/pixel_format.h"

#include <libavutil/common.h>
#include <libavutil/imgutils.h>

typedef struct copy_list {
    video_plane_copy copies[4];
    int count;
    video_orientation orientation;
} copy_list;

static void add_plane(copy_list *list, video_samples stored, int width, int height)
{
    list->copies[list->count++] = (video_plane_copy){
        .from = video_turn_upright(stored, width, height, list->orientation),
        .to = {.width = width, .height = height},
    };
}

/* Leaves Y, U and V as the list's last three planes. */
static void add_display_planes(copy_list *list, video_frame *frame, const AVFrame *yuv, video_samples for_sift)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(yuv->format);
    frame->chroma_shift_x = list->orientation.transpose ? layout->log2_chroma_h : layout->log2_chroma_w;
    frame->chroma_shift_y = list->orientation.transpose ? layout->log2_chroma_w : layout->log2_chroma_h;
    const video_samples luma = video_top_bytes(yuv, 0);
    if (luma.first != for_sift.first || for_sift.bytes > 1)
        add_plane(list, luma, frame->width, frame->height);
    for (int component = 1; component < 3; component++)
        add_plane(list, video_top_bytes(yuv, component), AV_CEIL_RSHIFT(frame->width, frame->chroma_shift_x),
                  AV_CEIL_RSHIFT(frame->height, frame->chroma_shift_y));
}

/* swscale cannot reach the device, but NVDEC's formats all serve as they are. */
static const AVFrame *reformat(video_converter *converter, const AVFrame *frame, bool on_device,
                               enum AVPixelFormat format, siftcu_error *err)
{
    if (!on_device || frame->format == format)
        return video_reformat(converter, frame, format, err);
    return VIDEO_FAIL_AS(NULL, err, "cannot use NVDEC's %s pixels; try --decoder software",
                         av_get_pix_fmt_name(frame->format));
}

static video_origin find_origin(const AVFrame *stored, bool on_device, bool interleaved)
{
    if (on_device)
        return (video_origin){.on_device = stored->buf[0]};
    if (!interleaved || stored->linesize[0] < 0 || av_pix_fmt_desc_get(stored->format)->nb_components != 3)
        return (video_origin){0};
    const size_t last_row = av_image_get_linesize(stored->format, stored->width, 0);
    return (video_origin){.packed = {stored->data[0], (size_t)stored->linesize[0] * (stored->height - 1) + last_row}};
}

static video_frame describe(const video_options *options, video_frame frame, const AVFrame *stored,
                            const video_sift_format *sift)
{
    const bool transpose = frame.orientation.transpose;
    const double aspect = stored->sample_aspect_ratio.num > 0 ? av_q2d(stored->sample_aspect_ratio) : 1;
    frame.pixel_aspect = transpose ? 1 / aspect : aspect;
    frame.portable &= frame.file != NULL;
    video_describe_colours(&frame, stored);
    frame.image = (siftcu_image)SIFTCU_IMAGE_DEFAULTS;
    frame.image.width = frame.width = transpose ? stored->height : stored->width;
    frame.image.height = frame.height = transpose ? stored->width : stored->height;
    frame.image.format = sift->format;
    frame.image.black = options->black.given ? options->black.value * sift->unit : sift->black;
    frame.image.white = options->white.given ? options->white.value * sift->unit : sift->white;
    return frame;
}

/* The picture over the range that the library takes for it: in 8 bits, unless it has that range already. */
static const AVFrame *stretch(video_packer *packer, const AVFrame *stored, const AVFrame *luma, siftcu_image image,
                              siftcu_error *err)
{
    image.pixels = luma->data[0];
    image.width = luma->width;
    image.height = luma->height;
    image.stride = luma->linesize[0];
    float black, white;
    if (siftcu_find_range(&image, &black, &white, err) != SIFTCU_OK)
        return NULL;
    if (image.format == SIFTCU_FORMAT_GREY16 && black == 0 && white == UINT16_MAX)
        return stored;
    const AVFrame *deep = luma;
    if (av_pix_fmt_desc_get(stored->format)->nb_components >= 3 && image.format == SIFTCU_FORMAT_GREY_FLOAT)
        deep = stored;
    else if (av_pix_fmt_desc_get(stored->format)->nb_components >= 3)
        deep = video_reformat(&packer->for_stretch, stored, AV_PIX_FMT_GBRP16, err);
    return deep ? video_stretch(&packer->stretched, deep, black, white, err) : NULL;
}

/* Gives the YUV to show, and says in the frame how to read it. */
static const AVFrame *prepare_display(video_packer *packer, video_frame *frame, const AVFrame *shown, bool on_device,
                                      const AVFrame *luma, const video_sift_format *sift, siftcu_error *err)
{
    if (isnan(sift->white)) {
        shown = stretch(packer, shown, luma, frame->image, err);
        if (!shown)
            return NULL;
        frame->full_range = true;
        frame->black = 0;
        frame->white = UINT8_MAX;
    } else {
        const float scale = (frame->full_range ? 255 : 235) / sift->white;
        frame->black = frame->image.black * scale;
        frame->white = frame->image.white * scale;
    }
    return reformat(&packer->for_display, shown, on_device, video_choose_display_format(shown), err);
}

static bool copy_tags(video_buffer *buffer, const AVFrame *stored, siftcu_error *err)
{
    av_frame_free(&buffer->tags);
    buffer->frame.native.tags = buffer->tags = av_frame_alloc();
    if (!buffer->tags || av_frame_copy_props(buffer->tags, stored) < 0)
        return VIDEO_FAIL(err, "out of memory");
    if (buffer->frame.full_range) /* which the format alone may have said */
        buffer->tags->color_range = AVCOL_RANGE_JPEG;
    return true;
}

/* Leaves the native planes as the list's last. */
static bool add_native_planes(copy_list *list, video_packer *packer, const video_picture *picture, video_buffer *buffer,
                              video_samples for_sift, siftcu_error *err)
{
    const AVFrame *plain = reformat(&packer->for_native, picture->stored, picture->on_device,
                                    video_choose_native_format(picture->stored), err);
    if (!plain)
        return false;
    video_frame *frame = &buffer->frame;
    video_native *native = &frame->native;
    *native = video_describe_native(plain, picture->device_bits, list->orientation);
    const video_samples first = video_native_samples(plain, 0);
    if (first.first != for_sift.first || first.bytes != for_sift.bytes)
        add_plane(list, first, frame->width, frame->height);
    for (int i = 1; i < native->count; i++)
        add_plane(list, video_native_samples(plain, i), AV_CEIL_RSHIFT(frame->width, native->chroma_shift_x),
                  AV_CEIL_RSHIFT(frame->height, native->chroma_shift_y));
    return copy_tags(buffer, picture->stored, err);
}

static void take_last_planes(video_plane *planes, int count, const copy_list *list)
{
    for (int i = 0; i < count; i++)
        planes[i] = list->copies[list->count - count + i].to;
}

bool video_pack(video_packer *packer, const video_picture *picture, video_buffer *buffer, siftcu_error *err)
{
    const video_source_params *params = packer->params;
    const AVFrame *stored = picture->stored;
    if (params->mask && !(stored = video_make_mask(&packer->mask, stored, picture->lossless, err)))
        return false;
    const video_sift_format sift = video_choose_sift_format(stored);
    video_frame *frame = &buffer->frame;
    *frame = describe(&params->options, picture->frame, stored, &sift);
    if (frame->image.white <= frame->image.black)
        return VIDEO_FAIL(err, "white (%g) must be above black (%g)", frame->image.white / sift.unit,
                          frame->image.black / sift.unit);

    copy_list list = {.orientation = frame->orientation};
    const AVFrame *for_sift = sift.format == SIFTCU_FORMAT_GREY_FLOAT
                                  ? video_float_luma(&packer->for_sift, stored, err)
                                  : reformat(&packer->for_sift, stored, picture->on_device, sift.ffmpeg, err);
    if (!for_sift)
        return false;
    const video_samples samples = video_sift_samples(for_sift, &sift);
    add_plane(&list, samples, frame->width, frame->height);
    const bool display = params->display || (params->converting && !frame->portable);
    if (display) {
        const AVFrame *yuv = prepare_display(packer, frame, stored, picture->on_device, for_sift, &sift, err);
        if (!yuv)
            return false;
        add_display_planes(&list, frame, yuv, samples);
    } else if (params->native && !add_native_planes(&list, packer, picture, buffer, samples, err)) {
        return false;
    }

    const bool interleaved = for_sift == stored && samples.x_step > samples.bytes;
    buffer->context = packer->context;
    buffer->uploads = packer->uploads;
    if (!video_buffer_fill(buffer, list.copies, list.count, find_origin(stored, picture->on_device, interleaved), err))
        return false;
    frame->memory = frame->image.memory = buffer->uploads ? SIFTCU_MEMORY_DEVICE : SIFTCU_MEMORY_HOST;
    frame->stream = frame->image.stream = buffer->stream;
    frame->image.pixels = list.copies[0].to.pixels;
    frame->image.stride = list.copies[0].to.stride;
    take_last_planes(frame->planes, display ? 3 : 0, &list);
    take_last_planes(frame->native.planes, frame->native.count, &list);
    return true;
}

void video_packer_free(video_packer *packer)
{
    video_converter_free(&packer->for_sift);
    video_converter_free(&packer->for_stretch);
    video_converter_free(&packer->for_display);
    video_converter_free(&packer->for_native);
    video_converter_free(&packer->stretched);
    video_converter_free(&packer->mask);
}
