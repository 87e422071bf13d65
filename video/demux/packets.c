/* The reading of an open container's packets, and what they show of damage. */
#include "video/demux/container.h"

#include <libavutil/adler32.h>

#define MAX_PACKETS_TO_JOIN 2 /* the parser flags the packet before the one that is broken off */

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

static bool is_wanted(video_container *container, AVPacket *packet)
{
    const AVStream *stream = container->format->streams[packet->stream_index];
    if (container->takes_census && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO)
        video_census_add(&container->pass.census, packet, stream == container->stream);
    return stream == container->stream &&
           (!container->bare_jpegs || video_jpeg_run_take(&container->pass.jpegs, packet));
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
        if (result >= 0 && packet->size > 0 && is_wanted(container, packet)) {
            video_connection_rest(&container->connection);
            note_packet(container, packet);
            return check_image(container, packet);
        }
        av_packet_unref(packet);
        if (result < 0 && result != AVERROR(EAGAIN)) {
            video_container_judge_ending(container, result);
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
