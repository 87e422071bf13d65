#include "video/demux/container.h"

#include "video/demux/local_file.h"
#include "video/demux/stream_choice.h"
#include "video/error.h"
#include "video/extras.h"

#include <libavcodec/avcodec.h>
#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>

#define PLAYLISTS "avisynth,concat,dash,hls,imf,sdp"
#define FALLBACK_FRAME_RATE 25
#define MAX_UNPROBED_BYTES (64 << 20)
#define LEAST_PROBE_BYTES 2048       /* that FFmpeg accepts */
#define SIGNATURE_BYTES 12           /* to the end of a HEIF's brand */
#define AVI_UNKNOWN_FRAMES (1 << 30) /* what a writer that cannot seek back declares */

/* A demuxer may have several names too. */
bool video_container_is(const video_container *container, const char *names)
{
    return av_match_list(container->format->iformat->name, names, ',');
}

/* Some formats are known only by their extension. The rest of a name could read as a pattern, so it is withheld. */
static void name_by_extension(char *name, size_t size, const char *path)
{
    const char *dot = strrchr(path, '.');
    snprintf(name, size, "input%s", dot && !strpbrk(dot, "/%*?{[") ? dot : "");
}

/* The bytes must have been probed, which leaves their beginning in the buffer. FFmpeg keeps DNG, which it develops, and
 * animated AVIF, whose brand is another. */
static video_library choose_library(const AVIOContext *bytes, const char *name)
{
    static const char tiff_signatures[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    static const char *const heif_brands[] = {"ftypheic", "ftypheix", "ftypmif1", "ftypavif"};
    if (bytes->buf_end - bytes->buf_ptr < SIGNATURE_BYTES || av_match_ext(name, "dng"))
        return VIDEO_FFMPEG;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(tiff_signatures); i++)
        if (memcmp(bytes->buf_ptr, tiff_signatures[i], sizeof *tiff_signatures) == 0)
            return VIDEO_LIBTIFF;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(heif_brands); i++)
        if (memcmp(bytes->buf_ptr + 4, heif_brands[i], strlen(heif_brands[i])) == 0)
            return VIDEO_LIBHEIF;
    return VIDEO_FFMPEG;
}

static bool refuse_pipe(const char *kind, siftcu_error *err)
{
    return VIDEO_FAIL(err, "cannot read this %s through a pipe; give it as a file", kind);
}

static bool open_local(video_container *container, const char *path, siftcu_error *err)
{
    AVFormatContext *format = container->format;
    format->pb = container->file = video_local_file_open(container->request, path, err);
    if (!container->file)
        return false;
    format->flags |= AVFMT_FLAG_CUSTOM_IO;
    /* With the file open already and no protocol allowed, a demuxer can reach nothing else. */
    if (!(format->protocol_whitelist = av_strdup("none")))
        return VIDEO_FAIL(err, "out of memory");

    char name[32];
    name_by_extension(name, sizeof name, path);
    const AVInputFormat *demuxer = NULL;
    int result = av_probe_input_buffer2(container->file, &demuxer, name, NULL, 0, 0);
    if (result >= 0 && av_match_name(demuxer->name, PLAYLISTS))
        return VIDEO_FAIL(err, "a playlist, which would lead to other files or to the network; give what it names");
    container->library = choose_library(container->file, path);
    /* Of the run of them that ffmpeg writes, libtiff would read the first and say nothing. */
    if (container->library == VIDEO_LIBTIFF && !container->file->seekable)
        return refuse_pipe("TIFF", err);
    if (container->library != VIDEO_FFMPEG)
        return true;
    if (result >= 0)
        result = avformat_open_input(&container->format, name, demuxer, NULL);
    if (result < 0 && demuxer && av_match_name(demuxer->name, "apng,gif,wtv") && !container->file->seekable)
        return refuse_pipe(demuxer->name, err);
    if (result < 0 && container->file->error)
        return video_check(container->file->error, err);
    return video_check_opening(result, err);
}

