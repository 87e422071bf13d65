#include "video/decode/decoder.h"

#include "video/decode/nvdec.h"
#include "video/error.h"
#include "video/ffmpeg_log.h"
#include "video/limit.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <libavutil/video_enc_params.h>

#define SPARE_SURFACES 4 /* some streams keep more frames than they declare */

typedef enum nvdec_state {
    NVDEC_UNUSED,
    NVDEC_UNTRIED,
    NVDEC_OFFERED, /* the stream's format, which it may yet refuse */
    NVDEC_WORKING,
    NVDEC_REFUSED,
} nvdec_state;

struct video_decoder {
    video_log log; /* first, so that the codec's `opaque` points at both */
    atomic_bool too_large;
    video_decoder_params params;
    video_feed feed;
    AVCodecContext *codec;
    AVPacket *packet; /* the last one sent */
    nvdec_state nvdec;
    int64_t first_pts; /* earlier frames are discarded; AV_NOPTS_VALUE once one has passed */
    bool fed, draining, gave_frame;
    bool joining;        /* it started in mid-stream, so faults before the first frame are expected */
    video_damage faults; /* since the last frame */
};

/* Whether software may take over from NVDEC, which failed for this reason. */
static bool allow_software(const video_decoder *decoder, const siftcu_error *reason)
{
    const video_decoder_params *params = &decoder->params;
    if (!params->insist && params->device != VIDEO_NO_DEVICE && params->fell_back)
        params->fell_back(reason->message);
    return !params->insist;
}

static void explain_refusal(const AVCodecContext *codec, siftcu_error *err)
{
    (void)VIDEO_FAIL(err, "this GPU's NVDEC cannot decode %dx%d %s", codec->width, codec->height,
                     avcodec_get_name(codec->codec_id));
}

/* FFmpeg calls this at each change of format, and again without CUDA if NVDEC refuses. NVDEC would rescale an odd
 * size. */
static enum AVPixelFormat choose_format(AVCodecContext *codec, const enum AVPixelFormat *formats)
{
    video_decoder *decoder = codec->opaque;
    const bool working = decoder->nvdec == NVDEC_WORKING;
    enum AVPixelFormat software = AV_PIX_FMT_NONE;
    for (; *formats != AV_PIX_FMT_NONE; formats++) {
        if (*formats == AV_PIX_FMT_CUDA && codec->coded_width % 2 == 0 && codec->coded_height % 2 == 0) {
            decoder->nvdec = working ? NVDEC_WORKING : NVDEC_OFFERED;
            return AV_PIX_FMT_CUDA;
        }
        if (!(av_pix_fmt_desc_get(*formats)->flags & AV_PIX_FMT_FLAG_HWACCEL))
            software = *formats;
    }
    siftcu_error reason;
    explain_refusal(codec, &reason);
    /* In mid-stream this codec goes on, since it holds frames. At the start a threaded one takes its place. */
    if (working && allow_software(decoder, &reason))
        return software;
    decoder->nvdec = NVDEC_REFUSED;
    return AV_PIX_FMT_NONE;
}

static bool check_size(video_decoder *decoder, int width, int height)
{
    const bool allowed = !video_is_past_limit(width, height);
    if (!allowed)
        decoder->too_large = true;
    return allowed;
}

/* FFmpeg's own option has no limit on a side, and does not tell that it was the reason for a refusal. */
static int allocate_picture(AVCodecContext *codec, AVFrame *frame, int flags)
{
    video_decoder *decoder = codec->opaque;
    if (!check_size(decoder, codec->width, codec->height))
        return AVERROR(ERANGE);
    /* Webcams put tags before each sound picture that FFmpeg logs as errors. */
    if (codec->codec_id == AV_CODEC_ID_MJPEG)
        decoder->log = 0;
    return avcodec_default_get_buffer2(codec, frame, flags);
}

/* H.264 logs errors for sound streams too: for cameras' private messages, and for references from before a cut. It
 * conceals whatever pixels it has lost, which it logs as information, and flags only where no other thread has the
 * frame. A JPEG without its end gets only a warning. */
