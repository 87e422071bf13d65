#include "video/container.h"

#include "video/error.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <string.h>
#include <sys/stat.h>

#define NOT_VIDEO "not a video or an image"

static bool open_bytes(video_container *container, const char *path, siftcu_error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return VIDEO_FAIL(err, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return VIDEO_FAIL(err, "a folder, " NOT_VIDEO);
    if (S_ISREG(status.st_mode) && status.st_size == 0)
        return VIDEO_FAIL(err, "the file is empty");

    char *url = av_asprintf("file:%s", path);
    const int result = url ? avio_open(&container->file, url, AVIO_FLAG_READ) : AVERROR(ENOMEM);
    av_free(url);
    return result >= 0 || VIDEO_FAIL(err, "%s", av_err2str(result));
}

/* Some formats are known only by their extension. The rest of a name could read as a pattern, so it is withheld. */
static void name_by_extension(char *name, size_t size, const char *path)
{
    const char *dot = strrchr(path, '.');
    snprintf(name, size, "input%s", dot && !strpbrk(dot, "/%*?{[") ? dot : "");
}

static bool open_demuxer(video_container *container, const char *path, siftcu_error *err)
{
    AVFormatContext *format = container->format = avformat_alloc_context();
    /* With the file open already and no protocol allowed, a playlist can reach nothing. */
    if (!format || !(format->protocol_whitelist = av_strdup("none")))
        return VIDEO_FAIL(err, "out of memory");
    format->pb = container->file;
    format->flags |= AVFMT_FLAG_CUSTOM_IO;

    char name[32];
    name_by_extension(name, sizeof name, path);
    if (avformat_open_input(&container->format, name, NULL, NULL) >= 0)
        return true;
    if (container->file->error)
        return VIDEO_FAIL(err, "%s", av_err2str(container->file->error));
    return VIDEO_FAIL(err, NOT_VIDEO ", or too damaged to open");
}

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
    return result >= 0 || VIDEO_FAIL(err, NOT_VIDEO ", or too damaged to open");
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

/* A stream marked as the default wins, then the largest. */
static int64_t rank(const AVStream *stream)
{
    const int64_t area = (int64_t)stream->codecpar->width * stream->codecpar->height;
    return area + (stream->disposition & AV_DISPOSITION_DEFAULT ? VIDEO_DECODER_MAX_PIXELS : 0);
}

static bool choose_stream(video_container *container, siftcu_error *err)
{
    bool has_sound = false;
    for (unsigned i = 0; i < container->format->nb_streams; i++) {
        AVStream *stream = container->format->streams[i];
        stream->discard = AVDISCARD_ALL;
        has_sound |= stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        if (is_video(stream) && (!container->stream || rank(stream) > rank(container->stream)))
            container->stream = stream;
    }
    if (!container->stream)
        return VIDEO_FAIL(err, "%s", has_sound ? "the file has sound but no video" : NOT_VIDEO);
    container->stream->discard = AVDISCARD_DEFAULT;
    return true;
}

bool video_container_open(video_container *container, const char *path, video_faults *faults, siftcu_error *err)
{
    *container = (video_container){0};
    if (!open_bytes(container, path, err) || !open_demuxer(container, path, err))
        return false;
    container->format->opaque = faults;

    /* A still's header names its codec, and probing would decode it twice. */
    const char *demuxer = container->format->iformat->name;
    container->still = strcmp(demuxer, "image2") == 0 || strstr(demuxer, "_pipe");
    return (container->still || probe_streams(container->format, err)) && choose_stream(container, err);
}

void video_container_close(video_container *container)
{
    avformat_close_input(&container->format);
    avio_closep(&container->file);
}

int video_container_read(video_container *container, AVPacket *packet)
{
    for (;;) {
        const int result = av_read_frame(container->format, packet);
        if (result < 0 || (packet->stream_index == container->stream->index && packet->size > 0))
            return result;
        av_packet_unref(packet);
    }
}

const int32_t *video_container_display_matrix(const video_container *container)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVCodecParameters *codec = container->stream->codecpar;
    const AVPacketSideData *side =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side ? (const int32_t *)side->data : NULL;
#else
    return (const int32_t *)av_stream_get_side_data(container->stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}
