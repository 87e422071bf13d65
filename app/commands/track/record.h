/* What the writers need of a frame. */
#ifndef APP_COMMANDS_TRACK_RECORD_H
#define APP_COMMANDS_TRACK_RECORD_H

#include "siftcu.h"

typedef struct track_record {
    int64_t frame;
    double time;
    siftcu_tracked_frame tracked; /* each array of its points is in host memory, or is NULL if no file wants it */
} track_record;

/* The size of a copy, after which another would be aligned. */
size_t track_record_bytes(const track_record *record);

/* Lays the record at `memory`, with its arrays after it. */
track_record *track_record_copy(void *memory, const track_record *record);

#endif
