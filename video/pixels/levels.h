/* Finds white where a pixel format does not tell it. Floats are saved from 0 to 1, from 0 to 255, and in units of
 * light; scientific and industrial cameras save 8 to 14 bits in the low end of 16. Frames must be within the limit
 * on size. */
#ifndef VIDEO_PIXELS_LEVELS_H
#define VIDEO_PIXELS_LEVELS_H

#include "siftcu.h"

#include <libavutil/frame.h>

/* Replaces a frame of floats by one of 16-bit integers, over the range that its values use. Leaves any other alone. */
bool video_level_floats(AVFrame **frame, siftcu_error *err);

/* Start from zeros. */
typedef struct video_leveller {
    int bits; /* the most that the sequence has used so far; 0 while it has shown only noise */
    AVFrame *result;
} video_leveller;

/* Give it each frame in turn. One of 16-bit grey or RGB that uses fewer bits is stretched into a frame that holds until
 * the next call. Any other is given back. NULL on failure. */
const AVFrame *video_level_integers(video_leveller *leveller, const AVFrame *frame, siftcu_error *err);

void video_leveller_free(video_leveller *leveller);

#endif
