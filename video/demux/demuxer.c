#include "video/demux/demuxer.h"

#include "video/error.h"
#include "video/extras.h"

#define MAX_PACKETS_TO_JOIN 2 /* the parser flags the packet before the one that is broken off */
#define MAX_INTERLEAVING 16   /* packets of a stream in a row, where streams run side by side */

/* Such a stream may be several recordings or segments end to end, and FFmpeg flags a packet at each join. */
static bool may_be_joined(const video_demuxer *demuxer)
{
    return demuxer->container.format->iformat->flags & AVFMT_TS_DISCONT;
}

static void start_pass(video_demuxer *demuxer)
{
    const video_container *container = &demuxer->container;
    demuxer->pass = (video_demuxer_pass){
        .timeline =
            video_timeline_start(container->format->iformat, container->stream->time_base, container->frame_duration),
        .ending.highest_stamp = AV_NOPTS_VALUE,
        .photographs.input_bytes = container->info.still ? avio_size(container->format->pb) : 0,
    };
}

static void note_other_packet(video_demuxer *demuxer, const AVPacket *packet)
{
    const AVFormatContext *format = demuxer->container.format;
    video_demuxer_pass *pass = &demuxer->pass;
    if (!may_be_joined(demuxer)) {
        pass->damaged |= (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
        return;
    }
    pass->others_flagged |= (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
    if (format->streams[packet->stream_index]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        ++pass->foreign_run > MAX_INTERLEAVING * format->nb_streams)
        (void)VIDEO_FAIL(&pass->ending.cause, "it holds another recording, which was not read; give them one by one");
}

static bool pass_on_extra(const video_demuxer *demuxer, const AVPacket *packet)
{
    const AVStream *stream = demuxer->container.format->streams[packet->stream_index];
    const AVRational units = demuxer->container.stream->time_base;
    int64_t offset;
    if (!video_timeline_place(&demuxer->pass.timeline, av_rescale_q(packet->pts, stream->time_base, units), &offset))
        return true;
    return video_extras_put(demuxer->extras, stream, packet, (double)offset * av_q2d(units));
}

/* A join comes just before a key frame. */
static void note_corrupt_flag(video_demuxer *demuxer, const AVPacket *packet)
{
    video_demuxer_pass *pass = &demuxer->pass;
    if (pass->packets_to_join > 0 && packet->flags & AV_PKT_FLAG_KEY) {
        pass->packets_to_join = 0;
        pass->joined = true;
    } else if (pass->packets_to_join > 0 && --pass->packets_to_join == 0) {
        pass->damaged = true;
    }
    if (!(packet->flags & AV_PKT_FLAG_CORRUPT))
        return;
    if (!may_be_joined(demuxer))
        pass->damaged = true;
    else if (pass->packets_to_join == 0)
        pass->packets_to_join = MAX_PACKETS_TO_JOIN;
}

static void note_video_packet(video_demuxer *demuxer, AVPacket *packet)
{
    video_demuxer_pass *pass = &demuxer->pass;
    video_timeline_mend(&pass->timeline, packet);
    note_corrupt_flag(demuxer, packet);
    /* NVDEC, and HEVC in software, take a run of zeros for sound data, and it is the commonest kind of damage. */
    if (pass->damaged || video_nal_summarise(&demuxer->syntax, packet).has_zero_run)
        packet->flags |= AV_PKT_FLAG_CORRUPT;
    else
        packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    pass->damaged = false;
    pass->foreign_run = 0;
}

static void end_pass(video_demuxer *demuxer, int result)
{
    video_demuxer_pass *pass = &demuxer->pass;
    pass->ended = true;
    if (video_is_cancelled(demuxer->container.request))
        return;
    pass->ending.damaged = pass->damaged || pass->packets_to_join > 0 ||
                           (pass->others_flagged && !pass->joined && !pass->timeline.has_joins);
    video_ending_judge(&pass->ending, &demuxer->container, result);
}

static unsigned levels_that_mean_damage(const video_container *container)
{
    const AVIOContext *io = container->format->pb;
    if (io && io->error && container->open_ended) /* it is the connection's, which the ending judges */
        return 0;
    /* A packet that the file's end breaks off may bring only a warning, since a parser can lose its flag. Matroska
     * gives an error for that, and a warning for padding. */
    if (container->file && container->file->eof_reached && !video_container_is(container, "matroska"))
        return VIDEO_LOGGED_ERROR | VIDEO_LOGGED_WARNING;
    return VIDEO_LOGGED_ERROR;
}

/* FFmpeg also complains of a whole DASH stream, having asked for a segment past its end. So a playlist's messages are
 * damage only where frames are missing too. */
static void note_messages(video_demuxer *demuxer)
{
    video_container *container = &demuxer->container;
    if (!container->segmented)
        demuxer->pass.damaged |= (atomic_exchange(&container->log, 0) & levels_that_mean_damage(container)) != 0;
    else if (container->log && demuxer->warned_after == INT64_MAX)
        demuxer->warned_after = demuxer->pass.ending.highest_stamp;
}

/* Leaves `next` empty unless it is the video's. */
static void read_packet(video_demuxer *demuxer)
{
    video_container *container = &demuxer->container;
    video_demuxer_pass *pass = &demuxer->pass;
    AVPacket *packet = demuxer->next;
    video_log_demuxers(&container->log);
    int result = av_read_frame(container->format, packet);
    video_log_demuxers(NULL);
    if (result >= 0 && container->photographs)
        result = video_photographs_take(&pass->photographs, container->stream->codecpar->codec_id, packet);
    demuxer->out_of_memory = video_ran_out_of_memory(result);
    note_messages(demuxer);
    if (result < 0) {
        if (result != AVERROR(EAGAIN))
            end_pass(demuxer, result);
        return;
    }

    const bool is_video = packet->stream_index == container->stream->index;
    if (!is_video)
        note_other_packet(demuxer, packet);
    else if (packet->size > 0)
        note_video_packet(demuxer, packet);
    if (!is_video && demuxer->extras && !pass_on_extra(demuxer, packet))
        demuxer->out_of_memory = pass->ended = true;
    video_ending_add(&pass->ending, container, packet);
    if (!is_video || packet->size == 0)
        av_packet_unref(packet);
}

AVPacket *video_demuxer_peek(video_demuxer *demuxer)
{
    video_connection_renew(&demuxer->container.connection);
    while (!demuxer->pass.ended && !video_is_cancelled(demuxer->container.request)) {
        if (demuxer->next->size > 0)
            return demuxer->next;
        read_packet(demuxer);
    }
    return NULL;
}

void video_demuxer_skip(video_demuxer *demuxer)
{
    av_packet_unref(demuxer->next);
}

/* Where probing ends within a few frames, as in a time-lapse, FFmpeg may give a later frame's time as the start. */
static int64_t find_origin(const AVStream *stream, const AVPacket *first)
{
    const int64_t start = stream->start_time == AV_NOPTS_VALUE ? 0 : stream->start_time;
    const bool is_shown = first && first->pts != AV_NOPTS_VALUE && !(first->flags & AV_PKT_FLAG_DISCARD);
    return is_shown ? FFMIN(start, first->pts) : start;
}

bool video_demuxer_open(video_demuxer *demuxer, const video_request *request, const char *name, siftcu_error *err)
{
    *demuxer = (video_demuxer){.next = av_packet_alloc(), .warned_after = INT64_MAX};
    if (!demuxer->next)
        return VIDEO_FAIL(err, "out of memory");
    const video_container *container = &demuxer->container;
    if (!video_container_open(&demuxer->container, request, name, err))
        return false;
    if (container->library != VIDEO_FFMPEG)
        return true;
    demuxer->syntax = video_nal_find_syntax(container->stream->codecpar);
    video_extras *extras = container->photographs ? NULL : request->extras;
    if (extras && !video_extras_describe(extras, container->format, container->stream, container->info.seekable, err))
        return false;
    if (request->for_extras || !container->info.seekable)
        demuxer->extras = extras;
    start_pass(demuxer);
    const AVPacket *first = video_demuxer_peek(demuxer);
    demuxer->origin = find_origin(container->stream, first);
    if (extras)
        video_extras_set_origin(extras, (double)demuxer->origin * av_q2d(container->stream->time_base));
    if (!first && video_is_cancelled(request))
        return VIDEO_FAIL(err, "interrupted");
    return true;
}

void video_demuxer_close(video_demuxer *demuxer)
{
    av_packet_free(&demuxer->next);
    video_container_close(&demuxer->container);
}

bool video_demuxer_seek(video_demuxer *demuxer, int64_t timestamp)
{
    video_container *container = &demuxer->container;
    video_demuxer_skip(demuxer);
    start_pass(demuxer);
    video_connection_renew(&container->connection);
    return av_seek_frame(container->format, container->stream->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

double video_demuxer_time(const video_demuxer *demuxer, int64_t timestamp)
{
    return (double)av_sat_sub64(timestamp, demuxer->origin) * av_q2d(demuxer->container.stream->time_base);
}
