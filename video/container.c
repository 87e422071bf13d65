#include "video/container.h"

#include "video/decoder.h"
#include "video/error.h"
#include "video/local_file.h"
#include "video/truncation.h"

#include <libavutil/adler32.h>
#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
#include <string.h>

#define NOT_VIDEO "not a video or an image"
#define PLAYLISTS "avisynth,concat,dash,hls,imf,sdp"
#define FALLBACK_FRAME_RATE 25
#define MAX_UNPROBED_BYTES (64 << 20)
#define MAX_PACKETS_TO_JOIN 2 /* the parser flags the packet before the one that is broken off */

/* Some formats are known only by their extension. The rest of a name could read as a pattern, so it is withheld. */
static void name_by_extension(char *name, size_t size, const char *path)
{
    const char *dot = strrchr(path, '.');
    snprintf(name, size, "input%s", dot && !strpbrk(dot, "/%*?{[") ? dot : "");
}

/* FFmpeg also gives ENOMEM for an absurd size in a damaged file, but only an allocation that was tried sets errno. */
static bool ran_out_of_memory(int result)
{
    return result == AVERROR(ENOMEM) && errno == ENOMEM;
}

static bool check_opening(int result, siftcu_error *err)
{
    return result >= 0 ||
           VIDEO_FAIL(err, "%s", ran_out_of_memory(result) ? "out of memory" : NOT_VIDEO ", or too damaged to open");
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
    if (result >= 0)
        result = avformat_open_input(&container->format, name, demuxer, NULL);
    if (result < 0 && container->file->error)
        return VIDEO_FAIL(err, "%s", av_err2str(container->file->error));
    return check_opening(result, err);
}

