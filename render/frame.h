/* What there is to draw: a picture, and the points that were found in it. */
#ifndef RENDER_FRAME_H
#define RENDER_FRAME_H

#include "siftcu.h"

enum { RENDER_PLANES = 3 };

typedef struct render_plane {
    const uint8_t *pixels;
    int width, height;
    ptrdiff_t stride; /* bytes from a row to the next, at least the width */
} render_plane;

/* How samples become colours on the screen. */
typedef struct render_coding {
    int chroma_shift_x, chroma_shift_y;
    float red_weight, blue_weight; /* in luma: Kr and Kb */
    bool full_range;
    double pixel_aspect; /* a pixel's width over its height */
} render_coding;

typedef struct render_frame {
    render_plane planes[RENDER_PLANES]; /* Y, Cb and Cr, 8 bits each */
    render_coding coding;
    const siftcu_track_point *points;
    int point_count;
    void *stream; /* for a frame on a CUDA device, the cudaStream_t on which its planes arrive */
} render_frame;

#endif