static bool has_logged_damage(video_decoder *decoder)
{
    const unsigned levels = atomic_exchange(&decoder->log, 0);
    if (decoder->codec->codec_id == AV_CODEC_ID_MJPEG && decoder->params.photographs)
        return levels & (VIDEO_LOGGED_ERROR | VIDEO_LOGGED_WARNING);
    return levels & (decoder->codec->codec_id == AV_CODEC_ID_H264 ? VIDEO_LOGGED_INFO : VIDEO_LOGGED_ERROR);
}

/* Takes over the reference to NVDEC, which may be NULL. */
static bool open_codec(video_decoder *decoder, const AVCodec *kind, AVBufferRef *nvdec, siftcu_error *err)
{
    const video_decoder_params *params = &decoder->params;
    avcodec_free_context(&decoder->codec);
    decoder->nvdec = nvdec ? NVDEC_UNTRIED : NVDEC_UNUSED;
    AVCodecContext *codec = decoder->codec = avcodec_alloc_context3(kind);
    int result = codec ? avcodec_parameters_to_context(codec, params->codec) : AVERROR(ENOMEM);
    if (result >= 0) {
        video_log_decoder(codec, &decoder->log);
        codec->pkt_timebase = params->time_base;
        codec->get_buffer2 = allocate_picture;
#if LIBAVCODEC_VERSION_MAJOR < 60
        AV_NOWARN_DEPRECATED(codec->thread_safe_callbacks = true;)
#endif
        codec->apply_cropping = false; /* FFmpeg would leave on a left or top margin */
        codec->thread_count = nvdec ? 1 : params->threads;
        if (params->masks)
            codec->export_side_data = AV_CODEC_EXPORT_DATA_VIDEO_ENC_PARAMS;
        if (params->low_delay)
            codec->thread_type = FF_THREAD_SLICE;
        if (nvdec) {
            FFSWAP(AVBufferRef *, codec->hw_device_ctx, nvdec);
            codec->get_format = choose_format;
            codec->extra_hw_frames = SPARE_SURFACES;
#ifdef AV_HWACCEL_FLAG_UNSAFE_OUTPUT
            /* FFmpeg would copy each surface lest too many be held, but each is detached before the next comes. */
            codec->hwaccel_flags |= AV_HWACCEL_FLAG_UNSAFE_OUTPUT;
#endif
        }
        result = avcodec_open2(codec, kind, NULL);
    }
    av_buffer_unref(&nvdec);
    if (result < 0 && decoder->too_large)
        return video_explain_limit(err);
    if (result < 0)
        return VIDEO_FAIL(err, "cannot start the %s decoder: %s", kind->name, av_err2str(result));
    decoder->log = 0; /* of headers that it has made sense of */
    return true;
}

static bool open_software(video_decoder *decoder, siftcu_error *err)
{
    const enum AVCodecID id = decoder->params.codec->codec_id;
    const AVCodec *kind = avcodec_find_decoder(id);
    if (!kind)
        return VIDEO_FAIL(err, "FFmpeg has no decoder for its video (%s)", avcodec_get_name(id));
    return open_codec(decoder, kind, NULL, err);
}

static bool open_nvdec(video_decoder *decoder, siftcu_error *err)
{
    if (decoder->params.device == VIDEO_NO_DEVICE)
        return VIDEO_FAIL(err, "NVDEC needs the CUDA back end");
    const enum AVCodecID id = decoder->params.codec->codec_id;
    const AVCodec *kind = video_nvdec_find_decoder(id);
    if (!kind)
        return VIDEO_FAIL(err, "this FFmpeg cannot decode %s on NVDEC", avcodec_get_name(id));
    AVBufferRef *nvdec = NULL;
    return video_nvdec_open(&nvdec, decoder->params.device, err) && open_codec(decoder, kind, nvdec, err);
}

bool video_decoder_open(video_decoder **out, const video_decoder_params *params, video_feed feed, siftcu_error *err)
{
    video_decoder *decoder = *out = video_allocate(sizeof *decoder, err);
    if (!decoder)
        return false;
    *decoder =
        (video_decoder){.params = *params, .feed = feed, .packet = av_packet_alloc(), .first_pts = AV_NOPTS_VALUE};
    if (!decoder->packet)
        return VIDEO_FAIL(err, "out of memory");
    return open_nvdec(decoder, err) || (allow_software(decoder, err) && open_software(decoder, err));
}

