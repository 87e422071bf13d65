/* Some demuxers take a file that is cut short for a whole one. */
#ifndef VIDEO_TRUNCATION_H
#define VIDEO_TRUNCATION_H

#include <libavformat/avformat.h>
#include <stdbool.h>

/* Call it at the end of the file, with the byte offset at which the last packet ended. */
bool video_is_truncated(AVFormatContext *format, int64_t end_of_packets);

#endif
