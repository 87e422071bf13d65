/* Which of a container's streams is its video. */
#ifndef VIDEO_DEMUX_STREAM_CHOICE_H
#define VIDEO_DEMUX_STREAM_CHOICE_H

#include "siftcu.h"

#include <libavformat/avformat.h>

/* By what is known so far. NULL if there is none. */
AVStream *video_find_best_stream(const AVFormatContext *format);

/* Gives NULL on failure, as when a picture is past the limit on size. */
AVStream *video_choose_stream(AVFormatContext *format, bool probes, siftcu_error *err);

#endif
