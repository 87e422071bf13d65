#include "video/encode/codec.h"

#include "video/encode/hdr.h"
#include "video/error.h"
#include "video/pixels/pixel_format.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#define ONLY_LIMITED_RANGE "dnxhd,mpeg2video,mpeg4,prores"
#define FINEST_QUANTISER 2
#define MPEG4_TICKS_PER_SECOND 60000 /* it counts them in 16 bits */

/* How an encoder is made to lose nothing that shows, at a speed that suits long videos. */
typedef struct recipe {
    const char *names;
    const char *quality_option; /* NULL for a fixed quantiser */
    float quality;
    const char *options;
    const char *own_settings; /* the option that takes them in the encoder's own words, if they are x264's */
} recipe;

static const recipe recipes[] = {
    {"libx264,libx264rgb", "crf", 15, "preset=veryfast", "x264-params"},
    {"libx265", "crf", 15, "preset=veryfast", "x265-params"},
    {"h264_nvenc,hevc_nvenc,av1_nvenc", "cq", 17, "preset=p5:rc=vbr", NULL},
    {"libvpx-vp9,libaom-av1", "crf", 15, "cpu-used=4:row-mt=1", NULL},
    {"libsvtav1", "crf", 18, "", NULL},
    {"librav1e", "qp", 40, "", NULL},
    {"prores,prores_aw,prores_ks", NULL, VIDEO_DEFAULT_QUALITY, "", NULL},
    {"ALL", NULL, FINEST_QUANTISER, "", NULL},
};

// clang-format off
static const enum AVPixelFormat y4m_formats[] = {
    AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV420P16,
    AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV422P12, AV_PIX_FMT_YUV422P16,
    AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV444P16,
    AV_PIX_FMT_GRAY8,   AV_PIX_FMT_GRAY10,    AV_PIX_FMT_GRAY12,    AV_PIX_FMT_GRAY16,
    AV_PIX_FMT_NONE,
};
// clang-format on

static const recipe *find_recipe(const AVCodec *kind)
{
    const recipe *found = recipes;
    while (!av_match_name(kind->name, found->names))
        found++;
    return found;
}

bool video_encoder_exists(const char *name)
{
    const AVCodec *kind = avcodec_find_encoder_by_name(name);
    return kind && kind->type == AVMEDIA_TYPE_VIDEO;
}

/* Editors read deep video as HEVC, and seldom as H.264. */
static const char *choose_encoder(const video_muxer *muxer, const video_codec_params *params)
{
    if (video_muxer_is(muxer, VIDEO_Y4M))
        return "wrapped_avframe";
    if (params->encoding.encoder)
        return params->encoding.encoder;
    if (video_muxer_is(muxer, "webm"))
        return "libvpx-vp9";
    return video_is_deep(av_pix_fmt_desc_get(params->model->format)) ? "libx265" : "libx264";
}

