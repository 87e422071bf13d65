/* What a source pulls pictures from. Each kind of input has a reader, whose state begins with this struct. */
#ifndef VIDEO_READERS_READER_H
#define VIDEO_READERS_READER_H

#include "video/pixels/picture.h"
#include "video/request.h"

typedef struct video_reader video_reader;

struct video_reader {
    /* Takes a picture without pixels. */
    video_status (*read)(video_reader *reader, video_picture *picture, siftcu_error *err);
    /* Goes to the position or to a frame before it. Only a seekable reader is asked. */
    bool (*seek)(video_reader *reader, video_position position, siftcu_error *err);
    void (*close)(video_reader *reader);

    const video_request *request;
    video_info info;
    video_damage damage;          /* since the last seek */
    bool waits_for_device;        /* it may not be read until the request names the device */
    bool newest_only;             /* live, and its frames never come in bursts, so none is worth queueing */
    bool open_ended;              /* only the server can tell where it ends */
    uint32_t fingerprint;         /* of a server's first packet */
    bool end_in_doubt;            /* what the damage gives as its cause may be the server's way of ending */
    atomic_int_least64_t dropped; /* frames of a live input that were passed over for newer ones */
};

/* The request and the name must outlive the reader. Close it whether or not these succeed. */

/* Whichever of the others suits the request's input. */
bool video_open_input(video_reader **out, const video_request *request, siftcu_error *err);

/* A local file, a pipe, or one connection to a server. */
bool video_open_file(video_reader **out, const video_request *request, const char *name, siftcu_error *err);

/* The same for the request's input, but if that is live, the reader connects again when it must. */
bool video_open_stream(video_reader **out, const video_request *request, siftcu_error *err);

bool video_open_camera(video_reader **out, const video_request *request, siftcu_error *err);

/* Clears the pointer, which may be NULL already. */
static inline void video_close_reader(video_reader **reader)
{
    if (*reader)
        (*reader)->close(*reader);
    *reader = NULL;
}

#endif
