/* The bytes of a file, a named pipe or standard input ("-"). Unlike FFmpeg's own reading, a wait can be cancelled. */
#ifndef VIDEO_DEMUX_LOCAL_FILE_H
#define VIDEO_DEMUX_LOCAL_FILE_H

#include "video/request.h"

#include <libavformat/avio.h>

/* Gives NULL on failure. */
AVIOContext *video_local_file_open(const video_request *request, const char *path, siftcu_error *err);
void video_local_file_close(AVIOContext **file);

#endif
