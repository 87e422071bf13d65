#include "video/encode/encoder.h"

#include "video/encode/codec.h"
#include "video/encode/copier.h"
#include "video/encode/hdr.h"
#include "video/encode/scaler.h"
#include "video/error.h"
#include "video/pixels/native.h"
#include "video/pixels/pixel_format.h"
#include "video/streams.h"

#define TICKS_PER_SECOND 360000 /* a whole number to a frame at all the usual rates */
#define LARGEST_RATE_TERM 100000
#define OVERLAY_QUALITY 18
#define COARSEST_TICK 0.001 /* seconds, of any container that is written */
#define MAX_WAVERING 1.0    /* seconds; a time that goes further back is of a new clock */

struct video_encoder {
    video_muxer muxer;
    AVCodecContext *codec;
    AVStream *stream;
    video_copier *copier; /* NULL if there is nothing to copy */
    char description[64];

    AVFrame *model;         /* describes the first picture to the codec, and then each that is added */
    video_orientation turn; /* from a native picture to the one that is stored */
    AVFrame *stored, *tagged;
    video_scaler scaler;
    AVPacket *packet;

    int64_t frame_ticks;
    int64_t last_ticks, shift; /* the last picture's time in the video, and what was added to its own to give that */
    bool has_frames, ends_early;
};

static bool create(video_encoder **out, FILE *file, const char *name, siftcu_error *err)
{
    video_encoder *encoder = *out = video_allocate(sizeof *encoder, err);
    if (!encoder)
        return false;
    encoder->model = av_frame_alloc();
    encoder->tagged = av_frame_alloc();
    encoder->packet = av_packet_alloc();
    if (!encoder->model || !encoder->tagged || !encoder->packet)
        return VIDEO_FAIL(err, "out of memory");
    return video_muxer_open(&encoder->muxer, file, name, err);
}

static bool is_y4m(const video_encoder *encoder)
{
    return video_muxer_is(&encoder->muxer, VIDEO_Y4M);
}

static bool add_stream(video_encoder *encoder, siftcu_error *err)
{
    const AVCodecContext *codec = encoder->codec;
    AVStream *stream = encoder->stream = avformat_new_stream(encoder->muxer.format, NULL);
    if (!stream || avcodec_parameters_from_context(stream->codecpar, codec) < 0 ||
        !video_hdr_copy_to_stream(stream, encoder->model))
        return VIDEO_FAIL(err, "out of memory");
    stream->time_base = codec->time_base;
    stream->avg_frame_rate = codec->framerate;
    stream->sample_aspect_ratio = codec->sample_aspect_ratio;
    if (codec->codec_id == AV_CODEC_ID_HEVC && video_muxer_is(&encoder->muxer, VIDEO_QUICKTIME_FAMILY))
        stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1'); /* Apple's programs refuse FFmpeg's own choice */
    return true;
}

/* Y4M has a rate, and no times. */
static bool open_video(video_encoder *encoder, video_codec_params params, double frame_duration, siftcu_error *err)
{
    params.model = encoder->model;
    params.frame_rate = av_d2q(1 / frame_duration, LARGEST_RATE_TERM);
    if (is_y4m(encoder))
        params.time_base = av_inv_q(params.frame_rate);
    else if (params.time_base.num == 0)
        params.time_base = (AVRational){1, TICKS_PER_SECOND};
    if (!video_codec_open(&encoder->codec, &encoder->muxer, &params, err))
        return false;
    const AVCodecContext *codec = encoder->codec;
    encoder->frame_ticks = FFMAX(llround(frame_duration / av_q2d(codec->time_base)), 1);
    snprintf(encoder->description, sizeof encoder->description, "%s, %s", is_y4m(encoder) ? "Y4M" : codec->codec->name,
             av_get_pix_fmt_name(codec->pix_fmt));
    return add_stream(encoder, err);
}

bool video_encoder_open(video_encoder **out, const video_encoder_params *params, siftcu_error *err)
{
    if (!create(out, params->file, params->name, err))
        return false;
    AVFrame *model = (*out)->model;
    model->format = AV_PIX_FMT_NV12;
    model->width = params->width;
    model->height = params->height;
    model->sample_aspect_ratio = (AVRational){1, 1};
    model->color_range = AVCOL_RANGE_MPEG;
    model->colorspace = AVCOL_SPC_BT709;
    model->color_primaries = AVCOL_PRI_BT709;
    model->color_trc = AVCOL_TRC_BT709;
    return open_video(*out, (video_codec_params){.encoding.quality = OVERLAY_QUALITY}, params->frame_duration, err) &&
           video_muxer_start(&(*out)->muxer, VIDEO_OVERLAY_SIGNATURE, err);
}

