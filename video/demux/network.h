/* Opens a URL so that every wait has an end, and nothing that the server says can lead to a local file. */
#ifndef VIDEO_DEMUX_NETWORK_H
#define VIDEO_DEMUX_NETWORK_H

#include "video/request.h"

#include <libavformat/avformat.h>

typedef struct video_connection {
    const video_request *request;
    double patience, deadline; /* seconds */
    bool timed_out;
    AVIOContext *response; /* a web server's, for the caller to close after the format context */
    AVDictionary *options; /* that are not yet used, for the caller to free */
} video_connection;

bool video_is_url(const char *name);

/* Gives the format context its time-out, and awaits a web server's response. The connection must stay where it is until
 * that context is closed. */
bool video_connect(video_connection *connection, AVFormatContext *format, const video_request *request, const char *url,
                   siftcu_error *err);
bool video_connection_demux(video_connection *connection, AVFormatContext **format, const char *url, siftcu_error *err);

/* Starts the time-out afresh, for the next call on the format context. */
void video_connection_renew(video_connection *connection);

/* Whether a response that FFmpeg has read to its end came in chunks, and lacks the one that closes it. */
bool video_lacks_last_chunk(AVIOContext *response);

/* Words the FFmpeg error of such a call, and gives false. */
bool video_connection_explain(const video_connection *connection, int result, siftcu_error *err);

#endif
