#include "video/demux/ending.h"

#include "video/error.h"

#include <libavutil/opt.h>

/* Seconds by which whole packets may fall short of a declared duration. A header's may take in a last frame's length or
 * a delay that packets do not show. A playlist's is doubted only after a warning, and may be that of its sound. */
#define HEADER_TOLERANCE 1.0
#define PLAYLIST_TOLERANCE 0.1
#define NEARLY_A_FRAME 0.99 /* allows for rounding */

#define MAX_TRAILER_BYTES 12 /* PNG's is the longest */
#define TS_PACKET_BYTES 188  /* some streams add a timestamp or parity bytes to each */

void video_ending_add(video_ending *ending, const video_container *container, const AVPacket *packet)
{
    const AVStream *stream = container->format->streams[packet->stream_index];
    const int64_t stamp = FFMAX(packet->pts, packet->dts);
    if (stamp != AV_NOPTS_VALUE)
        ending->end = fmax(ending->end, (double)av_sat_add64(stamp, packet->duration) * av_q2d(stream->time_base));
    if (stream != container->stream)
        return;
    ending->highest_stamp = FFMAX(ending->highest_stamp, stamp);
    if (packet->pos >= 0) {
        ending->last_byte = packet->pos;
        ending->end_byte = av_sat_add64(packet->pos, packet->size);
    }
}

static bool falls_short_of_declared(const video_container *container, const video_ending *ending)
{
    const AVFormatContext *format = container->format;
    /* An AVI may count empty ticks between its frames, and after the last. */
    const double ticks_short = (double)container->last_listed - (double)ending->highest_stamp;
    if (container->last_listed != AV_NOPTS_VALUE)
        return ticks_short * av_q2d(container->stream->time_base) > NEARLY_A_FRAME * container->frame_duration;
    const double declared = (double)format->duration / AV_TIME_BASE;
    if (container->info.duration == 0 || ending->end == 0)
        return false;
    /* Other formats declare their size, which FFmpeg checks, or a duration that is often a guess. */
    if (video_container_is(container, "flv,rtsp"))
        return declared - ending->end > HEADER_TOLERANCE + container->frame_duration;
    const double start = (double)container->stream->start_time * av_q2d(container->stream->time_base);
    return container->segmented && container->log && declared - (ending->end - start) > PLAYLIST_TOLERANCE;
}

/* In formats that are packets from end to end, FFmpeg drops part of one without a word. */
static bool ends_within_packet(const video_container *container, const video_ending *ending)
{
    AVFormatContext *format = container->format;
    if (!format->pb || ending->end_byte == 0)
        return false;
    if (video_container_is(container, "apng,gif,yuv4mpegpipe"))
        return avio_tell(format->pb) - ending->end_byte > MAX_TRAILER_BYTES;
    int64_t size = 0;
    if (av_opt_get_int(format, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &size) < 0 || size == 0)
        return false;
    const int64_t rest = (avio_tell(format->pb) - ending->last_byte) % size;
    return rest != 0 && rest != size - TS_PACKET_BYTES;
}

static void judge_connection(video_ending *ending, video_container *container, int result)
{
    AVIOContext *response = container->format->pb;
    if (result != AVERROR_EOF || container->connection.timed_out) {
        video_connection_explain(&container->connection, result, &ending->cause);
        ending->in_doubt = result == AVERROR(EIO) && response && avio_size(response) <= 0;
    } else if (container->segmented) {
        if (container->info.live && container->log)
            (void)VIDEO_FAIL(&ending->cause, "its playlist cannot be read");
    } else if (!response) {
        (void)VIDEO_FAIL(&ending->cause, "the server closed the connection");
        ending->in_doubt = true;
    } else if (video_lacks_last_chunk(response)) {
        (void)VIDEO_FAIL(&ending->cause, "the connection was closed before the end");
    }
}

void video_ending_judge(video_ending *ending, video_container *container, int result)
{
    AVIOContext *io = container->format->pb;
    /* This demuxer takes the boundary that closes the last picture for a broken header. */
    if (video_container_is(container, "mpjpeg") && avio_feof(io))
        result = AVERROR_EOF;
    /* This one asks for a segment past the last, and later versions then fail. The duration tells of a true loss. */
    if (video_container_is(container, "dash") && result == AVERROR_INVALIDDATA && container->log)
        result = AVERROR_EOF;
    const int io_error = io && !container->segmented && io->error != AVERROR_EOF ? io->error : 0;
    ending->damaged |= (result != AVERROR_EOF && result != io_error) || falls_short_of_declared(container, ending) ||
                       ends_within_packet(container, ending);
    if (!container->file)
        judge_connection(ending, container, io_error ? io_error : result);
    else
        video_check(io_error, &ending->cause);
}
