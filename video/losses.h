/* Works out what a run through a container has lost: between its frames, after the last, and in parts never read. */
#ifndef VIDEO_LOSSES_H
#define VIDEO_LOSSES_H

#include "video/container.h"
#include "video/tally.h"

/* Start from zeros, but for the first frame's number. */
typedef struct video_losses {
    int64_t next_index;
    double next_time;
    video_tally tally;
    bool too_large;
} video_losses;

/* Each gives the damage so far. */
video_damage video_losses_add(video_losses *losses, const video_container *container, const video_decoded *decoded,
                              double time);
video_damage video_losses_finish(video_losses *losses, const video_container *container, const video_decoded *ending);

#endif
