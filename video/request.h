/* What a source asks of its reader and of all beneath it. */
#ifndef VIDEO_REQUEST_H
#define VIDEO_REQUEST_H

#include "video/source.h"

#include <stdatomic.h>

#define VIDEO_NO_DEVICE (-1)

typedef struct video_request {
    video_source_params params; /* with the time-out filled in */
    int device;                 /* the GPU that frames are to go to, once the source is attached */
    video_extras *extras;       /* NULL unless they are wanted */
    bool for_extras;            /* this is their own pass through the input */
    atomic_bool cancelled;
} video_request;

/* Whatever waits or works for long asks this, and ends as if the input had. */
static inline bool video_is_cancelled(const video_request *request)
{
    return request->cancelled || (request->params.interrupted && request->params.interrupted());
}

/* The first cause stands. */
static inline void video_add_damage(video_damage *sum, const video_damage *more)
{
    sum->lost += more->lost;
    sum->flawed += more->flawed;
    sum->broken_end |= more->broken_end;
    if (!sum->cause.message[0])
        sum->cause = more->cause;
}

#endif
