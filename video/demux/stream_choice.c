#include "video/demux/stream_choice.h"

#include "video/limit.h"

/* Probing decodes, so it needs the limit on pixels too. */
static bool probe_streams(AVFormatContext *format, siftcu_error *err)
{
    const unsigned count = format->nb_streams;
    AVDictionary **limits = av_calloc(count + 1, sizeof(AVDictionary *));
    if (!limits)
        return VIDEO_FAIL(err, "out of memory");
    int result = 0;
    for (unsigned i = 0; i < count && result >= 0; i++)
        result = av_dict_set_int(&limits[i], "max_pixels", VIDEO_DECODER_MAX_PIXELS, 0);
    if (result >= 0)
        result = avformat_find_stream_info(format, limits);
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&limits[i]);
    av_free(limits);
    return video_check_opening(result, err);
}

/* FFmpeg also offers cover art, and renderings of text files, as video. */
static bool is_video(const AVStream *stream)
{
    const enum AVCodecID codec = stream->codecpar->codec_id;
    const bool text = codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN ||
                      codec == AV_CODEC_ID_IDF;
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !text &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

static bool check_sizes(const AVFormatContext *format, siftcu_error *err)
{
    for (unsigned i = 0; i < format->nb_streams; i++) {
        const AVStream *stream = format->streams[i];
        if (is_video(stream) && video_is_past_limit(stream->codecpar->width, stream->codecpar->height))
            return video_explain_limit(err);
    }
    return true;
}

/* An animated AVIF has a still too, so a moving picture wins. Then the one marked as default, then the largest. */
static int64_t rank(const AVStream *stream)
{
    const int64_t area = (int64_t)stream->codecpar->width * stream->codecpar->height;
    const int64_t standing = 2 * (stream->nb_frames != 1) + ((stream->disposition & AV_DISPOSITION_DEFAULT) != 0);
    return standing * VIDEO_DECODER_MAX_PIXELS + area;
}

AVStream *video_find_best_stream(const AVFormatContext *format)
{
    AVStream *best = NULL;
    for (unsigned i = 0; i < format->nb_streams; i++)
        if (is_video(format->streams[i]) && (!best || rank(format->streams[i]) > rank(best)))
            best = format->streams[i];
    return best;
}

AVStream *video_choose_stream(AVFormatContext *format, bool probes, siftcu_error *err)
{
    if (!check_sizes(format, err) || (probes && !(probe_streams(format, err) && check_sizes(format, err))))
        return NULL;
    AVStream *best = video_find_best_stream(format);
    if (best)
        return best;
    for (unsigned i = 0; i < format->nb_streams; i++)
        if (format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            return VIDEO_FAIL_AS(NULL, err, "the file has sound but no video");
    return VIDEO_FAIL_AS(NULL, err, VIDEO_NOT_VIDEO);
}
