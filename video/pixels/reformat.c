#include "video/pixels/convert.h"

#include "video/error.h"
#include "video/pixels/pixel_format.h"

#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

static bool fits(const video_converter *converter, const AVFrame *frame, enum AVPixelFormat format)
{
    const AVFrame *result = converter->result;
    return result && converter->from == frame->format && result->format == format && result->width == frame->width &&
           result->height == frame->height;
}

/* Calling both sides full range leaves the levels alone. sws_getContext() would choose its method before it knew that.
 */
static bool rebuild(video_converter *converter, const AVFrame *frame, enum AVPixelFormat format, siftcu_error *err)
{
    video_converter_free(converter);
    *converter = (video_converter){.scaler = sws_alloc_context(), .from = frame->format};
    if (!converter->scaler)
        return VIDEO_FAIL(err, "out of memory");
    const char *name = av_get_pix_fmt_name(frame->format);
    char settings[256];
    snprintf(settings, sizeof settings,
             "srcw=%d:srch=%d:src_format=%s:src_range=1:dstw=%d:dsth=%d:dst_format=%s:dst_range=1:"
             "sws_flags=bilinear+accurate_rnd+full_chroma_int",
             frame->width, frame->height, name, frame->width, frame->height, av_get_pix_fmt_name(format));
    int result = av_set_options_string(converter->scaler, settings, "=", ":");
    if (result >= 0)
        result = sws_init_context(converter->scaler, NULL, NULL);
    if (result < 0)
        return VIDEO_FAIL(err, "cannot convert %s pixels: %s", name, av_err2str(result));
    return video_reserve_frame(&converter->result, format, frame->width, frame->height, err);
}

const AVFrame *video_reformat(video_converter *converter, const AVFrame *frame, enum AVPixelFormat format,
                              siftcu_error *err)
{
    if (frame->format == format)
        return frame;
    if (!fits(converter, frame, format) && !rebuild(converter, frame, format, err))
        return NULL;
    const int rows = sws_scale(converter->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
                               frame->height, converter->result->data, converter->result->linesize);
    return video_check(rows, err) ? converter->result : NULL;
}

void video_converter_free(video_converter *converter)
{
    sws_freeContext(converter->scaler);
    av_frame_free(&converter->result);
    av_frame_free(&converter->scratch);
}
