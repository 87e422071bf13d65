/* Counts what damage has cost a stream. A gap in time is a loss only near a fault, since a rate may also vary. */
#ifndef VIDEO_TALLY_H
#define VIDEO_TALLY_H

#include "video/decoder.h"

/* Start from zeros. */
typedef struct video_tally {
    int64_t frames, flawed, rejected;
    int64_t missing;         /* frames in the gaps that were near a fault */
    int64_t suspected;       /* in a recent gap that has had none near it yet */
    int64_t suspected_until; /* a frame number, as is the next */
    int64_t blamed_until;
} video_tally;

/* `gap` is how many frames would fit between this one and the last. It is 0 at the stream's end, and
 * negative where time goes back, so that one wrong timestamp adds up to nothing. */
void video_tally_add(video_tally *tally, const video_decoded *decoded, int64_t gap);

/* Notes a fault here, such as a missing end. */
void video_tally_blame(video_tally *tally);

bool video_tally_is_near_fault(const video_tally *tally);

video_damage video_tally_sum(const video_tally *tally);

#endif
