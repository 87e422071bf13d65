/* A file's entry points with their frame numbers, which make a seek both quick and exact. It reads packets, through a
 * demuxer of its own and no further than it must, and decodes none. */
#ifndef VIDEO_DEMUX_SEEK_INDEX_H
#define VIDEO_DEMUX_SEEK_INDEX_H

#include "video/demux/demuxer.h"
#include "video/demux/entry.h"

typedef struct video_seek_point {
    int64_t pts, dts, byte; /* of the packet */
    int64_t packet;         /* its number */
    int64_t frame;          /* its frame's */
} video_seek_point;

/* Start from zeros, and always close. */
typedef struct video_seek_index {
    video_demuxer demuxer;
    video_entry_finder finder;
    int64_t frames, first_pts;
    bool is_open, ended;
    video_seek_point *points;
    int count;
} video_seek_index;

bool video_seek_index_open(video_seek_index *index, const video_request *request, const char *name, siftcu_error *err);
void video_seek_index_close(video_seek_index *index);

/* The last entry point at or before the position, which holds until the next call. NULL means the stream's start. */
const video_seek_point *video_seek_index_find(video_seek_index *index, video_position position);

#endif