static bool open_url(video_container *container, const char *url, siftcu_error *err)
{
    if (!video_connect(&container->connection, container->format, container->request, url, err))
        return false;
    AVIOContext *response = container->connection.response;
    if (response) {
        (void)av_probe_input_buffer2(response, &(const AVInputFormat *){NULL}, "", NULL, 0, LEAST_PROBE_BYTES);
        container->library = choose_library(response, url);
    }
    if (container->library != VIDEO_FFMPEG)
        return true;
    return video_connection_demux(&container->connection, &container->format, url, err);
}

/* An MP4 whose index follows its frames has had them all pass by. Call this before any packet is read. */
static bool check_index_first(const video_container *container, siftcu_error *err)
{
    AVFormatContext *format = container->format;
    AVStream *stream = video_find_best_stream(format);
    if (!stream || !video_container_is(container, "mp4") || format->pb->seekable)
        return true;
    const AVIndexEntry *first = avformat_index_get_entry(stream, 0);
    if (!first || first->pos >= avio_tell(format->pb) || avio_seek(format->pb, first->pos, SEEK_SET) >= 0)
        return true;
    return VIDEO_FAIL(err, "this MP4 has its index at the end, so it cannot be read as a stream; give it as a file");
}

/* Without a parser or a size, FFmpeg cannot tell where an image ends. */
static bool check_image_ends(const video_container *container, siftcu_error *err)
{
    if (!container->info.images || !container->file || container->file->seekable)
        return true;
    const enum AVCodecID codec = container->stream->codecpar->codec_id;
    AVCodecParserContext *parser = av_parser_init(codec);
    if (!parser)
        return refuse_pipe(avcodec_get_name(codec), err);
    av_parser_close(parser);
    return true;
}

static bool lists_frames(const video_container *container, const AVStream *stream)
{
    return video_container_is(container, "avi,mp4") && stream->nb_frames > 0 && stream->nb_frames < AVI_UNKNOWN_FRAMES;
}

/* Matroska gives a stream's end in a tag. The whole file's duration may be that of its sound. */
static double find_duration(const video_container *container)
{
    const AVStream *stream = container->stream;
    const AVDictionaryEntry *tag = av_dict_get(stream->metadata, "DURATION", NULL, 0);
    const double start =
        stream->start_time == AV_NOPTS_VALUE ? 0 : (double)stream->start_time * av_q2d(stream->time_base);
    int64_t end;
    if (lists_frames(container, stream) && video_container_is(container, "avi")) /* FFmpeg shortens a cut one's */
        return (double)stream->nb_frames * av_q2d(stream->time_base);
    if (stream->duration > 0)
        return (double)stream->duration * av_q2d(stream->time_base);
    if (tag && video_container_is(container, "matroska") && av_parse_time(&end, tag->value, 1) >= 0)
        return fmax(0, (double)end / AV_TIME_BASE - start);
    return fmax(0, (double)container->format->duration / AV_TIME_BASE);
}

/* The index, unlike the count, leaves out what an edit list drops and the empty frames that may end an AVI. Call this
 * before any packet is read, which adds to the index. */
static int64_t find_last_listed(const video_container *container)
{
    AVStream *stream = video_find_best_stream(container->format);
    if (stream && stream->duration > 0 && video_container_is(container, "mxf"))
        return stream->duration - 1;
    if (!stream || !lists_frames(container, stream))
        return AV_NOPTS_VALUE;
    const AVIndexEntry *last = avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    return last ? last->timestamp : stream->nb_frames - 1;
}

