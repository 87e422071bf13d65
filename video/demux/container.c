#include "video/demux/container.h"

#include "video/demux/local_file.h"
#include "video/demux/stream_choice.h"
#include "video/error.h"
#include "video/limit.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/parseutils.h>

#define PLAYLISTS "avisynth,concat,dash,hls,imf,sdp"
#define FALLBACK_FRAME_RATE 25
#define MAX_UNPROBED_BYTES (64 << 20)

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

static bool refuse_pipe(const char *kind, siftcu_error *err)
{
    return VIDEO_FAIL(err, "FFmpeg cannot read this %s through a pipe; give it as a file", kind);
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
    /* Probing has left the file's first bytes in the buffer. */
    const uint8_t *head = format->pb->buf_ptr;
    const size_t head_bytes = format->pb->buf_end - head;
    container->beginning = head_bytes >= 8 ? AV_RB64(head) : 0;
    container->image = video_image_header_read(head, head_bytes);
    if (!video_image_header_check(&container->image, err))
        return false;
    if (result >= 0)
        result = avformat_open_input(&container->format, name, demuxer, NULL);
    if (result < 0 && demuxer && av_match_name(demuxer->name, "apng,gif,wtv") && !container->file->seekable)
        return refuse_pipe(demuxer->name, err);
    if (result < 0 && container->file->error)
        return VIDEO_FAIL(err, "%s", av_err2str(container->file->error));
    return video_check_opening(result, err);
}

/* An MP4 whose index follows its frames has had them all pass by. */
static bool check_index_first(const video_container *container, siftcu_error *err)
{
    AVFormatContext *format = container->format;
    const AVIndexEntry *first = avformat_index_get_entry(container->stream, 0);
    return !video_container_is(container, "mp4") || format->pb->seekable || !first ||
           avio_seek(format->pb, first->pos, SEEK_SET) >= 0 ||
           VIDEO_FAIL(err, "this MP4 has its index at the end, so it cannot be read as a stream; give it as a file");
}

/* Without a parser or a size, FFmpeg cannot tell where an image ends. */
static bool check_image_ends(const video_container *container, siftcu_error *err)
{
    if (!container->info.images || !container->file || container->file->seekable)
        return true;
    const enum AVCodecID codec = container->stream->codecpar->codec_id;
    AVCodecParserContext *parser = av_parser_init(codec);
    const bool parsed = parser;
    av_parser_close(parser);
    return parsed || refuse_pipe(avcodec_get_name(codec), err);
}

/* Matroska gives a stream's end in a tag. The whole file's duration may be that of its sound. */
static double find_duration(const video_container *container)
{
    const AVStream *stream = container->stream;
    const AVDictionaryEntry *tag = av_dict_get(stream->metadata, "DURATION", NULL, 0);
    int64_t end;
    if (stream->duration > 0)
        return (double)stream->duration * av_q2d(stream->time_base);
    if (tag && video_container_is(container, "matroska") && av_parse_time(&end, tag->value, 1) >= 0)
        return fmax(0, (double)end / AV_TIME_BASE + video_container_time(container, 0));
    return fmax(0, (double)container->format->duration / AV_TIME_BASE);
}

/* The time of an AVI's last frame. Its index, unlike its count, leaves out the empty frames that may end a sound
 * file. Call it before any packet is read, which adds to the index. */
static double find_avi_end(const AVFormatContext *format)
{
    AVStream *stream = video_find_best_stream(format);
    if (!stream || stream->nb_frames >= VIDEO_AVI_UNKNOWN_FRAMES)
        return 0;
    const AVIndexEntry *last = avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    return (double)(last ? last->timestamp : stream->nb_frames - 1) * av_q2d(stream->time_base);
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
    info->frames = stream->nb_frames > 0 && video_container_is(container, "mp4")
                       ? stream->nb_frames
                       : llround(fmin(info->duration / container->frame_duration, INT_MAX));
    info->seekable =
        format->pb && format->pb->seekable & AVIO_SEEKABLE_NORMAL && !(format->iformat->flags & AVFMT_NOFILE);
    if (!container->file) {
        const bool has_size = format->pb && avio_size(format->pb) > 0 && !video_container_is(container, "hls,dash");
        info->live = !info->still && !has_size && info->duration == 0;
        info->seekable &= !info->live;
    }
    if (video_container_is(container, "mxf"))
        container->promised_time = info->duration - container->frame_duration;
    container->syntax = video_nal_find_syntax(stream->codecpar);
}

static bool open_stream(video_container *container, siftcu_error *err)
{
    AVFormatContext *format = container->format;
    container->faults.damaged = false; /* demuxers complain of headers that they then make sense of */

    /* A still's header names its codec, and probing would decode it twice. But without probing FFmpeg reads the whole
     * input as one packet, which suits neither a pipe nor a long run of images. */
    const char *demuxer = format->iformat->name;
    const int64_t size = format->pb ? avio_size(format->pb) : -1;
    const bool one_image = strcmp(demuxer, "image2") == 0;
    container->info.images = one_image || strstr(demuxer, "_pipe");
    container->info.still = one_image || (container->info.images && size > 0 && size <= MAX_UNPROBED_BYTES);
    container->takes_census = video_container_is(container, "mpegts,mpeg");
    container->bare_jpegs = video_container_is(container, "jpeg_pipe,mjpeg");
    if (video_container_is(container, "avi"))
        container->promised_time = find_avi_end(format);
    video_connection_renew(&container->connection);
    container->stream = video_choose_stream(format, !container->info.still, container->takes_census, err);
    if (!container->stream)
        return container->connection.timed_out && video_connection_explain(&container->connection, AVERROR_EXIT, err);
    video_connection_rest(&container->connection);
    describe(container);
    video_container_start_pass(container);
    return check_index_first(container, err) && check_image_ends(container, err);
}

bool video_container_open(video_container *container, const video_request *request, const char *name, siftcu_error *err)
{
    *container = (video_container){.request = request, .format = avformat_alloc_context()};
    if (!container->format)
        return VIDEO_FAIL(err, "out of memory");
    container->format->opaque = &container->faults;
    (void)video_heard_of_large_picture();
    const bool opened = video_is_url(name) ? video_connect(&container->connection, &container->format, request, err)
                                           : open_local(container, name, err);
    return (opened && open_stream(container, err)) || video_container_explain(container, err);
}

bool video_container_explain(const video_container *container, siftcu_error *err)
{
    if (container->pass.failure.message[0])
        *err = container->pass.failure;
    else if (video_heard_of_large_picture())
        video_explain_limit(err);
    else
        video_image_header_explain(&container->image, err);
    return false;
}

void video_container_close(video_container *container)
{
    video_connection_renew(&container->connection);
    avformat_close_input(&container->format);
    video_local_file_close(&container->file);
}

double video_container_time(const video_container *container, int64_t timestamp)
{
    const AVStream *stream = container->stream;
    const int64_t start = stream->start_time == AV_NOPTS_VALUE ? 0 : stream->start_time;
    return (double)av_sat_sub64(timestamp, start) * av_q2d(stream->time_base);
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