/* An MP4 whose index follows its frames has had them all pass by. */
static bool check_index_first(const video_container *container, siftcu_error *err)
{
    AVFormatContext *format = container->format;
    const AVIndexEntry *first = avformat_index_get_entry(container->stream, 0);
    return !av_match_name("mp4", format->iformat->name) || format->pb->seekable || !first ||
           avio_seek(format->pb, first->pos, SEEK_SET) >= 0 ||
           VIDEO_FAIL(err, "this MP4 has its index at the end, so it cannot be read as a stream; give it as a file");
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
    return check_opening(result, err);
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

/* Matroska gives a stream's end in a tag. The whole file's duration may be that of its sound. */
static double find_duration(const video_container *container)
{
    const AVStream *stream = container->stream;
    const AVDictionaryEntry *tag = av_dict_get(stream->metadata, "DURATION", NULL, 0);
    int64_t end;
    if (stream->duration > 0)
        return (double)stream->duration * av_q2d(stream->time_base);
    if (tag && av_match_name("matroska", container->format->iformat->name) && av_parse_time(&end, tag->value, 1) >= 0)
        return fmax(0, (double)end / AV_TIME_BASE + video_container_time(container, 0));
    return fmax(0, (double)container->format->duration / AV_TIME_BASE);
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
    info->frames = stream->nb_frames > 0 && av_match_name("mp4", format->iformat->name)
                       ? stream->nb_frames
                       : llround(fmin(info->duration / container->frame_duration, INT_MAX));
    info->seekable =
        format->pb && format->pb->seekable & AVIO_SEEKABLE_NORMAL && !(format->iformat->flags & AVFMT_NOFILE);
    if (!container->file) {
        const bool has_size =
            format->pb && avio_size(format->pb) > 0 && !av_match_name(format->iformat->name, "hls,dash");
        info->live = !info->still && !has_size && info->duration == 0;
        info->seekable &= !info->live;
    }
    container->has_nal_units = video_nal_find_syntax(&container->syntax, stream->codecpar);
}

bool video_container_open(video_container *container, const video_request *request, const char *name, siftcu_error *err)
{
    *container = (video_container){.request = request, .format = avformat_alloc_context()};
    if (!container->format)
        return VIDEO_FAIL(err, "out of memory");
    if (video_is_url(name) ? !video_connect(&container->connection, &container->format, request, err)
                           : !open_local(container, name, err))
        return false;
    AVFormatContext *format = container->format;
    format->opaque = &container->faults;

    /* A still's header names its codec, and probing would decode it twice. But without probing FFmpeg reads the whole
     * input as one packet, which suits neither a pipe nor a long run of images. */
    const char *demuxer = format->iformat->name;
    const int64_t size = format->pb ? avio_size(format->pb) : -1;
    const bool one_image = strcmp(demuxer, "image2") == 0;
    container->info.images = one_image || strstr(demuxer, "_pipe");
    container->info.still = one_image || (container->info.images && size > 0 && size <= MAX_UNPROBED_BYTES);
    video_connection_renew(&container->connection);
    if (!(container->info.still || probe_streams(format, err)) || !choose_stream(container, err)) {
        if (container->connection.timed_out)
            video_connection_explain(&container->connection, AVERROR_EXIT, err);
        return false;
    }
    video_connection_rest(&container->connection);
    describe(container);
    return check_index_first(container, err);
}

void video_container_close(video_container *container)
{
    video_connection_renew(&container->connection);
    avformat_close_input(&container->format);
    video_local_file_close(&container->file);
}

/* A transport stream also flags a packet where two whole recordings are joined, just before a key frame. */
static bool brings_damage(video_container *container, const AVPacket *packet)
{
    int *packets_to_join = &container->pass.packets_to_join;
    bool damaged = atomic_exchange(&container->faults.damaged, false);
    if (packet->flags & AV_PKT_FLAG_KEY)
        *packets_to_join = 0;
    else if (*packets_to_join > 0 && --*packets_to_join == 0)
        damaged = true;

    if (packet->flags & AV_PKT_FLAG_CORRUPT) {
        if (!(container->format->iformat->flags & AVFMT_TS_DISCONT))
            damaged = true;
        else if (*packets_to_join == 0)
            *packets_to_join = MAX_PACKETS_TO_JOIN;
    }
    /* NVDEC conceals bad data without a word, so the commonest kind is looked for here. */
    return damaged || (container->has_nal_units && video_nal_summarise(&container->syntax, packet).wiped);
}

static void note_packet(video_container *container, AVPacket *packet)
{
    if (container->pass.packets++ == 0)
        container->fingerprint = container->file ? 0 : av_adler32_update(1, packet->data, packet->size);
    container->pass.end_of_packets = packet->pos + packet->size;
    container->hidden_packets += (packet->flags & AV_PKT_FLAG_DISCARD) != 0;
    const bool damaged = brings_damage(container, packet);
    packet->flags = (packet->flags & ~AV_PKT_FLAG_CORRUPT) | (damaged ? AV_PKT_FLAG_CORRUPT : 0);
}

/* HTTP without a length or chunks cannot tell its end from a break. What came much faster than it plays has ended. */
static bool was_a_download(const video_container *container, int result)
{
    const double seconds = (double)container->pass.packets * container->frame_duration;
    return container->info.live && result == AVERROR(EIO) && container->connection.waited < seconds / 2;
}

static void note_ending(video_container *container, int result)
{
    AVFormatContext *format = container->format;
    video_container_pass *pass = &container->pass;
    const int failure = format->pb && format->pb->error != AVERROR_EOF ? format->pb->error : 0;
    if (video_is_cancelled(container->request) || was_a_download(container, failure))
        return;
    if (failure || container->connection.timed_out || (!container->file && result != AVERROR_EOF))
        video_connection_explain(&container->connection, failure ? failure : result, &pass->failure);
    pass->cut_short = pass->failure.message[0] || result != AVERROR_EOF || container->faults.damaged ||
                      video_is_truncated(format, pass->end_of_packets);
}

bool video_container_read(video_container *container, AVPacket *packet)
{
    video_connection_renew(&container->connection);
    for (;;) {
        const int result = av_read_frame(container->format, packet);
        if (result >= 0 && packet->stream_index == container->stream->index && packet->size > 0) {
            video_connection_rest(&container->connection);
            note_packet(container, packet);
            return true;
        }
        av_packet_unref(packet);
        if (result < 0 && result != AVERROR(EAGAIN)) {
            container->out_of_memory = ran_out_of_memory(result);
            note_ending(container, result);
            return false;
        }
    }
}

bool video_container_seek(video_container *container, int64_t timestamp)
{
    video_connection_renew(&container->connection);
    const int result = av_seek_frame(container->format, container->stream->index, timestamp, AVSEEK_FLAG_BACKWARD);
    container->pass = (video_container_pass){0};
    container->faults.damaged = false;
    return result >= 0;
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
