/* A file's entry points with their frame numbers, which make a seek both quick and exact. It reads packets, through a
 * container of its own and no further than it must, and decodes none. */
#ifndef VIDEO_DEMUX_CATALOGUE_H
#define VIDEO_DEMUX_CATALOGUE_H

#include "video/demux/container.h"

typedef struct video_landmark {
    int64_t pts, dts, byte; /* of the packet */
    int64_t packet;         /* its number */
    int64_t index;          /* its frame's */
} video_landmark;

typedef struct video_catalogue video_catalogue;

/* Gives NULL on failure. */
video_catalogue *video_catalogue_open(const video_request *request, const char *name, siftcu_error *err);
void video_catalogue_close(video_catalogue *catalogue);

/* The last entry point at or before the position, which holds until the next call. NULL means the stream's start. */
const video_landmark *video_catalogue_find(video_catalogue *catalogue, video_position position);

#endif
