/* A container that is written to a stream of the caller's. */
#ifndef VIDEO_ENCODE_MUXER_H
#define VIDEO_ENCODE_MUXER_H

#include "siftcu.h"

#include <libavformat/avformat.h>
#include <stdio.h>

typedef struct video_muxer {
    AVFormatContext *format;
    AVIOContext *io;
} video_muxer;

/* The name's ending chooses the container, and without one it is Y4M. Close the muxer whether or not this succeeds. */
bool video_muxer_open(video_muxer *muxer, FILE *file, const char *name, siftcu_error *err);
void video_muxer_close(video_muxer *muxer);

/* Whether FFmpeg knows it by one of these names, which commas part. */
bool video_muxer_is(const video_muxer *muxer, const char *names);

#define VIDEO_Y4M "yuv4mpegpipe"
#define VIDEO_QUICKTIME_FAMILY "mov,mp4"

bool video_muxer_holds(const video_muxer *muxer, enum AVCodecID codec);

/* Writes the header, once every stream has been added. The signature names the software that made the file. */
bool video_muxer_start(video_muxer *muxer, const char *signature, siftcu_error *err);

/* Takes the packet's data over. Its times are in these units. */
bool video_muxer_write(video_muxer *muxer, const AVStream *stream, AVPacket *packet, AVRational units,
                       siftcu_error *err);

#endif
