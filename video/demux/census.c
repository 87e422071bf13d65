#include "video/demux/census.h"

#include <libavutil/macros.h>

#define LONG_RUN 16 /* packets; of two streams side by side, the slower has runs of one or two */

void video_census_add(video_census *census, const AVPacket *packet, bool chosen)
{
    video_census_stream *stream =
        chosen ? &census->chosen : &census->others[packet->stream_index % VIDEO_CENSUS_STREAMS];
    stream->runs += stream->packets == 0 || stream->chosen_seen != census->chosen.packets;
    stream->chosen_seen = census->chosen.packets;
    stream->packets++;
    if (packet->pos > 0 && stream->first_byte == 0)
        stream->first_byte = packet->pos;
    stream->last_byte = FFMAX(stream->last_byte, packet->pos);
}

/* A stream's last packets come out only at the end of the input, so short recordings are told by their bytes. */
static bool runs_apart(const video_census_stream *other, const video_census_stream *chosen)
{
    const bool overlaps = other->first_byte <= chosen->last_byte && chosen->first_byte <= other->last_byte;
    return other->last_byte > other->first_byte &&
           (!overlaps || FFMIN(other->packets, chosen->packets) >= LONG_RUN * other->runs);
}

int64_t video_census_count_unread(const video_census *census)
{
    int64_t frames = 0;
    for (int i = 0; i < VIDEO_CENSUS_STREAMS; i++)
        if (runs_apart(&census->others[i], &census->chosen))
            frames += census->others[i].packets;
    return frames;
}
