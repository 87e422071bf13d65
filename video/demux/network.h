/* Opens a URL so that every wait has an end, and nothing that the server says can lead to a local file. */
#ifndef VIDEO_DEMUX_NETWORK_H
#define VIDEO_DEMUX_NETWORK_H

#include "video/request.h"

#include <libavformat/avformat.h>

typedef struct video_connection {
    const video_request *request;
    double patience, deadline; /* seconds */
    bool timed_out;
    AVIOContext *still; /* a response that FFmpeg is not to read, for the caller to close */
    int64_t still_bytes;
    int (*open)(AVFormatContext *, AVIOContext **, const char *, int, AVDictionary **); /* FFmpeg's own */
} video_connection;

bool video_is_url(const char *name);

/* The connection must stay where it is until the format context is closed. */
bool video_connect(video_connection *connection, AVFormatContext **format, const video_request *request,
                   const char *url, siftcu_error *err);

/* Starts the time-out afresh, for the next call on the format context. */
void video_connection_renew(video_connection *connection);

/* Whether a response that FFmpeg has read to its end came in chunks, and lacks the one that closes it. */
bool video_lacks_last_chunk(AVIOContext *response);

/* Words the FFmpeg error of such a call, and gives false. */
bool video_connection_explain(const video_connection *connection, int result, siftcu_error *err);

#endif
