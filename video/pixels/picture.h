#ifndef VIDEO_PIXELS_PICTURE_H
#define VIDEO_PIXELS_PICTURE_H

#include "video/pixels/orientation.h"

#include <libavutil/frame.h>

/* A frame as it is stored. */
typedef struct video_picture {
    const AVFrame *stored;
    bool on_device; /* its planes are in CUDA memory, complete; only those that were asked for are there */
    bool lossless;  /* its coding changed no sample */
    bool portable;  /* as in video_frame, like `file` */
    const char *file;
    video_orientation orientation;
    int64_t index;
    double time, duration, captured, pixel_aspect;
} video_picture;

#endif
