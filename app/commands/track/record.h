/* What the writers need of a frame. */
#ifndef APP_COMMANDS_TRACK_RECORD_H
#define APP_COMMANDS_TRACK_RECORD_H

#include "video/frame.h"

/* What other programs must be told of the frames. The fields are a video_frame's. */
typedef struct track_picture {
    int width, height;
    double pixel_aspect, duration;
    video_orientation orientation;
} track_picture;

typedef struct track_record {
    int64_t frame;
    double time;
    track_picture picture;
    siftcu_tracked_frame tracked; /* each array of its points is in host memory, or is NULL if no file wants it */
} track_record;

/* It points to the tracked frame's arrays. */
track_record track_record_of(const video_frame *frame, const siftcu_tracked_frame *tracked);

/* The size of a copy, after which another would be aligned. */
size_t track_record_bytes(const track_record *record);

/* Lays the record at `memory`, with its arrays after it. */
track_record *track_record_copy(void *memory, const track_record *record);

#endif
