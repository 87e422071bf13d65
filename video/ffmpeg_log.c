#include "video/ffmpeg_log.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

/* Decoders log errors on sound files too, so only those that mean lost pixels count. */
static bool tells_of_lost_pixels(const char *message)
{
    static const char *const signs[] = {
        "concealing", "Could not find ref", "Error parsing NAL", "undecodable NAL", "error y=", "overread %d",
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(signs); i++)
        if (strstr(message, signs[i]))
            return true;
    return false;
}

static void hear_decoder(video_faults *faults, const char *message)
{
    if (faults && tells_of_lost_pixels(message))
        faults->damaged = true;
}

static void hear_demuxer(video_faults *faults, int level)
{
    if (faults && level <= AV_LOG_ERROR)
        faults->damaged = true;
}

static void hear(void *speaker, int level, const char *message, va_list arguments)
{
    (void)arguments;
    if (!speaker || level > AV_LOG_INFO)
        return;
    const AVClass *class = *(const AVClass **)speaker;
    if (class == avformat_get_class()) {
        hear_demuxer(((AVFormatContext *)speaker)->opaque, level);
    } else if (class == avcodec_get_class()) {
        hear_decoder(((AVCodecContext *)speaker)->opaque, message);
    } else if (class && class->parent_log_context_offset && strstr(message, "Picture size")) {
        /* The size check speaks through an object of its own, whose parent is the decoder. */
        const AVCodecContext *parent = *(void **)((char *)speaker + class->parent_log_context_offset);
        if (parent && parent->av_class == avcodec_get_class() && parent->opaque)
            ((video_faults *)parent->opaque)->too_large = true;
    }
}

static void set_callback(void)
{
    av_log_set_callback(hear);
}

void video_capture_ffmpeg_log(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_callback);
}
