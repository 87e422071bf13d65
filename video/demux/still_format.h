/* Tells the pictures that other libraries read from those that are FFmpeg's. */
#ifndef VIDEO_DEMUX_STILL_FORMAT_H
#define VIDEO_DEMUX_STILL_FORMAT_H

#include <libavformat/avio.h>

typedef enum video_still_format { VIDEO_STILL_NONE, VIDEO_STILL_TIFF, VIDEO_STILL_HEIF } video_still_format;

/* The bytes must have been probed, which leaves their beginning in the buffer. */
video_still_format video_find_still_format(const AVIOContext *bytes, const char *name);

#endif
