#include "video/ffmpeg_log.h"

#include "video/limit.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <string.h>

static _Thread_local bool heard_of_large_picture;

/* Decoders log errors on sound files too, so only those that mean lost pixels count. */
static bool tells_of_lost_pixels(const char *message)
{
    static const char *const signs[] = {
        "concealing", "Could not find ref", "Error parsing NAL", "undecodable NAL",
        "error y=",   "overread %d",        "cu_qp_delta %d",    "CABAC_MAX_BIN",
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(signs); i++)
        if (strstr(message, signs[i]))
            return true;
    return false;
}

/* FLV gives the size that follows a tag, and the size that the tag claims with its header. */
static bool tells_of_blank_tag(const char *message, va_list arguments)
{
    const int header_bytes = 11;
    return av_strstart(message, "Packet mismatch %d %d", NULL) && va_arg(arguments, int) == 0 &&
           va_arg(arguments, int) == header_bytes;
}

/* A whole MXF lacks the size of its last packet where its footer is out of reach, as in a pipe. */
static bool tells_of_lost_packets(int level, const char *message)
{
    return level <= AV_LOG_ERROR ? !strstr(message, "size of the last packet")
                                 : strstr(message, "sync lost") || strstr(message, "freeing incomplete packet");
}

static void hear_demuxer(const AVFormatContext *format, int level, const char *message, va_list arguments)
{
    video_faults *faults = format->opaque;
    if (tells_of_blank_tag(message, arguments))
        faults->zeros_from = avio_tell(format->pb);
    else if (tells_of_lost_packets(level, message))
        faults->damaged = true;
    else if (strstr(message, "duplicated MOOV"))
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
    const AVFormatContext *format = class == avformat_get_class() ? speaker : NULL;
    const AVCodecContext *codec = class == avcodec_get_class() ? speaker : NULL;
    if (format && format->opaque)
        hear_demuxer(format, level, message, arguments);
    else if (codec && codec->opaque && tells_of_lost_pixels(message))
        ((video_faults *)codec->opaque)->damaged = true;
    else if (class && class->parent_log_context_offset && av_strstart(message, "Picture size %ux%u", NULL))
        hear_size_check(speaker, class, arguments);
}

bool video_heard_of_large_picture(void)
{
    const bool heard = heard_of_large_picture;
    heard_of_large_picture = false;
    return heard;
}

void video_capture_ffmpeg_log(void)
{
    av_log_set_callback(hear);
}
