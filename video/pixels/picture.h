#ifndef VIDEO_PIXELS_PICTURE_H
#define VIDEO_PIXELS_PICTURE_H

#include "video/source.h"

#include <libavutil/frame.h>

/* A frame as it is stored. */
typedef struct video_picture {
    AVFrame *stored;     /* whoever asked for the picture frees this, even if none came */
    bool on_device;      /* its planes are in CUDA memory, complete; only those that were asked for are there */
    int device_bits;     /* that are in use, at the top of each sample there */
    bool lossless;       /* its coding changed no sample */
    video_frame frame;   /* only its number, times, orientation and file */
    video_damage faults; /* that its decoder met since the picture before; at the end there are only these */
} video_picture;

#endif