void video_decoder_close(video_decoder *decoder)
{
    if (!decoder)
        return;
    avcodec_free_context(&decoder->codec);
    av_packet_free(&decoder->packet);
    free(decoder);
}

/* Sends the next packet, or at the end starts to drain. Returns the codec's answer. */
static int send_next_packet(video_decoder *decoder)
{
    AVPacket *packet = decoder->packet;
    if (decoder->nvdec == NVDEC_OFFERED)
        decoder->nvdec = NVDEC_WORKING;
    av_packet_unref(packet);
    decoder->draining = !decoder->feed.next(decoder->feed.state, packet);
    if (decoder->draining)
        return avcodec_send_packet(decoder->codec, NULL);
    if (!decoder->fed && !(packet->flags & AV_PKT_FLAG_KEY))
        decoder->joining = !(decoder->codec->codec_descriptor->props & AV_CODEC_PROP_INTRA_ONLY);
    decoder->fed = true;
    if (packet->flags & AV_PKT_FLAG_CORRUPT)
        decoder->faults.flawed = 1;
    return avcodec_send_packet(decoder->codec, packet);
}

static bool fall_back_to_software(video_decoder *decoder, siftcu_error *err)
{
    explain_refusal(decoder->codec, err);
    if (!allow_software(decoder, err))
        return false;
    decoder->log = 0;
    if (!open_software(decoder, err))
        return false;
    const int result = avcodec_send_packet(decoder->codec, decoder->packet);
    decoder->faults.lost += result < 0;
    if (result == AVERROR(ENOMEM))
        return VIDEO_FAIL(err, "out of memory while decoding");
    return true;
}

static video_status receive(video_decoder *decoder, AVFrame *frame, siftcu_error *err)
{
    for (;;) {
        int result = avcodec_receive_frame(decoder->codec, frame);
        if (result == 0 && !check_size(decoder, frame->width - (int)(frame->crop_left + frame->crop_right),
                                       frame->height - (int)(frame->crop_top + frame->crop_bottom)))
            result = AVERROR(ERANGE);
        if (result == 0 && frame->pts >= decoder->first_pts)
            return VIDEO_FRAME;
        if (result == AVERROR_EOF || (result == AVERROR(EAGAIN) && decoder->draining))
            return VIDEO_END;
        if (result == AVERROR(EAGAIN))
            result = send_next_packet(decoder);

        if (decoder->nvdec == NVDEC_REFUSED) {
            if (!fall_back_to_software(decoder, err))
                return VIDEO_FAILED;
        } else if (result == AVERROR(ENOMEM)) {
            return VIDEO_FAIL_AS(VIDEO_FAILED, err, "out of memory while decoding");
        } else if (result < 0) {
            decoder->faults.lost++;
            check_size(decoder, decoder->codec->width, decoder->codec->height);
        }
    }
}

/* Of the codecs that can be either, H.264 shows it only by its quantiser, and EXR's floats are taken as exact. */
static bool is_lossless(const AVCodecContext *codec, const AVFrame *frame)
{
    const AVFrameSideData *coding = av_frame_get_side_data(frame, AV_FRAME_DATA_VIDEO_ENC_PARAMS);
    if (coding && codec->codec_id == AV_CODEC_ID_H264)
        return ((const AVVideoEncParams *)coding->data)->qp == 0;
#ifdef AV_FRAME_FLAG_LOSSLESS
    const bool flagged = frame->flags & AV_FRAME_FLAG_LOSSLESS;
#else
    const bool flagged = codec->properties & FF_CODEC_PROPERTY_LOSSLESS;
#endif
    return (codec->codec_descriptor->props & (AV_CODEC_PROP_LOSSY | AV_CODEC_PROP_LOSSLESS)) ==
               AV_CODEC_PROP_LOSSLESS ||
           flagged || codec->codec_id == AV_CODEC_ID_EXR;
}

