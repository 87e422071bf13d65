/* What a source pulls pictures from. Each kind of input has a reader, whose state begins with this struct. */
#ifndef VIDEO_READER_H
#define VIDEO_READER_H

#include "video/orientation.h"
#include "video/source.h"

#include <libavutil/frame.h>
#include <stdatomic.h>

/* A frame as it is stored. */
typedef struct video_picture {
    const AVFrame *stored;
    video_orientation orientation;
    double time, duration, pixel_aspect;
} video_picture;

typedef struct video_reader video_reader;

struct video_reader {
    /* The picture holds until the next call. */
    video_status (*read)(video_reader *reader, video_picture *picture, siftcu_error *err);
    bool (*rewind)(video_reader *reader, siftcu_error *err);
    void (*close)(video_reader *reader);
    video_info info;
    atomic_bool damaged; /* read from other threads */
};

/* These give NULL on failure. The path must outlive the reader. */
video_reader *video_open_file(const char *path, siftcu_error *err);
video_reader *video_open_demo(siftcu_error *err);

#endif
