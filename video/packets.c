/* The reading of an open container's packets, and what they show of damage. */
#include "video/container.h"
#include "video/error.h"
#include "video/local_file.h"
#include "video/truncation.h"

#include <libavutil/adler32.h>

#define MAX_PACKETS_TO_JOIN 2 /* the parser flags the packet before the one that is broken off */
#define MAX_TRAILER_BYTES (4 << 20)
#define TRAILER_SHARE 0.05 /* of the bytes before it, at most */

/* A transport stream also flags a packet where two whole recordings are joined, just before a key frame. */
static bool brings_damage(video_container *container, const AVPacket *packet)
{
    int *packets_to_join = &container->pass.packets_to_join;
    bool damaged = atomic_exchange(&container->faults.damaged, false);
    if (packet->pos > container->faults.zeros_from)
        damaged |= atomic_exchange(&container->faults.zeros_from, 0) > 0;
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
    /* A decoder can take a run of zeros, the commonest kind of damage, for sound data. */
    return damaged || video_nal_summarise(&container->syntax, packet).wiped;
}

static void note_packet(video_container *container, AVPacket *packet)
{
    video_container_pass *pass = &container->pass;
    if (pass->packets++ == 0)
        container->fingerprint = container->file ? 0 : av_adler32_update(1, packet->data, packet->size);
    video_timeline_mend(&pass->timeline, packet);
    pass->end_of_packets = av_sat_add64(packet->pos, packet->size);
    pass->highest_stamp = FFMAX3(pass->highest_stamp, packet->pts, packet->dts);
    pass->last_was_short = packet->flags & AV_PKT_FLAG_CORRUPT;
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

static bool falls_short_of_promise(const video_container *container)
{
    const int64_t stamp = container->pass.highest_stamp;
    const double reached = (double)stamp * av_q2d(container->stream->time_base);
    return container->promised_time > 0 && stamp != AV_NOPTS_VALUE &&
           container->promised_time - reached > 0.99 * container->frame_duration;
}

static bool is_truncated(const video_container *container)
{
    const AVFormatContext *format = container->format;
    if (video_container_is(container, "yuv4mpegpipe"))
        return avio_tell(format->pb) > container->pass.end_of_packets;
    if (!video_container_is(container, VIDEO_MARKED_ENDINGS))
        return false;
    uint8_t tail[VIDEO_TAIL_BYTES];
    return video_ends_early(format->iformat->name, tail, video_read_tail(format->pb, tail));
}

/* These demuxers stop at the end of one file without a word, although another that starts alike may follow. */
static bool is_followed_by_another(const video_container *container)
{
    AVIOContext *file = container->file;
    const int64_t end_of_packets = container->pass.end_of_packets;
    if (!file || !video_container_is(container, "apng,asf,flv,gif,matroska") || end_of_packets <= 0)
        return false;
    /* A pipe can go back only within its buffer, and Matroska skips the whole of a third recording. */
    const bool skipped_much = (double)avio_tell(file) > (1 + TRAILER_SHARE) * (double)end_of_packets;
    if (!file->seekable && container->pass.timeline.has_joins && skipped_much)
        return true;
    const int64_t earliest = file->seekable ? 0 : avio_tell(file) - (file->buf_ptr - file->buffer);
    if (avio_seek(file, FFMAX(end_of_packets, earliest), SEEK_SET) < 0)
        return false;
    uint64_t latest = 0;
    for (int i = 0; i < MAX_TRAILER_BYTES && latest != container->beginning && !avio_feof(file); i++)
        latest = latest << 8 | avio_r8(file);
    return latest == container->beginning;
}

static void note_ending(video_container *container, int result)
{
    AVFormatContext *format = container->format;
    video_container_pass *pass = &container->pass;
    const int failure = format->pb && format->pb->error != AVERROR_EOF ? format->pb->error : 0;
    if (video_is_cancelled(container->request) || was_a_download(container, failure))
        return;
    /* This demuxer takes the boundary that closes the last picture for a broken header. */
    if (video_container_is(container, "mpjpeg") && avio_feof(format->pb))
        result = AVERROR_EOF;
    if (failure || container->connection.timed_out || (!container->file && result != AVERROR_EOF))
        video_connection_explain(&container->connection, failure ? failure : result, &pass->failure);
    pass->cut_short = pass->failure.message[0] || result != AVERROR_EOF || container->faults.damaged ||
                      pass->last_was_short || falls_short_of_promise(container) || is_truncated(container);
    if (is_followed_by_another(container))
        container->faults.passed_over = true;
}

/* FFmpeg's parser takes the pictures that are attached to a JPEG for frames. An editor may have dropped them and left
 * their list, which then no longer fits. */
static bool skip_attachment(video_container_pass *pass, AVPacket *packet)
{
    if (pass->attachments > 0) {
        pass->attachments--;
        pass->attached_time += packet->duration;
        return true;
    }
    const video_image_header header = video_image_header_read(packet->data, packet->size);
    pass->attachments = header.first_attachment == (size_t)packet->size ? header.attachments : 0;
    if (pass->attached_time > 0 && packet->pts != AV_NOPTS_VALUE)
        packet->dts = packet->pts -= pass->attached_time;
    return false;
}

/* Gives whether it is a frame of the chosen stream. */
static bool sort_packet(video_container *container, AVPacket *packet)
{
    const AVStream *stream = container->format->streams[packet->stream_index];
    if (container->takes_census && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO)
        video_census_add(&container->pass.census, packet, stream == container->stream);
    return stream == container->stream && !(container->bare_jpegs && skip_attachment(&container->pass, packet));
}

/* An image's first packet is the whole file, whose tags may come last. */
static bool check_image(video_container *container, AVPacket *packet)
{
    if (!container->info.images || container->pass.packets > 1)
        return true;
    container->image = video_image_header_read(packet->data, packet->size);
    if (video_image_header_check(&container->image, &container->pass.failure))
        return true;
    av_packet_unref(packet);
    return false;
}

void video_container_start_pass(video_container *container)
{
    container->pass = (video_container_pass){
        .highest_stamp = AV_NOPTS_VALUE,
        .timeline =
            video_timeline_start(container->format->iformat, container->stream->time_base, container->frame_duration),
    };
}

bool video_container_read(video_container *container, AVPacket *packet)
{
    video_connection_renew(&container->connection);
    for (;;) {
        const int result = av_read_frame(container->format, packet);
        if (result >= 0 && packet->size > 0 && sort_packet(container, packet)) {
            video_connection_rest(&container->connection);
            note_packet(container, packet);
            return check_image(container, packet);
        }
        av_packet_unref(packet);
        if (result < 0 && result != AVERROR(EAGAIN)) {
            container->out_of_memory = video_ran_out_of_memory(result);
            note_ending(container, result);
            return false;
        }
    }
}

bool video_container_seek(video_container *container, int64_t timestamp)
{
    video_connection_renew(&container->connection);
    const int result = av_seek_frame(container->format, container->stream->index, timestamp, AVSEEK_FLAG_BACKWARD);
    video_container_start_pass(container);
    container->faults.damaged = false;
    return result >= 0;
}
