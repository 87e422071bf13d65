#include "video/ffmpeg_log.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

static _Thread_local video_log *demuxer_log;

static void note_message(void *sender, int level, const char *text, va_list arguments)
{
    (void)text;
    (void)arguments;
    if (!sender || level > AV_LOG_INFO)
        return;
    const unsigned logged = level <= AV_LOG_ERROR     ? VIDEO_LOGGED_ERROR
                            : level <= AV_LOG_WARNING ? VIDEO_LOGGED_WARNING
                                                      : VIDEO_LOGGED_INFO;
    const AVClass *class = *(const AVClass **)sender;
    if (class == avcodec_get_class()) {
        video_log *decoder_log = ((const AVCodecContext *)sender)->opaque;
        if (decoder_log)
            *decoder_log |= logged;
    } else if (demuxer_log && level <= AV_LOG_WARNING) {
        *demuxer_log |= class == avformat_get_class() ? logged : VIDEO_LOGGED_WARNING;
    }
}

__attribute__((constructor)) static void capture_log(void)
{
    av_log_set_callback(note_message);
}

void video_log_demuxers(video_log *log)
{
    demuxer_log = log;
}