static const enum AVPixelFormat *list_formats(const AVCodec *kind)
{
    if (kind->id == AV_CODEC_ID_WRAPPED_AVFRAME)
        return y4m_formats;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    (void)avcodec_get_supported_config(NULL, kind, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return kind->pix_fmts;
#endif
}

/* H.264 and HEVC cannot subsample an odd side. Unless an encoder is named, RGB becomes what every player shows. */
static enum AVPixelFormat choose_format(const AVCodec *kind, const video_codec_params *params)
{
    const AVFrame *model = params->model;
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(model->format);
    const bool deep = video_is_deep(layout);
    enum AVPixelFormat wanted = model->format;
    if (video_is_rgb(layout) && !params->encoding.encoder)
        wanted = deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
    layout = av_pix_fmt_desc_get(wanted);
    const bool is_odd = model->width % (1 << layout->log2_chroma_w) || model->height % (1 << layout->log2_chroma_h);
    if (is_odd && (kind->id == AV_CODEC_ID_H264 || kind->id == AV_CODEC_ID_HEVC))
        wanted = deep ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV444P;
    const enum AVPixelFormat *formats = list_formats(kind);
    return formats ? avcodec_find_best_pix_fmt_of_list(formats, wanted, false, NULL) : wanted;
}

/* Y4M has no tag for it, and FFmpeg reads it as BT.601. */
static enum AVColorSpace choose_matrix_for_rgb(const AVCodecContext *codec)
{
    if (codec->codec_id == AV_CODEC_ID_WRAPPED_AVFRAME)
        return AVCOL_SPC_SMPTE170M;
    return codec->color_primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_BT709;
}

static void describe_pictures(AVCodecContext *codec, const AVFrame *model)
{
    codec->width = model->width;
    codec->height = model->height;
    codec->sample_aspect_ratio = model->sample_aspect_ratio;
    codec->color_range = model->color_range;
    codec->colorspace = model->colorspace;
    codec->color_primaries = model->color_primaries;
    codec->color_trc = model->color_trc;
    codec->chroma_sample_location = model->chroma_location;
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(codec->pix_fmt);
    if (video_is_rgb(layout)) {
        codec->color_range = AVCOL_RANGE_JPEG;
        codec->colorspace = AVCOL_SPC_RGB;
    } else if (video_is_rgb(av_pix_fmt_desc_get(model->format))) {
        codec->color_range = AVCOL_RANGE_MPEG;
        codec->colorspace = choose_matrix_for_rgb(codec);
    } else if (av_match_name(avcodec_get_name(codec->codec_id), ONLY_LIMITED_RANGE)) {
        codec->color_range = AVCOL_RANGE_MPEG;
    }
    if (strstr(layout->name, "yuvj"))
        codec->color_range = AVCOL_RANGE_JPEG;
}

static void describe_times(AVCodecContext *codec, const video_codec_params *params)
{
    codec->time_base = params->time_base;
    if (codec->codec_id == AV_CODEC_ID_MPEG4 && codec->time_base.den > MPEG4_TICKS_PER_SECOND)
        codec->time_base = (AVRational){1, MPEG4_TICKS_PER_SECOND};
    if (codec->codec_id == AV_CODEC_ID_MPEG2VIDEO) /* it has only a rate */
        codec->time_base = av_inv_q(params->frame_rate);
    codec->framerate = params->frame_rate;
    codec->max_b_frames = 0; /* with them, uneven times would give the video a wrong length */
    if (params->fields == VIDEO_PROGRESSIVE) {
        codec->field_order = AV_FIELD_PROGRESSIVE;
        return;
    }
    codec->field_order = params->fields == VIDEO_TOP_FIELD_FIRST ? AV_FIELD_TT : AV_FIELD_BB;
    codec->flags |= AV_CODEC_FLAG_INTERLACED_DCT;
}

/* Left alone, FFmpeg's encoders of ProRes differ, and write less than the HQ that editors expect. */
static int choose_prores_profile(AVCodecContext *codec)
{
    enum { HQ = 3, FULL_CHROMA = 4 };
    codec->profile = av_pix_fmt_desc_get(codec->pix_fmt)->log2_chroma_w == 0 ? FULL_CHROMA : HQ;
    const int result = av_opt_set_int(codec->priv_data, "profile", codec->profile, 0);
    return result == AVERROR_OPTION_NOT_FOUND ? 0 : result;
}

static bool set_quality(AVCodecContext *codec, const recipe *way, float asked, siftcu_error *err)
{
    const float quality = asked == VIDEO_DEFAULT_QUALITY ? way->quality : asked;
    if (way->quality_option) {
        codec->bit_rate = 0;
        if (av_opt_set_double(codec->priv_data, way->quality_option, quality, 0) < 0)
            return VIDEO_FAIL(err, "%s has no quality of %g", codec->codec->name, quality);
    } else if (quality != VIDEO_DEFAULT_QUALITY) {
        codec->flags |= AV_CODEC_FLAG_QSCALE;
        codec->global_quality = (int)lroundf(quality * FF_QP2LAMBDA);
    }
    return true;
}

static int set_own_settings(AVCodecContext *codec, const char *option, const AVFrame *model)
{
    const bool is_x265 = codec->codec_id == AV_CODEC_ID_HEVC;
    char settings[VIDEO_HDR_SETTINGS_CHARS];
    /* x265 prints by itself. An open group's first frames could not be shown after a cut made there. */
    snprintf(settings, sizeof settings, "%s", is_x265 ? "log-level=none:open-gop=0" : "open-gop=0");
    video_hdr_add_settings(settings, model, is_x265);
    return av_opt_set(codec->priv_data, option, settings, 0);
}

static bool tune(AVCodecContext *codec, const video_codec_params *params, siftcu_error *err)
{
    const recipe *way = find_recipe(codec->codec);
    codec->thread_count = 0;
    codec->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL; /* for Motion JPEG of limited range */
    int result = way->options[0] ? av_set_options_string(codec->priv_data, way->options, "=", ":") : 0;
    if (result >= 0 && way->own_settings)
        result = set_own_settings(codec, way->own_settings, params->model);
    if (result >= 0 && codec->codec_id == AV_CODEC_ID_PRORES)
        result = choose_prores_profile(codec);
    if (result >= 0 && codec->codec_id == AV_CODEC_ID_DNXHD) /* its default takes only television's sizes */
        result =
            av_opt_set(codec->priv_data, "profile", codec->pix_fmt == AV_PIX_FMT_YUV422P ? "dnxhr_hq" : "dnxhr_hqx", 0);
    return video_check(result, err) && set_quality(codec, way, params->encoding.quality, err);
}

bool video_codec_open(AVCodecContext **out, const video_muxer *muxer, const video_codec_params *params,
                      siftcu_error *err)
{
    const char *name = choose_encoder(muxer, params);
    const AVCodec *kind = avcodec_find_encoder_by_name(name);
    if (!kind)
        return VIDEO_FAIL(err, "this FFmpeg was built without %s", name);
    if (!video_muxer_is(muxer, VIDEO_Y4M) && !video_muxer_holds(muxer, kind->id))
        return VIDEO_FAIL(err, "this kind of file cannot hold %s; write %s", avcodec_get_name(kind->id),
                          kind->id == AV_CODEC_ID_PRORES || kind->id == AV_CODEC_ID_DNXHD ? ".mov" : ".mkv");
    AVCodecContext *codec = *out = avcodec_alloc_context3(kind);
    if (!codec)
        return VIDEO_FAIL(err, "out of memory");
    codec->pix_fmt = choose_format(kind, params);
    describe_pictures(codec, params->model);
    describe_times(codec, params);
    if (muxer->format->oformat->flags & AVFMT_GLOBALHEADER)
        codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (!tune(codec, params, err))
        return false;
    const int result = avcodec_open2(codec, kind, NULL);
    if (result < 0 && strstr(name, "nvenc") && result != AVERROR(ENOMEM))
        return VIDEO_FAIL(err, "cannot start %s: it needs a GPU whose NVENC takes %dx%d %s, and its driver", name,
                          codec->width, codec->height, av_get_pix_fmt_name(codec->pix_fmt));
    if (result < 0)
        return VIDEO_FAIL(err, "cannot start %s for %dx%d %s: %s", name, codec->width, codec->height,
                          av_get_pix_fmt_name(codec->pix_fmt), av_err2str(result));
    return true;
}
