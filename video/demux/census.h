/* Finds footage in the video streams that are not read. One that runs beside the chosen stream is another programme,
 * but one that runs in its absence is a recording that was joined on. */
#ifndef VIDEO_DEMUX_CENSUS_H
#define VIDEO_DEMUX_CENSUS_H

#include <libavcodec/packet.h>
#include <stdbool.h>

#define VIDEO_CENSUS_STREAMS 64

typedef struct video_census_stream {
    int64_t packets, first_byte, last_byte;
    int64_t runs;        /* of packets with none of the chosen stream's between them */
    int64_t chosen_seen; /* how many of those had come before its last packet */
} video_census_stream;

/* Start from zeros. */
typedef struct video_census {
    video_census_stream chosen, others[VIDEO_CENSUS_STREAMS];
} video_census;

void video_census_add(video_census *census, const AVPacket *packet, bool chosen);

/* The frames of joined recordings. */
int64_t video_census_count_unread(const video_census *census);

#endif
