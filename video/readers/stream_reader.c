/* A live stream that outlasts its connections: frame numbers and times run on across each break. */
#include "video/clock.h"
#include "video/error.h"
#include "video/readers/reader.h"

#include <libavutil/avstring.h>
#include <libavutil/time.h>
#include <math.h>

#define RETRY_MICROSECONDS 200000

typedef struct stream_reader {
    video_reader base;
    const video_request *request;
    video_reader *connection;  /* NULL between two */
    int64_t connection_frames; /* that it has given */
    video_damage earlier;      /* of the connections that have ended, and of the breaks between them */
    int64_t next_index;
    double time_offset;
    video_picture last;
} stream_reader;

static video_damage add_damage(video_damage sum, const video_damage *more)
{
    sum.lost += more->lost;
    sum.flawed += more->flawed;
    sum.broken_end |= more->broken_end;
    return sum;
}

static void hang_up(stream_reader *reader)
{
    if (reader->connection)
        reader->connection->close(reader->connection);
    reader->connection = NULL;
    reader->connection_frames = 0;
}

static video_status read_connection(stream_reader *reader, video_picture *picture, siftcu_error *err)
{
    const video_status status = reader->connection->read(reader->connection, picture, err);
    reader->connection_frames += status == VIDEO_FRAME;
    return status;
}

/* Tries for as long as the time-out, and gives the first picture. */
static bool reconnect(stream_reader *reader, video_picture *picture)
{
    const video_request *request = reader->request;
    const double deadline = clock_seconds() + request->params.options.timeout;
    siftcu_error ignored;
    do {
        hang_up(reader);
        av_usleep(RETRY_MICROSECONDS);
        reader->connection = video_open_file(request, request->params.input, &ignored);
        if (reader->connection && read_connection(reader, picture, &ignored) == VIDEO_FRAME)
            return true;
    } while (clock_seconds() < deadline && !video_is_cancelled(request));
    return false;
}

/* Whether the new connection ends after so many frames, as the last one did. */
static bool ends_after(stream_reader *reader, int64_t frames)
{
    video_picture picture;
    siftcu_error ignored;
    while (reader->connection_frames <= frames)
        if (read_connection(reader, &picture, &ignored) != VIDEO_FRAME)
            break;
    return reader->connection_frames == frames;
}

/* The new connection's clock may have any origin, so the break is measured by ours. */
static void bridge_break(stream_reader *reader, const video_picture *first)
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
    if (status == VIDEO_FRAME || frames == 0 || video_is_cancelled(reader->request))
        return status;
    const video_reader *last = reader->connection;
    const siftcu_error cause = status == VIDEO_FAILED ? *err : last->damage.cause;
    const uint32_t fingerprint = last->fingerprint;
    const bool end_in_doubt = last->end_in_doubt;
    reader->base.damage = reader->earlier = add_damage(reader->earlier, &last->damage);

    if (reconnect(reader, picture)) {
        if (!reader->connection->info.live)
            return VIDEO_END;
        const bool may_be_recording =
            !cause.message[0] || end_in_doubt || av_stristart(reader->request->params.input, "http", NULL);
        if (!may_be_recording || reader->connection->fingerprint != fingerprint) {
            bridge_break(reader, picture);
            return VIDEO_FRAME;
        }
        if (end_in_doubt && ends_after(reader, frames))
            return VIDEO_END;
    }
    if (cause.message[0] && !video_is_cancelled(reader->request))
        (void)VIDEO_FAIL(&reader->base.damage.cause, "the stream broke off for good (%.200s)", cause.message);
    return VIDEO_END;
}

static video_status read_stream(video_reader *base, video_picture *picture, siftcu_error *err)
{
    stream_reader *reader = (stream_reader *)base;
    const video_status status = read_across_breaks(reader, picture, err);
    if (status != VIDEO_FRAME)
        return status;
    picture->captured = clock_seconds();
    if (base->newest_only)
        picture->time = reader->next_index > 0 ? reader->last.time + picture->captured - reader->last.captured : 0;
    else
        picture->time += reader->time_offset;
    picture->index = reader->next_index++;
    reader->last = *picture;
    base->damage = add_damage(reader->earlier, &reader->connection->damage);
    return VIDEO_FRAME;
}

static void close_stream(video_reader *base)
{
    hang_up((stream_reader *)base);
    free(base);
}

video_reader *video_open_stream(const video_request *request, siftcu_error *err)
{
    video_reader *connection = video_open_file(request, request->params.input, err);
    if (!connection || !connection->info.live)
        return connection;
    stream_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader) {
        connection->close(connection);
        return NULL;
    }
    *reader = (stream_reader){
        .base = {.read = read_stream, .close = close_stream, .info = connection->info, .waits_for_device = true},
        .request = request,
        .connection = connection,
    };
    reader->base.newest_only = connection->newest_only;
    return &reader->base;
}
