#include "video/pixels/reformat.h"

#include "video/error.h"
#include "video/pixels/pixel_format.h"

#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

static bool fits(const video_reformatter *reformatter, const AVFrame *frame, enum AVPixelFormat format)
{
    const AVFrame *result = reformatter->result;
    return result && reformatter->from == frame->format && result->format == format && result->width == frame->width &&
           result->height == frame->height;
}

/* Calling both sides full range leaves the levels alone. sws_getContext() would choose its method before it knew that.
 */
static int rebuild(video_reformatter *reformatter, const AVFrame *frame, enum AVPixelFormat format)
{
    video_reformatter_free(reformatter);
    *reformatter = (video_reformatter){sws_alloc_context(), frame->format,
                                       video_allocate_frame(format, frame->width, frame->height)};
    if (!reformatter->scaler || !reformatter->result)
        return AVERROR(ENOMEM);
    char settings[256];
    snprintf(settings, sizeof settings,
             "srcw=%d:srch=%d:src_format=%s:src_range=1:dstw=%d:dsth=%d:dst_format=%s:dst_range=1:"
             "sws_flags=bilinear+accurate_rnd+full_chroma_int",
             frame->width, frame->height, av_get_pix_fmt_name(frame->format), frame->width, frame->height,
             av_get_pix_fmt_name(format));
    const int result = av_set_options_string(reformatter->scaler, settings, "=", ":");
    return result < 0 ? result : sws_init_context(reformatter->scaler, NULL, NULL);
}

const AVFrame *video_reformat(video_reformatter *reformatter, const AVFrame *frame, enum AVPixelFormat format,
                              siftcu_error *err)
{
    if (frame->format == format)
        return frame;
    int status = fits(reformatter, frame, format) ? 0 : rebuild(reformatter, frame, format);
    if (status >= 0)
        status = sws_scale(reformatter->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height,
                           reformatter->result->data, reformatter->result->linesize);
    if (status >= 0)
        return reformatter->result;
    video_reformatter_free(reformatter);
    return VIDEO_FAIL_AS(NULL, err, "cannot convert %s pixels: %s", av_get_pix_fmt_name(frame->format),
                         av_err2str(status));
}

void video_reformatter_free(video_reformatter *reformatter)
{
    sws_freeContext(reformatter->scaler);
    av_frame_free(&reformatter->result);
    reformatter->scaler = NULL;
}
