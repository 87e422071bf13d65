/* An open-ended stream that outlasts its connections: frame numbers and times run on across each break. */
#include "video/clock.h"
#include "video/error.h"
#include "video/extras.h"
#include "video/readers/reader.h"

#include <libavutil/avstring.h>
#include <libavutil/time.h>
#include <math.h>

#define RETRY_MICROSECONDS 200000

typedef struct stream_reader {
    video_reader base;
    video_reader *connection;
    int64_t connection_frames; /* that it has given */
    video_damage earlier;      /* of the connections that have ended, and of the breaks between them */
    int64_t next_index;
    double time_offset;
    video_frame last;
} stream_reader;

static video_status read_connection(stream_reader *reader, video_picture *picture, siftcu_error *err)
{
    av_frame_free(&picture->stored);
    const video_status status = reader->connection->read(reader->connection, picture, err);
    reader->connection_frames += status == VIDEO_FRAME;
    return status;
}

/* Tries for as long as the time-out, and gives the first picture. */
static bool reconnect(stream_reader *reader, video_picture *picture)
{
    const video_request *request = reader->base.request;
    const double deadline = clock_seconds() + request->params.options.timeout;
    siftcu_error ignored;
    video_extras_suspend(request->extras);
    do {
        video_close_reader(&reader->connection);
        reader->connection_frames = 0;
        av_usleep(RETRY_MICROSECONDS);
        if (video_open_file(&reader->connection, request, request->params.input, &ignored) &&
            read_connection(reader, picture, &ignored) == VIDEO_FRAME)
            return true;
    } while (clock_seconds() < deadline && !video_is_cancelled(request));
    return false;
}

/* Whether the new connection ends after so many frames, as the last one did. */
static bool ends_after(stream_reader *reader, video_picture *picture, int64_t frames)
{
    siftcu_error ignored;
    while (reader->connection_frames <= frames)
        if (read_connection(reader, picture, &ignored) != VIDEO_FRAME)
            break;
    return reader->connection_frames == frames;
}

/* The new connection's clock may have any origin, so the break is measured by ours. */
static void bridge_break(stream_reader *reader, const video_frame *first)
{
    const double seconds = fmax(clock_seconds() - reader->last.captured, reader->last.duration);
    const int64_t missed = llround(seconds / reader->last.duration) - 1;
    reader->time_offset = reader->last.time + seconds - first->time;
    reader->next_index += missed;
    reader->earlier.lost += missed;
}

/* A web server, or any that ended in good order, is giving a recording if it starts again with the same packet. That is
 * read once. A playlist that now has a duration has been finished. */
static video_status read_across_breaks(stream_reader *reader, video_picture *picture, siftcu_error *err)
{
    const video_status status = read_connection(reader, picture, err);
    const int64_t frames = reader->connection_frames;
    if (status == VIDEO_FRAME || frames == 0 || video_is_cancelled(reader->base.request))
        return status;
    const video_reader *last = reader->connection;
    const siftcu_error cause = status == VIDEO_FAILED ? *err : last->damage.cause;
    const uint32_t fingerprint = last->fingerprint;
    const bool end_in_doubt = last->end_in_doubt;
    video_add_damage(&reader->earlier, &last->damage);
    reader->earlier.cause = (siftcu_error){0}; /* it stands only if the server does not come back */
    reader->base.damage = reader->earlier;

    if ((reader->base.info.live || cause.message[0]) && reconnect(reader, picture)) {
        if (!reader->connection->open_ended)
            return VIDEO_END;
        const bool may_be_recording =
            !cause.message[0] || end_in_doubt || av_stristart(reader->base.request->params.input, "http", NULL);
        if (!may_be_recording || reader->connection->fingerprint != fingerprint) {
            bridge_break(reader, &picture->frame);
            video_extras_resume(reader->base.request->extras, picture->stored->best_effort_timestamp,
                                picture->frame.time + reader->time_offset);
            return VIDEO_FRAME;
        }
        if (end_in_doubt && ends_after(reader, picture, frames))
            return VIDEO_END;
    }
    if (cause.message[0] && !video_is_cancelled(reader->base.request))
        (void)VIDEO_FAIL(&reader->base.damage.cause, "the stream broke off for good (%.200s)", cause.message);
    return VIDEO_END;
}

static video_status read_stream(video_reader *base, video_picture *picture, siftcu_error *err)
{
    stream_reader *reader = (stream_reader *)base;
    const video_status status = read_across_breaks(reader, picture, err);
    if (status != VIDEO_FRAME)
        return status;
    video_frame *frame = &picture->frame;
    frame->captured = clock_seconds();
    if (base->newest_only)
        frame->time = reader->next_index > 0 ? reader->last.time + frame->captured - reader->last.captured : 0;
    else
        frame->time += reader->time_offset;
    frame->index = reader->next_index++;
    reader->last = *frame;
    base->damage = reader->earlier;
    video_add_damage(&base->damage, &reader->connection->damage);
    return VIDEO_FRAME;
}

static void close_stream(video_reader *base)
{
    video_close_reader(&((stream_reader *)base)->connection);
    free(base);
}

bool video_open_stream(video_reader **out, const video_request *request, siftcu_error *err)
{
    if (!video_open_file(out, request, request->params.input, err))
        return false;
    if (!(*out)->open_ended)
        return true;
    stream_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return false;
    reader->connection = *out;
    reader->base = (video_reader){.read = read_stream, .close = close_stream, .request = request, .info = (*out)->info};
    reader->base.waits_for_device = true;
    reader->base.newest_only = reader->connection->newest_only;
    *out = &reader->base;
    return true;
}
