/* A live stream that outlasts its connections: frame numbers and times run on across each break. */
#include "video/clock.h"
#include "video/error.h"
#include "video/readers/reader.h"

#include <libavutil/time.h>
#include <math.h>

#define RETRY_MICROSECONDS 200000

typedef struct stream_reader {
    video_reader base;
    const video_request *request;
    video_reader *connection; /* NULL between two */
    bool connection_gave_frame;
    uint32_t first_packet; /* the fingerprint of the last connection that gave a frame */
    video_damage earlier;  /* of the connections that have ended, and of the breaks between them */
    int64_t next_index;
    double time_offset;
    video_picture last;
} stream_reader;

static video_damage add_damage(video_damage sum, const video_damage *more)
{
    sum.lost += more->lost;
    sum.flawed += more->flawed;
    return sum;
}

static void hang_up(stream_reader *reader)
{
    if (!reader->connection)
        return;
    if (reader->connection_gave_frame)
        reader->earlier = add_damage(reader->earlier, &reader->connection->damage);
    reader->connection->close(reader->connection);
    reader->connection = NULL;
    reader->connection_gave_frame = false;
}

/* Tries for as long as the time-out. A server that ended in good order, and then starts with the same packet again,
 * is giving a recording. */
static bool reconnect(stream_reader *reader, video_picture *picture, bool ended_in_order)
{
    const video_request *request = reader->request;
    const double deadline = clock_seconds() + request->params.options.timeout;
    siftcu_error ignored;
    do {
        hang_up(reader);
        av_usleep(RETRY_MICROSECONDS);
        video_reader *connection = reader->connection = video_open_file(request, request->params.input, &ignored);
        if (connection && connection->read(connection, picture, &ignored) == VIDEO_FRAME)
            return !(ended_in_order && connection->fingerprint == reader->first_packet);
    } while (clock_seconds() < deadline && !video_is_cancelled(request));
    return false;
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

static video_status read_across_breaks(stream_reader *reader, video_picture *picture, siftcu_error *err)
{
    const video_status status = reader->connection->read(reader->connection, picture, err);
    if (status == VIDEO_FRAME || !reader->connection_gave_frame || video_is_cancelled(reader->request))
        return status;
    const siftcu_error cause = status == VIDEO_FAILED ? *err : reader->connection->damage.cause;
    if (reconnect(reader, picture, !cause.message[0])) {
        bridge_break(reader, picture);
        return VIDEO_FRAME;
    }
    reader->base.damage = reader->earlier;
    if (cause.message[0] && !video_is_cancelled(reader->request))
        (void)VIDEO_FAIL(&reader->base.damage.cause, "the stream broke off and did not come back (%.200s)",
                         cause.message);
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
    reader->connection_gave_frame = true;
    reader->first_packet = reader->connection->fingerprint;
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