/* Gives a frame the size and the format that the picture has once it is turned. */
static bool shape_like(AVFrame *frame, const video_native *picture, video_orientation turn, siftcu_error *err)
{
    const video_plane *first = &picture->planes[0];
    frame->width = turn.transpose ? first->height : first->width;
    frame->height = turn.transpose ? first->width : first->height;
    frame->format = video_find_planar_format(picture, turn.transpose);
    if (frame->format == AV_PIX_FMT_NONE)
        return VIDEO_FAIL(err, "FFmpeg has no format for these pixels once they are upright");
    return true;
}

static bool make_model(video_encoder *encoder, const video_frame *first, const AVStream *source, siftcu_error *err)
{
    AVFrame *model = encoder->model;
    if (av_frame_copy_props(model, first->native.tags) < 0 || (source && !video_hdr_copy_to_frame(model, source)))
        return VIDEO_FAIL(err, "out of memory");
    if (first->orientation.transpose != encoder->turn.transpose && model->sample_aspect_ratio.num > 0)
        model->sample_aspect_ratio = av_inv_q(model->sample_aspect_ratio);
    return shape_like(model, &first->native, encoder->turn, err);
}

static bool tag_orientation(video_encoder *encoder, siftcu_error *err)
{
    const video_orientation orientation = video_orientation_inverse(encoder->turn);
    if (!orientation.transpose && !orientation.flip_x && !orientation.flip_y)
        return true;
    int32_t matrix[9];
    video_orientation_to_matrix(orientation, matrix);
    if (!video_add_side_data(encoder->stream, AV_PKT_DATA_DISPLAYMATRIX, matrix, sizeof matrix))
        return VIDEO_FAIL(err, "out of memory");
    return true;
}

static int64_t count_ticks(const video_encoder *encoder, double seconds)
{
    return llround(seconds / av_q2d(encoder->codec->time_base));
}

bool video_encoder_open_remake(video_encoder **out, const video_remake_params *params, siftcu_error *err)
{
    if (!create(out, params->file, params->name, err))
        return false;
    video_encoder *encoder = *out;
    const video_frame *first = params->first;
    const video_extras_header *header = video_extras_get_header(params->extras);
    const AVStream *source = header ? header->video : NULL;
    /* Only these have a tag for it that players heed, so elsewhere the pixels themselves stay upright. */
    if (source && video_muxer_is(&encoder->muxer, VIDEO_QUICKTIME_FAMILY))
        encoder->turn = video_orientation_inverse(first->orientation);
    video_codec_params codec = {.encoding = params->encoding, .fields = first->native.fields};
    if (source)
        codec.time_base = source->time_base;
    if (!make_model(encoder, first, source, err) || !open_video(encoder, codec, first->duration, err) ||
        !tag_orientation(encoder, err))
        return false;
    if (source && !is_y4m(encoder)) {
        if (!video_copier_open(&encoder->copier, &encoder->muxer, encoder->stream, params, err))
            return false;
        encoder->last_ticks = count_ticks(encoder, video_copier_lead(encoder->copier));
    }
    return video_muxer_start(&encoder->muxer, VIDEO_REMAKE_SIGNATURE, err);
}

static bool write_packet(video_encoder *encoder, AVPacket *packet, siftcu_error *err)
{
    const AVRational units = encoder->codec->time_base;
    if (encoder->copier && !video_copier_copy_until(encoder->copier, (double)packet->dts * av_q2d(units), err))
        return false;
    packet->duration = encoder->frame_ticks; /* counts only for the last */
    return video_muxer_write(&encoder->muxer, encoder->stream, packet, units, err);
}

/* NULL drains the codec. */
static bool encode(video_encoder *encoder, const AVFrame *frame, siftcu_error *err)
{
    int result = avcodec_send_frame(encoder->codec, frame);
    while (result >= 0 && (result = avcodec_receive_packet(encoder->codec, encoder->packet)) >= 0)
        if (!write_packet(encoder, encoder->packet, err))
            return false;
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF)
        return true;
    return video_check(result, err);
}

/* Beside sound, a time that repeats or wavers must not shift all that follow. */
static int64_t next_ticks(video_encoder *encoder, double time)
{
    const int64_t own = count_ticks(encoder, time), behind = encoder->last_ticks - (own + encoder->shift);
    if (!encoder->has_frames)
        encoder->shift = encoder->last_ticks - own;
    else if (behind >= 0 && encoder->copier && behind < count_ticks(encoder, MAX_WAVERING))
        return encoder->last_ticks += FFMAX(1, count_ticks(encoder, COARSEST_TICK));
    else if (behind >= 0)
        encoder->shift = encoder->last_ticks + encoder->frame_ticks - own;
    encoder->has_frames = true;
    return encoder->last_ticks = own + encoder->shift;
}

