/* Keeps the reason why software took over from NVDEC, which any of a source's threads may be the first to learn. */
#ifndef VIDEO_FALLBACK_H
#define VIDEO_FALLBACK_H

#include "siftcu.h"

#include <stdatomic.h>

/* Start from zeros. */
typedef struct video_fallback {
    atomic_bool claimed, written;
    siftcu_error reason;
} video_fallback;

/* The record that this thread's reasons go to. The threads that it starts take the same. */
void video_fallback_adopt(video_fallback *record);
video_fallback *video_fallback_of_this_thread(void);

/* For a source's `fell_back`. The first reason stands. */
void video_fallback_note(const char *reason);

/* From any thread. NULL while there is none. */
const char *video_fallback_reason(const video_fallback *record);

#endif
