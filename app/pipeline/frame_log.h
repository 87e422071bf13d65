/* What a tracker found in each of many frames, kept in temporary files. Failures are reported. */
#ifndef APP_PIPELINE_FRAME_LOG_H
#define APP_PIPELINE_FRAME_LOG_H

#include "app/pipeline/spill_file.h"
#include "siftcu.h"

typedef struct logged_frame {
    int64_t index;
    double time;
    int64_t run;                  /* frames of one run were tracked one after another */
    siftcu_tracked_frame tracked; /* in host memory. A log keeps no descriptors. */
} logged_frame;

/* Where a frame is read to. It starts as all zeros. */
typedef struct frame_buffer {
    logged_frame frame;
    char *arrays;
    size_t capacity;
} frame_buffer;

/* All zeros is an empty log with no limit. */
typedef struct frame_log {
    off_t limit;   /* bytes, past which the frames that were written first are forgotten */
    bool optional; /* as for a spill file */
    spill_file frames;
    spill_file entries; /* by index, with holes */
    off_t written;      /* in all laps round the limit */
    int64_t end;        /* one past the highest index */
} frame_log;

/* Leaves it all zeros. */
void frame_log_close(frame_log *log);

/* Frames may come in any order. Each replaces one of the same index. */
bool frame_log_write(frame_log *log, const logged_frame *frame);

/* Sets *held to whether the frame can be read, also after a few more have been written. */
bool frame_log_holds(const frame_log *log, int64_t index, bool *held);

/* A frame that is not there has nothing in it, and an index of -1. NULL on a failure. */
const logged_frame *frame_log_read(const frame_log *log, int64_t index, frame_buffer *buffer);

void frame_buffer_free(const frame_buffer *buffer);

/* Searches a frame's chosen points for ids in rising order. *next starts at 0. NULL if there is none. */
const siftcu_chosen_point *frame_find_point(const siftcu_tracked_frame *tracked, int64_t id, int *next);

const siftcu_surface *frame_find_surface(const siftcu_tracked_frame *tracked, int64_t id);

#endif
