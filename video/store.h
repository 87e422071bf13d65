/* Frames that are kept. They outlast their source, and any thread may release them. Their buffers are used again. */
#ifndef VIDEO_STORE_H
#define VIDEO_STORE_H

#include "video/pixels/buffer.h"
#include "video/source.h"

/* A frame as the public calls give it. It points into itself, so it stays where it is. */
typedef struct video_loan {
    siftcu_video_frame frame; /* first, so that each leads to the other */
    siftcu_image image;
    const video_frame *whole;
    bool is_tracked; /* it was given to the tracker */
} video_loan;

void video_loan_init(video_loan *loan, const video_frame *whole);

typedef struct video_store video_store;

/* NULL without memory. */
video_store *video_store_create(void);

/* Frames that are still kept go when they are released. Accepts NULL. */
void video_store_close(video_store *store);

/* Takes the oldest frame that is held of the source, which gets another buffer for it. NULL without memory. */
const siftcu_video_frame *video_store_take(video_store *store, video_source *source);

/* No other thread may be releasing a frame. */
void video_store_release_all(video_store *store);

#endif
