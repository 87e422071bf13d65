/* Brings pictures to an encoder's size, format and colours. */
#ifndef VIDEO_ENCODE_SCALER_H
#define VIDEO_ENCODE_SCALER_H

#include "siftcu.h"

#include <libavcodec/avcodec.h>

/* Start from zeros. */
typedef struct video_scaler {
    struct SwsContext *context;
    int format, width, height, range; /* that it reads */
    AVFrame *result;
} video_scaler;

/* Gives `frame` itself if it needs no change, or one that holds until the next call, or NULL on failure. */
AVFrame *video_scale_for(video_scaler *scaler, const AVCodecContext *codec, AVFrame *frame, siftcu_error *err);

void video_scaler_free(video_scaler *scaler);

#endif
