#include "video/reformat.h"

#include "video/error.h"

#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

static bool fits(const video_reformatter *reformatter, const AVFrame *frame, enum AVPixelFormat format)
{
    const AVFrame *result = reformatter->result;
    return result && reformatter->from == frame->format && result->format == format && result->width == frame->width &&
           result->height == frame->height;
}

static int configure_scaler(struct SwsContext *scaler, const AVFrame *from, const AVFrame *to)
{
    const struct {
        const char *name;
        int value;
    } settings[] = {
        {"srcw", from->width},
        {"srch", from->height},
        {"src_format", from->format},
        {"dstw", to->width},
        {"dsth", to->height},
        {"dst_format", to->format},
        {"src_range", 1}, /* calling both sides full range leaves the levels alone */
        {"dst_range", 1},
        {"sws_flags", SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(settings); i++) {
        const int result = av_opt_set_int(scaler, settings[i].name, settings[i].value, 0);
        if (result < 0)
            return result;
    }
    return sws_init_context(scaler, NULL, NULL);
}

static int rebuild(video_reformatter *reformatter, const AVFrame *frame, enum AVPixelFormat format)
{
    video_reformatter_free(reformatter);
    *reformatter = (video_reformatter){sws_alloc_context(), frame->format, av_frame_alloc()};
    AVFrame *result = reformatter->result;
    if (!reformatter->scaler || !result)
        return AVERROR(ENOMEM);
    result->format = format;
    result->width = frame->width;
    result->height = frame->height;
    const int status = av_frame_get_buffer(result, 0);
    return status < 0 ? status : configure_scaler(reformatter->scaler, frame, result);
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
    (void)VIDEO_FAIL(err, "cannot convert %s pixels: %s", av_get_pix_fmt_name(frame->format), av_err2str(status));
    return NULL;
}

void video_reformatter_free(video_reformatter *reformatter)
{
    sws_freeContext(reformatter->scaler);
    av_frame_free(&reformatter->result);
    reformatter->scaler = NULL;
}
