#include "video/ffmpeg_log.h"

#include "video/limit.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <pthread.h>
#include <string.h>

static _Thread_local bool heard_of_large_picture;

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

static void hear_demuxer(video_faults *faults, int level, const char *message)
{
    if (faults && (level <= AV_LOG_ERROR || strstr(message, "sync lost")))
        faults->damaged = true;
    if (faults && strstr(message, "duplicated MOOV"))
        faults->passed_over = true;
}

/* The size check speaks through an object of its own, whose parent may be a decoder. It also refuses empty pictures. */
static void hear_size_check(void *speaker, const AVClass *class, va_list arguments)
{
    const unsigned width = va_arg(arguments, unsigned), height = va_arg(arguments, unsigned);
    if (!video_is_past_limit(width, height))
        return;
    heard_of_large_picture = true;
    const AVCodecContext *parent = *(void **)((char *)speaker + class->parent_log_context_offset);
    if (parent && parent->av_class == avcodec_get_class() && parent->opaque)
        ((video_faults *)parent->opaque)->too_large = true;
}

static void hear(void *speaker, int level, const char *message, va_list arguments)
{
    if (!speaker || level > AV_LOG_INFO)
        return;
    const AVClass *class = *(const AVClass **)speaker;
    if (class == avformat_get_class())
        hear_demuxer(((AVFormatContext *)speaker)->opaque, level, message);
    else if (class == avcodec_get_class())
        hear_decoder(((AVCodecContext *)speaker)->opaque, message);
    else if (class && class->parent_log_context_offset && av_strstart(message, "Picture size %ux%u", NULL))
        hear_size_check(speaker, class, arguments);
}

bool video_heard_of_large_picture(void)
{
    const bool heard = heard_of_large_picture;
    heard_of_large_picture = false;
    return heard;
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
