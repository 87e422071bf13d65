/* Opens a file, a pipe or a URL, and finds what its headers say of its video. Neither a file's name nor its content can
 * lead FFmpeg anywhere else. */
#ifndef VIDEO_DEMUX_CONTAINER_H
#define VIDEO_DEMUX_CONTAINER_H

#include "video/demux/network.h"
#include "video/ffmpeg_log.h"

/* FFmpeg misreads the tiles and pages of TIFF, HEIC and AVIF. */
typedef enum video_library { VIDEO_FFMPEG, VIDEO_LIBTIFF, VIDEO_LIBHEIF } video_library;

/* It must stay where it is while it is open. */
typedef struct video_container {
    const video_request *request;
    const char *name;
    AVIOContext *file; /* NULL for a URL */
    video_connection connection;
    AVFormatContext *format;
    video_library library; /* unless it is FFmpeg, only the bytes are open, and nothing below is set */
    AVStream *stream;
    AVCodecParameters *codec; /* a copy for other threads, since the demuxer may change the stream's own */
    video_log log;
    video_info info;
    bool photographs;      /* each packet is an image file */
    bool segmented;        /* HLS or DASH */
    bool open_ended;       /* it has no size, and its duration may be that of its first part */
    double frame_duration; /* by the nominal rate */
    int64_t last_listed;   /* the last frame's timestamp where the header lists frames; otherwise AV_NOPTS_VALUE */
} video_container;

/* Close the container whether or not this succeeds. */
bool video_container_open(video_container *container, const video_request *request, const char *name,
                          siftcu_error *err);
void video_container_close(video_container *container);

/* Whether its demuxer answers to one of these names, which commas part. */
bool video_container_is(const video_container *container, const char *names);

/* The stream's display matrix, or NULL. */
const int32_t *video_container_display_matrix(const video_container *container);

#endif
