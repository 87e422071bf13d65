/* A siftcu_video, for the files that make it up. */
#ifndef VIDEO_VIDEO_STATE_H
#define VIDEO_VIDEO_STATE_H

#include "video/store.h"
#include "video/video.h"

struct siftcu_video {
    siftcu_context *context;
    video_source *source;
    char *input; /* NULL if the source is the caller's */
    siftcu_video_params params;
    siftcu_video_info info;
    video_store *store;
    video_block download; /* pinned */

    /* Frame n is held in ring[n % SIFTCU_MAX_IN_FLIGHT], and released <= given <= submitted <= read. */
    video_loan ring[SIFTCU_MAX_IN_FLIGHT];
    int64_t released, given, submitted, read;
    bool has_begun;                /* since the last seek, */
    const siftcu_tracker *tracker; /* with this one, or NULL for plain reads; only to be compared */
};

/* An argument error if there is none, or if it has been kept. */
siftcu_status video_find_last_frame(const siftcu_video *video, const video_loan **last, siftcu_error *err);

/* Waits until a read of the source would return at once, for as long as the caller lets it. */
siftcu_status video_wait(const siftcu_video *video, siftcu_error *err);

/* The status for a failure that a source has worded, which it passes on. */
siftcu_status video_pass_on(const siftcu_error *cause, siftcu_error *err);

#endif
