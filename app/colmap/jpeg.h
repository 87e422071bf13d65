/* Writes frames as JPEG files, several at once, so that the GPU need not wait. Failures are reported. */
#ifndef APP_COLMAP_JPEG_H
#define APP_COLMAP_JPEG_H

#include "video/frame.h"
#include "video/thread.h"

#define JPEG_THREADS 8

typedef struct jpeg_task {
    video_thread thread;
    struct AVFrame *picture;
    video_frame frame; /* for how its colours are coded */
    char *path;
    int result; /* FFmpeg's */
} jpeg_task;

/* Start from zeros, and always finish. */
typedef struct jpeg_writer {
    jpeg_task tasks[JPEG_THREADS];
    int started;
    bool failed;
} jpeg_writer;

/* The frame's planes are in host memory, and are not needed after the call. */
bool jpeg_writer_add(jpeg_writer *writer, const video_frame *frame, const char *folder, const char *name);

/* Waits, and gives whether every file was written. */
bool jpeg_writer_finish(jpeg_writer *writer);

#endif
