/* Writes frames as JPEG files, several at once, so that the GPU need not wait. */
#ifndef VIDEO_ENCODE_JPEG_WRITER_H
#define VIDEO_ENCODE_JPEG_WRITER_H

#include "video/frame.h"
#include "video/thread.h"

#define VIDEO_JPEG_THREADS 8

typedef struct video_jpeg_task {
    video_thread thread;
    struct AVFrame *picture;
    video_frame frame; /* for how its colours are coded */
    char path[FILENAME_MAX];
    int result; /* FFmpeg's */
} video_jpeg_task;

/* Start from zeros, and always finish. */
typedef struct video_jpeg_writer {
    video_jpeg_task tasks[VIDEO_JPEG_THREADS];
    int started;
    siftcu_error err; /* the first failure; empty if there was none */
} video_jpeg_writer;

/* The frame's planes are in host memory, and are not needed after the call. False if this file or an earlier one
 * has failed. */
bool video_jpeg_writer_add(video_jpeg_writer *writer, const video_frame *frame, const char *folder, const char *name);

/* Waits, and gives whether every file was written. */
bool video_jpeg_writer_finish(video_jpeg_writer *writer);

#endif
