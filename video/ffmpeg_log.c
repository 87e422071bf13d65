#include "video/ffmpeg_log.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

static _Thread_local video_log *demuxer_log;
static _Thread_local bool is_our_thread;
static bool is_our_process;
static siftcu_ffmpeg_log *_Atomic hosts_callback = av_log_default_callback;

/* A decoder has no use for this callback, and its threads' copies have it too, so it tells ours from the host's. */
static int mark_of_our_decoder(AVCodecContext *codec, AVPacket *packet, int flags)
{
    return avcodec_default_get_encode_buffer(codec, packet, flags);
}

static void note_message(void *sender, int level, const char *text, va_list arguments)
{
    const AVClass *class = sender ? *(const AVClass **)sender : NULL;
    const AVCodecContext *codec = class == avcodec_get_class() ? sender : NULL;
    const bool is_our_decoder = codec && codec->get_encode_buffer == mark_of_our_decoder;
    if (!is_our_decoder && !is_our_thread && !is_our_process) {
        atomic_load (&hosts_callback)(sender, level, text, arguments);
        return;
    }
    if (!sender || level > AV_LOG_INFO)
        return;
    const unsigned logged = level <= AV_LOG_ERROR     ? VIDEO_LOGGED_ERROR
                            : level <= AV_LOG_WARNING ? VIDEO_LOGGED_WARNING
                                                      : VIDEO_LOGGED_INFO;
    if (is_our_decoder)
        *(video_log *)codec->opaque |= logged;
    else if (!codec && demuxer_log && level <= AV_LOG_WARNING)
        *demuxer_log |= class == avformat_get_class() ? logged : VIDEO_LOGGED_WARNING;
}

void video_log_listen(siftcu_ffmpeg_log *others)
{
    if (others)
        hosts_callback = others;
    av_log_set_callback(note_message);
}

void video_log_claim_process(void)
{
    is_our_process = true;
    av_log_set_callback(note_message);
}

bool video_log_has_process(void)
{
    return is_our_process;
}

bool video_log_claim_thread(bool ours)
{
    const bool before = is_our_thread;
    is_our_thread = ours;
    return before;
}

void video_log_decoder(AVCodecContext *codec, video_log *log)
{
    codec->opaque = log;
    codec->get_encode_buffer = mark_of_our_decoder;
}

void video_log_demuxers(video_log *log)
{
    demuxer_log = log;
}
