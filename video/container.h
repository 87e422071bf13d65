/* A local file's video stream, opened so that neither its name nor its content can lead FFmpeg anywhere else. */
#ifndef VIDEO_CONTAINER_H
#define VIDEO_CONTAINER_H

#include "siftcu.h"
#include "video/ffmpeg_log.h"

#include <libavformat/avformat.h>

/* FFmpeg tests its limit with the width rounded up. The library tests the exact one. */
#define VIDEO_DECODER_MAX_PIXELS (SIFTCU_MAX_PIXELS + 64 * SIFTCU_MAX_SIDE)

typedef struct video_container {
    AVIOContext *file;
    AVFormatContext *format;
    AVStream *stream;
    bool still;
} video_container;

/* Close the container whether or not this succeeds. */
bool video_container_open(video_container *container, const char *path, video_faults *faults, siftcu_error *err);
void video_container_close(video_container *container);

/* Gives the video stream's next packet that holds data, or av_read_frame()'s error. */
int video_container_read(video_container *container, AVPacket *packet);

/* The stream's display matrix, or NULL. */
const int32_t *video_container_display_matrix(const video_container *container);

#endif
