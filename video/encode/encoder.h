/* Writes a video, each picture at a time of its own. Use an encoder from one thread at a time. */
#ifndef VIDEO_ENCODE_ENCODER_H
#define VIDEO_ENCODE_ENCODER_H

#include "video/source.h"

#include <stdio.h>

#define VIDEO_ENCODER_ENDINGS ".mp4|.mov|.mkv"
#define VIDEO_REMAKE_ENDINGS VIDEO_ENCODER_ENDINGS "|.webm|.y4m"

/* The file's tag for the software that made it. Any program that edits the video puts its own name there. */
#define VIDEO_OVERLAY_SIGNATURE "siftcu overlay"
#define VIDEO_REMAKE_SIGNATURE "siftcu stabilise"

#define VIDEO_DEFAULT_QUALITY (-1.0f)

typedef struct video_encoding {
    const char *encoder; /* FFmpeg's name for it; NULL for one that suits the pictures and the container */
    float quality;       /* on that encoder's scale of constant quality, or VIDEO_DEFAULT_QUALITY */
} video_encoding;

/* Whether FFmpeg has a video encoder of this name. */
bool video_encoder_exists(const char *name);

typedef struct video_encoder video_encoder;

/* Free an encoder whether or not it could be opened. The file stays the caller's, and the name's ending chooses the
 * container. A picture whose time does not advance is put after the last. */

/* ---- Pictures of NV12 in BT.709's limited range, as H.264 ---- */

typedef struct video_encoder_params {
    FILE *file;
    const char *name;
    int width, height;     /* even */
    double frame_duration; /* seconds, by the nominal rate */
} video_encoder_params;

bool video_encoder_open(video_encoder **out, const video_encoder_params *params, siftcu_error *err);

/* The chroma's rows follow the luma's, with the same stride. The video starts with the first picture. */
bool video_encoder_add(video_encoder *encoder, const uint8_t *nv12, int stride, double time, siftcu_error *err);

/* ---- A remake of a source: new pixels, and all else as it was ---- */

typedef struct video_remake_params {
    FILE *file;
    const char *name; /* without an ending, the container is Y4M */
    video_encoding encoding;
    const video_frame *first;              /* with its native picture */
    video_extras *extras;                  /* the source's, or NULL */
    bool starts_late;                      /* so the result begins with `first`, rather than where the source does */
    double most_seconds;                   /* to which the chapters are cut; INFINITY if the frames go on to the end */
    void (*note)(const char *format, ...); /* tells of each stream that cannot be copied as it is */
} video_remake_params;

bool video_encoder_open_remake(video_encoder **out, const video_remake_params *params, siftcu_error *err);

/* Takes a frame's native picture, in host memory. One that differs from the first is converted and scaled. */
bool video_encoder_add_native(video_encoder *encoder, const video_native *picture, double time, siftcu_error *err);

/* Has the sound and the subtitles end with the last picture, rather than where the source's do. */
void video_encoder_end_early(video_encoder *encoder);

/* ---- Either ---- */

/* Such as "h264, yuv420p". It holds until the encoder is freed. */
const char *video_encoder_describe(const video_encoder *encoder);

bool video_encoder_finish(video_encoder *encoder, siftcu_error *err);

/* Accepts NULL. */
void video_encoder_free(video_encoder *encoder);

#endif