/* The pixels are the frame's, and the side data, such as captions, that of the tags. */
static bool add_frame(video_encoder *encoder, AVFrame *frame, const AVFrame *tags, double time, siftcu_error *err)
{
    const AVCodecContext *codec = encoder->codec;
    frame->color_range = tags->color_range;
    frame->colorspace = tags->colorspace;
    const AVFrame *scaled = video_scale_for(&encoder->scaler, codec, frame, err);
    AVFrame *tagged = encoder->tagged;
    if (!scaled || !video_check(av_frame_ref(tagged, scaled), err) ||
        !video_check(av_frame_copy_props(tagged, tags), err))
        return false;
    av_frame_remove_side_data(tagged, AV_FRAME_DATA_DISPLAYMATRIX);
    av_frame_remove_side_data(tagged, AV_FRAME_DATA_SEI_UNREGISTERED);
    tagged->pict_type = AV_PICTURE_TYPE_NONE;
    tagged->quality = codec->global_quality;
    tagged->sample_aspect_ratio = codec->sample_aspect_ratio;
    tagged->color_range = codec->color_range;
    tagged->colorspace = codec->colorspace;
    tagged->pts = next_ticks(encoder, time);
    const bool encoded = encode(encoder, tagged, err);
    av_frame_unref(tagged);
    return encoded;
}

static void leave_pixels(void *owner, uint8_t *pixels)
{
    (void)owner;
    (void)pixels;
}

/* Y4M and x264 are done with a picture before the call returns, so they need no copy. */
static bool borrow(AVFrame *frame, const video_plane *planes, int count, siftcu_error *err)
{
    for (int i = 0; i < count; i++) {
        frame->data[i] = planes[i].pixels;
        frame->linesize[i] = (int)planes[i].stride;
    }
    if (!frame->buf[0] && !(frame->buf[0] = av_buffer_create(NULL, 0, leave_pixels, NULL, 0)))
        return VIDEO_FAIL(err, "out of memory");
    return true;
}

bool video_encoder_add(video_encoder *encoder, const uint8_t *nv12, int stride, double time, siftcu_error *err)
{
    AVFrame *model = encoder->model;
    uint8_t *luma = (uint8_t *)nv12, *chroma = luma + (ptrdiff_t)stride * model->height;
    const video_plane planes[] = {{luma, .stride = stride}, {chroma, .stride = stride}};
    return borrow(model, planes, 2, err) && add_frame(encoder, model, model, time, err);
}

bool video_encoder_add_native(video_encoder *encoder, const video_native *picture, double time, siftcu_error *err)
{
    AVFrame *frame = encoder->model;
    if (!shape_like(frame, picture, encoder->turn, err))
        return false;
    if (is_y4m(encoder) && picture->shift == 0)
        return borrow(frame, picture->planes, picture->count, err) &&
               add_frame(encoder, frame, picture->tags, time, err);
    if (!video_reserve_frame(&encoder->stored, frame->format, frame->width, frame->height, err) ||
        !video_check(av_frame_make_writable(encoder->stored), err))
        return false;
    video_store_native(encoder->stored, picture, encoder->turn);
    return add_frame(encoder, encoder->stored, picture->tags, time, err);
}

void video_encoder_end_early(video_encoder *encoder)
{
    encoder->ends_early = true;
}

const char *video_encoder_describe(const video_encoder *encoder)
{
    return encoder->description;
}

bool video_encoder_finish(video_encoder *encoder, siftcu_error *err)
{
    const double end = (double)(encoder->last_ticks + encoder->frame_ticks) * av_q2d(encoder->codec->time_base);
    return encode(encoder, NULL, err) &&
           (!encoder->copier || video_copier_finish(encoder->copier, encoder->ends_early ? end : INFINITY, err)) &&
           video_check(av_write_trailer(encoder->muxer.format), err);
}

void video_encoder_free(video_encoder *encoder)
{
    if (!encoder)
        return;
    video_copier_free(encoder->copier);
    av_packet_free(&encoder->packet);
    av_frame_free(&encoder->model);
    av_frame_free(&encoder->stored);
    av_frame_free(&encoder->tagged);
    video_scaler_free(&encoder->scaler);
    avcodec_free_context(&encoder->codec);
    video_muxer_close(&encoder->muxer);
    free(encoder);
}
