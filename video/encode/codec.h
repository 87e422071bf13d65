/* Chooses one of FFmpeg's video encoders, its pixel format and its settings. */
#ifndef VIDEO_ENCODE_CODEC_H
#define VIDEO_ENCODE_CODEC_H

#include "video/encode/encoder.h"
#include "video/encode/muxer.h"

#include <libavcodec/avcodec.h>

typedef struct video_codec_params {
    video_encoding encoding;
    const AVFrame *model; /* the size, format, colours and side data of what is to be encoded */
    video_fields fields;
    AVRational time_base, frame_rate;
} video_codec_params;

/* Its pixel format is the model's if it can be, and otherwise the nearest. Free *out whether or not this succeeds. */
bool video_codec_open(AVCodecContext **out, const video_muxer *muxer, const video_codec_params *params,
                      siftcu_error *err);

#endif
