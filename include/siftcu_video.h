/* siftcu-video: frames from files, image sequences, streams and cameras, decoded ahead into a context's memory, and
 * tracked at the program's speed. It is a second library, which needs FFmpeg. The rules at the top of siftcu.h hold. */
#ifndef SIFTCU_VIDEO_H
#define SIFTCU_VIDEO_H

#include "siftcu.h"

#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIFTCU_MAX_DECODERS 32

typedef enum siftcu_decoder {
    SIFTCU_DECODER_AUTO, /* NVDEC where it is quicker and gives the same samples, otherwise software */
    SIFTCU_DECODER_NVDEC,
    SIFTCU_DECODER_SOFTWARE,
} siftcu_decoder;

/* It grows at its end. */
typedef struct siftcu_video_frame {
    int64_t index;   /* in the input, from 0. A lost or dropped frame may leave a gap */
    double time;     /* seconds from the start of the input; it may repeat or go back */
    double duration; /* seconds, by the nominal rate; always above 0 */
    /* Upright, at the input's own depth and with its range: a video's luma, or an RGB picture's colours. On CUDA it is
     * in device memory, and may still be on its way: whatever reads it must come after its stream. */
    siftcu_image *image;
    bool after_damage; /* something has been lost or decoded with errors, up to this frame since the last seek */
} siftcu_video_frame;

/* Sees each frame just before the tracker does, which may be some calls before the frame is given. It may choose points
 * and surfaces in the tracker, set the image's mask, which must last until the frame is given, or set its pixels to
 * NULL to leave the frame untracked. It must not call the video. False stops the call. */
typedef bool siftcu_video_prepare(void *user, const siftcu_video_frame *frame);

/* Is asked about twenty times a second while a call waits for the input. False stops the call. */
typedef bool siftcu_video_keep_waiting(void *user);

/* What av_log_set_callback() takes. */
typedef void siftcu_ffmpeg_log(void *sender, int level, const char *format, va_list arguments);

typedef struct siftcu_video_params {
    size_t size;
    double start, duration; /* seconds: the frames from `start` and, unless it is 0, for `duration` */
    double timeout;         /* seconds for which a camera or a server may be silent; 0 takes 10 */
    double fps;             /* of a sequence or a camera; 0 takes 30, or the camera's best */
    float black, white;     /* in the input's own samples; SIFTCU_FROM_IMAGE takes what it declares, or a stretch */
    siftcu_decoder decoder;
    int decoders; /* how many may work on a file at once; 0 suits the GPU */
    /* While tracking, if the tracker takes so many. 0 takes 3, or 1 on the CPU and for a live input. */
    int frames_in_flight;
    bool colour; /* also decodes the colours, for siftcu_video_copy_rgb() */

    /* Either may be NULL. They run on the caller's thread. A call that they stop gives SIFTCU_ERROR_STOPPED, and unless
     * it is the open, can be made again with no frame lost. */
    siftcu_video_prepare *prepare;
    siftcu_video_keep_waiting *keep_waiting;
    void *user;

    /* An open takes FFmpeg's one log callback, since some damage shows only there. If your process has a callback, give
     * it here: from then on it gets every message but the library's, in place of FFmpeg's default. */
    siftcu_ffmpeg_log *ffmpeg_log;
    SIFTCU_END_OF_VERSION;
} siftcu_video_params;

#define SIFTCU_VIDEO_DEFAULTS                                                                                          \
    {                                                                                                                  \
        sizeof(siftcu_video_params), 0, 0, 0, 0, SIFTCU_FROM_IMAGE, SIFTCU_FROM_IMAGE, SIFTCU_DECODER_AUTO, 0, 0,      \
            false, NULL, NULL, NULL, NULL                                                                              \
    }

/* It grows at its end. */
typedef struct siftcu_video_info {
    int width, height;   /* of the first frame; later ones may differ */
    double pixel_aspect; /* a pixel's width over its height */
    double fps;          /* nominal */
    double duration;     /* of the whole input, in seconds; 0 if unknown */
    int64_t frames;      /* that it will give, by the header or the duration, so not exact; 0 if unknown */
    bool seekable;       /* false for pipes and live inputs */
    bool live;           /* it comes at its own pace, and frames that are not read in time are dropped */

    /* Once a call has given SIFTCU_ERROR_DAMAGED: an estimate of the frames lost, and those given with errors. Both may
     * be 0, where nothing tells what a broken end has cost. */
    int64_t lost, flawed;

    /* NULL, or why AUTO wanted NVDEC and decodes in software, which is slower. The open sets it, or a later read if the
     * stream changes. It lasts until the close. */
    const char *reason_for_software;
} siftcu_video_info;

/* Threads of its own decode a few frames ahead. It allocates for the first frames, for a larger one, and for those that
 * are kept. */
typedef struct siftcu_video siftcu_video;

/* Opens whatever the program takes as an input, and waits for the first frame. An input that cannot be read, or that
 * has no frame, is SIFTCU_ERROR_INPUT. No message names the input, since a URL may hold a secret. */
SIFTCU_API siftcu_status siftcu_video_open(siftcu_video **out, siftcu_context *context, const char *input,
                                           const siftcu_video_params *params, siftcu_error *err);

/* It may come before or after the tracker's destruction. Frames in flight stay in the tracker, and can be received. */
SIFTCU_API void siftcu_video_close(siftcu_video *video);

SIFTCU_API const siftcu_video_info *siftcu_video_describe(const siftcu_video *video);

/* Waits for the next frame. The video owns *frame, which holds until the next read, track or seek. At the end *frame is
 * NULL. A damaged input gives all that can be decoded, and its end is SIFTCU_ERROR_DAMAGED. */
SIFTCU_API siftcu_status siftcu_video_read(siftcu_video *video, const siftcu_video_frame **frame, siftcu_error *err);

/* A read that also gives what the tracker made of the frame, as a receive does, and keeps later frames in flight.
 * *tracked is NULL at the end, and for a frame left untracked. The first call after the open or a seek drops whatever
 * the tracker has in flight, and ends its tracks. From then until the next seek, give every frame to this tracker, and
 * submit no others to it. */
SIFTCU_API siftcu_status siftcu_video_track(siftcu_video *video, siftcu_tracker *tracker,
                                            const siftcu_video_frame **frame, const siftcu_tracked_frame **tracked,
                                            siftcu_error *err);

/* Goes on from the first frame that is at or after both the index and the time, also after the end. It stays within
 * `start` and `duration`. */
SIFTCU_API siftcu_status siftcu_video_seek(siftcu_video *video, int64_t index, double time, siftcu_error *err);

/* The calls from here to siftcu_video_keep() work on the frame last given, unless that has been kept. */

/* Copies its image's samples into host memory, as packed rows. */
SIFTCU_API siftcu_status siftcu_video_copy(siftcu_video *video, void *pixels, siftcu_error *err);

/* The same for its colours, as 3 bytes a pixel of sRGB. They are converted on the host, and HDR is tone-mapped. */
SIFTCU_API siftcu_status siftcu_video_copy_rgb(siftcu_video *video, uint8_t *pixels, siftcu_error *err);

/* Takes it over, with no copy of its pixels. *kept holds in its place until it is released, also past the close, but
 * not past the context. */
SIFTCU_API siftcu_status siftcu_video_keep(siftcu_video *video, const siftcu_video_frame **kept, siftcu_error *err);

/* From any thread, once nothing reads the pixels but what is queued on their stream. It accepts NULL. */
SIFTCU_API void siftcu_video_release(const siftcu_video_frame *kept);

#ifdef __cplusplus
}
#endif

#endif
