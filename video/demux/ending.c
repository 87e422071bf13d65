/* Tells why a container's packets ended: at its true end, at a cut, or before a recording that was joined on. */
#include "video/demux/container.h"
#include "video/demux/local_file.h"
#include "video/demux/truncation.h"
#include "video/error.h"

#define MAX_TRAILER_BYTES (4 << 20)
#define TRAILER_SHARE 0.05 /* of the bytes before it, at most */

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

void video_container_judge_ending(video_container *container, int result)
{
    container->out_of_memory = video_ran_out_of_memory(result);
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
