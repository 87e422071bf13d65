/* Keeps the latest frames' tracks, so that a frame that comes again need not be tracked again, and has the same ids. */
#ifndef APP_PIPELINE_REVIEW_H
#define APP_PIPELINE_REVIEW_H

#include "app/pipeline/frame_log.h"
#include "video/frame.h"

/* All zeros keeps nothing. */
typedef struct review {
    frame_log log;
    bool keeps;
    int error;   /* the errno that stopped it, until that has been told */
    int64_t run; /* of the frame kept last */
} review;

/* Forgets what was kept, and keeps what comes. */
void review_start(review *kept);
void review_close(review *kept);

/* Takes the tracker's next frame, whose points are in host memory. If the disk will not have it, no more is kept. */
void review_keep(review *kept, const video_frame *frame, const siftcu_tracked_frame *tracked);

/* Notes why no more is kept, once. Someone who only watches need never know. */
void review_note_failure(review *kept);

#endif
