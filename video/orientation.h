/* The eight ways in which a stored picture can differ from the upright one. */
#ifndef VIDEO_ORIENTATION_H
#define VIDEO_ORIENTATION_H

#include "video/frame.h"

/* Transposing comes first, so the flips are along the upright picture's axes. */
typedef struct video_orientation {
    bool transpose, flip_x, flip_y;
} video_orientation;

/* From FFmpeg's 3x3 display matrix, to the nearest quarter turn. NULL is upright. */
video_orientation video_orientation_from_matrix(const int32_t *matrix);

/* Fills `to`, whose size is the upright one, from a stored plane with 1 to 4 bytes a pixel. */
void video_copy_upright(video_plane to, const uint8_t *from, ptrdiff_t from_stride, int pixel_bytes,
                        video_orientation orientation);

#endif