/* As the ffmpeg command does, from the version that reads them. */
static void add_container_margins(AVFrame *frame, const AVCodecParameters *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    const AVPacketSideData *side =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, AV_PKT_DATA_FRAME_CROPPING);
    if (!side || side->size < 16)
        return;
    const size_t top = frame->crop_top + AV_RL32(side->data), bottom = frame->crop_bottom + AV_RL32(side->data + 4);
    const size_t left = frame->crop_left + AV_RL32(side->data + 8),
                 right = frame->crop_right + AV_RL32(side->data + 12);
    if (top + bottom >= (size_t)frame->height || left + right >= (size_t)frame->width)
        return;
    frame->crop_top = top;
    frame->crop_bottom = bottom;
    frame->crop_left = left;
    frame->crop_right = right;
#else
    (void)frame;
    (void)codec;
#endif
}

/* PFM is stored bottom row first. FFmpeg 5.1 leaves it so; later versions turn it by a negative stride. */
static void turn_pfm_over(AVFrame *frame, const AVCodecParameters *codec)
{
    for (int i = 0; codec->codec_id == AV_CODEC_ID_PFM && frame->linesize[i] > 0; i++) {
        frame->data[i] += (ptrdiff_t)(frame->height - 1) * frame->linesize[i];
        frame->linesize[i] = -frame->linesize[i];
    }
}

static bool finish_picture(video_decoder *decoder, video_picture *picture, siftcu_error *err)
{
    decoder->faults.flawed |= has_logged_damage(decoder) || picture->stored->decode_error_flags;
    if (decoder->joining)
        decoder->faults = (video_damage){0};
    decoder->joining = false;
    decoder->gave_frame = true;
    decoder->first_pts = AV_NOPTS_VALUE;

    picture->lossless = is_lossless(decoder->codec, picture->stored);
    picture->on_device = picture->stored->format == AV_PIX_FMT_CUDA;
    if (picture->on_device)
        picture->device_bits = av_pix_fmt_desc_get(decoder->codec->sw_pix_fmt)->comp[0].depth;
    if (picture->on_device && !video_nvdec_detach(&picture->stored, decoder->params.luma_only, err))
        return false;
    add_container_margins(picture->stored, decoder->params.codec);
    if (!video_check(av_frame_apply_cropping(picture->stored, AV_FRAME_CROP_UNALIGNED), err))
        return false;
    turn_pfm_over(picture->stored, decoder->params.codec);
    return true;
}

static bool finish_stream(video_decoder *decoder, siftcu_error *err)
{
    decoder->faults.flawed |= has_logged_damage(decoder);
    if (decoder->gave_frame || decoder->first_pts != AV_NOPTS_VALUE)
        return true;
    if (decoder->too_large)
        return video_explain_limit(err);
    return VIDEO_FAIL(err, VIDEO_UNREADABLE);
}

video_status video_decoder_read(video_decoder *decoder, video_picture *out, siftcu_error *err)
{
    *out = (video_picture){.stored = av_frame_alloc()};
    if (!out->stored)
        return VIDEO_FAIL_AS(VIDEO_FAILED, err, "out of memory");
    video_status status = receive(decoder, out->stored, err);
    if (status == VIDEO_FRAME && !finish_picture(decoder, out, err))
        status = VIDEO_FAILED;
    if (status == VIDEO_END && !finish_stream(decoder, err))
        status = VIDEO_FAILED;
    FFSWAP(video_damage, out->faults, decoder->faults);
    if (atomic_exchange(&decoder->too_large, false))
        video_explain_limit(&out->faults.cause);
    return status;
}

void video_decoder_jump(video_decoder *decoder, int64_t pts, bool resets)
{
    /* After a flush, FFmpeg's H.264 builds its NVDEC decoder anew, which takes as long as dozens of frames. */
    if (decoder->fed && (decoder->draining || !resets))
        avcodec_flush_buffers(decoder->codec);
    /* Having joined an open GOP, FFmpeg 5.1 withholds sound frames that it still has when the stream ends. */
    if (decoder->codec->codec_id == AV_CODEC_ID_H264)
        decoder->codec->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
    decoder->draining = false;
    decoder->joining = true;
    decoder->first_pts = pts;
}
