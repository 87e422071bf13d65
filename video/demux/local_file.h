/* The bytes of a file, a named pipe or standard input ("-"). Unlike FFmpeg's own reading, a wait can be cancelled. */
#ifndef VIDEO_DEMUX_LOCAL_FILE_H
#define VIDEO_DEMUX_LOCAL_FILE_H

#include "video/request.h"

#include <libavformat/avio.h>

#define VIDEO_TAIL_BYTES 65536 /* more than the largest Ogg page */

/* Gives NULL on failure. */
AVIOContext *video_local_file_open(const video_request *request, const char *path, siftcu_error *err);
void video_local_file_close(AVIOContext **file);

/* Copies the input's last bytes, up to VIDEO_TAIL_BYTES, and gives their number. Call it at the input's end. It takes
 * a server's file too, and gives 0 where that cannot seek. */
int video_read_tail(AVIOContext *file, uint8_t *tail);

#endif
