#include "video/encode/scaler.h"

#include "video/error.h"
#include "video/pixels/pixel_format.h"

#include <libavutil/opt.h>
#include <libswscale/swscale.h>

#define UNCHANGED (1 << 16) /* contrast and saturation */

/* The ranges are given before libswscale chooses its method, which for some formats would ignore them. */
static bool rebuild(video_scaler *scaler, const AVCodecContext *codec, const AVFrame *frame, siftcu_error *err)
{
    sws_freeContext(scaler->context);
    *scaler = (video_scaler){sws_alloc_context(), frame->format,      frame->width,
                             frame->height,       frame->color_range, scaler->result};
    if (!scaler->context)
        return VIDEO_FAIL(err, "out of memory");
    const bool from_full = frame->color_range == AVCOL_RANGE_JPEG, to_full = codec->color_range == AVCOL_RANGE_JPEG;
    const bool from_rgb = video_is_rgb(av_pix_fmt_desc_get(frame->format));
    char settings[256];
    snprintf(settings, sizeof settings,
             "srcw=%d:srch=%d:src_format=%s:src_range=%d:dstw=%d:dsth=%d:dst_format=%s:dst_range=%d:"
             "sws_flags=%s+accurate_rnd",
             frame->width, frame->height, av_get_pix_fmt_name(frame->format), from_full && !from_rgb, codec->width,
             codec->height, av_get_pix_fmt_name(codec->pix_fmt), to_full, from_rgb ? "bilinear" : "bicubic");
    if (!video_check(av_set_options_string(scaler->context, settings, "=", ":"), err) ||
        !video_check(sws_init_context(scaler->context, NULL, NULL), err))
        return false;
    if (from_rgb == video_is_rgb(av_pix_fmt_desc_get(codec->pix_fmt)))
        return true;
    const int *matrix = sws_getCoefficients((int)(from_rgb ? codec->colorspace : frame->colorspace));
    return video_check(
        sws_setColorspaceDetails(scaler->context, matrix, from_full, matrix, to_full, 0, UNCHANGED, UNCHANGED), err);
}

static bool reads(const video_scaler *scaler, const AVFrame *frame)
{
    return scaler->context && scaler->format == frame->format && scaler->width == frame->width &&
           scaler->height == frame->height && scaler->range == (int)frame->color_range;
}

AVFrame *video_scale_for(video_scaler *scaler, const AVCodecContext *codec, AVFrame *frame, siftcu_error *err)
{
    if (frame->format == codec->pix_fmt && frame->width == codec->width && frame->height == codec->height &&
        (frame->color_range == AVCOL_RANGE_JPEG) == (codec->color_range == AVCOL_RANGE_JPEG))
        return frame;
    if ((!reads(scaler, frame) && !rebuild(scaler, codec, frame, err)) ||
        !video_reserve_frame(&scaler->result, codec->pix_fmt, codec->width, codec->height, err) ||
        !video_check(av_frame_make_writable(scaler->result), err))
        return NULL;
    const int rows = sws_scale(scaler->context, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height,
                               scaler->result->data, scaler->result->linesize);
    return video_check(rows, err) ? scaler->result : NULL;
}

void video_scaler_free(video_scaler *scaler)
{
    sws_freeContext(scaler->context);
    av_frame_free(&scaler->result);
}
