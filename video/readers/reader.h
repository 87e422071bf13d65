/* What a source pulls pictures from. Each kind of input has a reader, whose state begins with this struct. */
#ifndef VIDEO_READERS_READER_H
#define VIDEO_READERS_READER_H

#include "video/pixels/picture.h"
#include "video/request.h"

typedef struct video_reader video_reader;

struct video_reader {
    /* The picture holds until the next call. */
    video_status (*read)(video_reader *reader, video_picture *picture, siftcu_error *err);
    /* Goes to the position or to a frame before it. Only a seekable reader is asked. */
    bool (*seek)(video_reader *reader, video_position position, siftcu_error *err);
    void (*close)(video_reader *reader);

    video_info info;
    video_damage damage;          /* since the last seek */
    bool waits_for_device;        /* it may not be read until the request names the device */
    bool newest_only;             /* live, and its frames never come in bursts, so none is worth queueing */
    uint32_t fingerprint;         /* of a server's first packet */
    bool end_in_doubt;            /* what the damage gives as its cause may be the server's way of ending */
    atomic_int_least64_t dropped; /* frames of a live input that it passed over undecoded */
};

/* These give NULL on failure. The request and the name must outlive the reader. */

/* Whichever of the others suits the request's input. */
video_reader *video_open_input(const video_request *request, siftcu_error *err);

/* A local file, a pipe, or one connection to a server. */
video_reader *video_open_file(const video_request *request, const char *name, siftcu_error *err);

/* A URL. If it is live, the reader connects again when it must. */
video_reader *video_open_stream(const video_request *request, siftcu_error *err);

video_reader *video_open_sequence(const video_request *request, siftcu_error *err);
video_reader *video_open_camera(const video_request *request, siftcu_error *err);
video_reader *video_open_demo(siftcu_error *err);

#endif