/* A duration that is guessed from the bit rate can be far out, so it counts as unknown. */
static void describe(video_container *container)
{
    AVFormatContext *format = container->format;
    AVStream *stream = container->stream;
    video_info *info = &container->info;
    const AVRational rate = av_guess_frame_rate(format, stream, NULL);
    container->frame_duration = rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1.0 / FALLBACK_FRAME_RATE;
    if (format->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE || info->still)
        info->duration = find_duration(container);
    info->frames = llround(fmin(info->duration / container->frame_duration, INT_MAX));
    if (lists_frames(container, stream) && video_container_is(container, "mp4"))
        info->frames = stream->nb_frames;
    info->seekable =
        format->pb && format->pb->seekable & AVIO_SEEKABLE_NORMAL && !(format->iformat->flags & AVFMT_NOFILE);
    if (!container->file) {
        const bool has_size = format->pb && avio_size(format->pb) > 0 && !container->segmented;
        info->live = !info->still && !has_size && info->duration == 0;
        info->seekable &= !info->live;
        container->open_ended =
            info->live || (!has_size && !info->seekable && video_container_is(container, "avi,mp4"));
    }
}

static bool open_stream(video_container *container, siftcu_error *err)
{
    AVFormatContext *format = container->format;
    container->log &= ~VIDEO_LOGGED_ERROR; /* demuxers complain of headers that they then make sense of */

    /* A still's header names its codec, and probing would decode it twice. But without probing FFmpeg reads the whole
     * input as one packet, which suits neither a pipe nor a long run of images. */
    const char *demuxer = format->iformat->name;
    const int64_t size = format->pb ? avio_size(format->pb) : -1;
    const bool one_image = strcmp(demuxer, "image2") == 0;
    container->info.images = one_image || strstr(demuxer, "_pipe");
    container->info.still = one_image || (container->info.images && size > 0 && size <= MAX_UNPROBED_BYTES);
    container->photographs = container->info.images || video_container_is(container, "mjpeg");
    container->segmented = video_container_is(container, "hls,dash");
    if (!check_index_first(container, err))
        return false;
    container->last_listed = find_last_listed(container);
    video_connection_renew(&container->connection);
    container->stream = video_choose_stream(format, !container->info.still, err);
    if (!container->stream && container->connection.timed_out)
        return video_connection_explain(&container->connection, AVERROR_EXIT, err);
    if (!container->stream)
        return false;
    /* A cut may show in any stream, so all are read. But a playlist's other streams are downloads of their own. */
    for (unsigned i = 0; container->segmented && i < format->nb_streams; i++)
        if (format->streams[i] != container->stream &&
            !(container->request->extras && video_extras_include(format->streams[i])))
            format->streams[i]->discard = AVDISCARD_ALL;
    if (!container->segmented)
        container->log &= ~VIDEO_LOGGED_WARNING; /* of what probing could not find out */
    container->codec = avcodec_parameters_alloc();
    if (!container->codec || avcodec_parameters_copy(container->codec, container->stream->codecpar) < 0)
        return VIDEO_FAIL(err, "out of memory");
    describe(container);
    return check_image_ends(container, err);
}

bool video_container_open(video_container *container, const video_request *request, const char *name, siftcu_error *err)
{
    *container = (video_container){.request = request, .name = name, .format = avformat_alloc_context()};
    if (!container->format)
        return VIDEO_FAIL(err, "out of memory");
    video_log_demuxers(&container->log);
    bool opened = (video_is_url(name) ? open_url : open_local)(container, name, err);
    if (opened && container->library == VIDEO_FFMPEG)
        opened = open_stream(container, err);
    video_log_demuxers(NULL);
    return opened;
}

void video_container_close(video_container *container)
{
    video_connection_renew(&container->connection);
    avformat_close_input(&container->format);
    avcodec_parameters_free(&container->codec);
    av_dict_free(&container->connection.options);
    avio_closep(&container->connection.response);
    video_local_file_close(&container->file);
}

const int32_t *video_container_display_matrix(const video_container *container)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVCodecParameters *codec = container->codec;
    const AVPacketSideData *side =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side ? (const int32_t *)side->data : NULL;
#else
    return (const int32_t *)av_stream_get_side_data(container->stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}
