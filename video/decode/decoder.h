/* One of FFmpeg's decoders, in software or on NVDEC. It pulls packets, and passes over what it cannot decode. */
#ifndef VIDEO_DECODE_DECODER_H
#define VIDEO_DECODE_DECODER_H

#include "video/pixels/picture.h"
#include "video/request.h"

#include <libavcodec/avcodec.h>

/* Gives the next packet, flagged as corrupt if damage came with it, or false at the end. */
typedef struct video_feed {
    bool (*next)(void *state, AVPacket *packet);
    void *state;
} video_feed;

typedef struct video_decoder_params {
    const AVCodecParameters *codec; /* must outlive the decoder */
    AVRational time_base;
    int device;       /* whose NVDEC to try, or VIDEO_NO_DEVICE */
    bool insist;      /* fails rather than fall back to software */
    bool luma_only;   /* will do, in frames from NVDEC */
    int threads;      /* in software; 0 for one a core */
    bool low_delay;   /* holds back no frame for the sake of speed */
    bool photographs; /* rather than a webcam's frames, which may lack their last bytes */
    bool masks;       /* so whether the coding is lossless matters */

    void (*fell_back)(const char *reason); /* as in video_source_params */
} video_decoder_params;

typedef struct video_decoder video_decoder;

/* Close the decoder whether or not this succeeds. */
bool video_decoder_open(video_decoder **out, const video_decoder_params *params, video_feed feed, siftcu_error *err);
void video_decoder_close(video_decoder *decoder);

/* A stream that ends without one frame fails. */
video_status video_decoder_read(video_decoder *decoder, video_picture *out, siftcu_error *err);

/* The feed goes on from an entry point with this timestamp. All that comes out before that frame is discarded,
 * faults included. `resets` says that the entry point clears the decoder's state by itself. */
void video_decoder_jump(video_decoder *decoder, int64_t pts, bool resets);

#endif
