/* What there is to draw: a picture, and what the tracker found in it. */
#ifndef RENDER_FRAME_H
#define RENDER_FRAME_H

#include "siftcu.h"

enum { RENDER_LUMA, RENDER_BLUE, RENDER_RED, RENDER_MASK, RENDER_PLANES };

/* Samples are 8 bits. Only the mask may be absent, and is then all zeros. */
typedef struct render_plane {
    const uint8_t *pixels;
    int width, height;
    ptrdiff_t stride; /* bytes from a row to the next, at least the width */
} render_plane;

/* For HDR and wide gamuts: see video/pixels/tone_map.h. All is in static memory. */
typedef struct render_tone_map {
    const float *curves; /* three, each with steps + 1 entries; NULL to convert nothing */
    int steps;
    const float *luminance, *to_bt709; /* 3 weights, and a 3x3 matrix by rows */
} render_tone_map;

/* How samples become colours on the screen. */
typedef struct render_coding {
    int chroma_shift_x, chroma_shift_y;
    float red_weight, blue_weight; /* in luma: Kr and Kb */
    bool full_range;
    render_tone_map tone_map;
    double pixel_aspect; /* a pixel's width over its height */
} render_coding;

typedef struct render_frame {
    render_plane planes[RENDER_PLANES];
    render_coding coding;
    siftcu_tracked_frame tracked; /* beside planes on a CUDA device, its points may be in either memory */
    void *stream;                 /* for a frame on a CUDA device, the cudaStream_t on which its planes arrive */
    bool jumped;                  /* its motion is not from a frame that was loaded */
} render_frame;

/* Where a frame was taken from. */
typedef struct render_pose {
    const siftcu_odometry *odometry;
    const siftcu_tracked_frame *tracked; /* in host memory, with the tracks that the odometer knows */
    /* Which has had this frame last, and must last until the next pose is loaded. NULL if the frame comes again. */
    const siftcu_odometer *odometer;
    bool follows_gap; /* the odometer's frame before was not the one before in the shot */
} render_pose;

#endif
