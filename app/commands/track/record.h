/* What the writers need of a frame. */
#ifndef APP_COMMANDS_TRACK_RECORD_H
#define APP_COMMANDS_TRACK_RECORD_H

#include "siftcu.h"

typedef struct track_record {
    int64_t frame;
    double time;
    siftcu_tracked_frame tracked; /* with its points and descriptors in host memory, or NULL if no file wants them */
} track_record;

#endif
