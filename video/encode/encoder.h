/* Writes RGB pictures as H.264 in BT.709, each at a time of its own. */
#ifndef VIDEO_ENCODE_ENCODER_H
#define VIDEO_ENCODE_ENCODER_H

#include "siftcu.h"

#include <stdio.h>

#define VIDEO_ENCODER_ENDINGS ".mp4|.mov|.mkv"

/* The file's tag for the software that made it. Any program that edits the video puts its own name there. */
#define VIDEO_ENCODER_SIGNATURE "siftcu overlay"

typedef struct video_encoder_params {
    FILE *file;            /* stays the caller's */
    const char *name;      /* whose extension chooses the container */
    int width, height;     /* even */
    double frame_duration; /* seconds, by the nominal rate */
} video_encoder_params;

typedef struct video_encoder video_encoder;

/* Free the encoder whether or not this succeeds. */
bool video_encoder_open(video_encoder **out, const video_encoder_params *params, siftcu_error *err);

/* The video starts with the first picture. One whose time does not advance follows the last at the nominal rate. */
bool video_encoder_add(video_encoder *encoder, const uint8_t *rgb, int stride, double time, siftcu_error *err);

bool video_encoder_finish(video_encoder *encoder, siftcu_error *err);

/* Accepts NULL. */
void video_encoder_free(video_encoder *encoder);

#endif
