/* Works out what a run through a container has lost: between its frames, after the last, and in parts never read. */
#ifndef VIDEO_DEMUX_LOSSES_H
#define VIDEO_DEMUX_LOSSES_H

#include "video/decode/decoder.h"
#include "video/demux/container.h"

/* Start from zeros, but for the first frame's number. */
typedef struct video_losses {
    int64_t next_index;
    double next_time;
    int64_t frames, flawed, rejected;
    int64_t missing;                       /* frames in the gaps that were near a fault */
    int64_t suspected;                     /* in a recent gap that has had none near it yet */
    int64_t suspected_until, blamed_until; /* counts of frames */
    bool too_large;
} video_losses;

/* Each gives the damage so far. */
video_damage video_losses_add(video_losses *losses, const video_container *container, const video_decoded *decoded,
                              double time);
video_damage video_losses_finish(video_losses *losses, const video_container *container, const video_decoded *ending);

#endif
