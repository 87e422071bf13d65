/* Streams, chapters and their side data, alike in every version of FFmpeg. */
#ifndef VIDEO_STREAMS_H
#define VIDEO_STREAMS_H

#include <libavformat/avformat.h>
#include <stdbool.h>

/* NULL if there is none. */
const void *video_get_side_data(const AVStream *stream, enum AVPacketSideDataType type, size_t *bytes);

/* The rest fail only without memory. */
bool video_add_side_data(AVStream *stream, enum AVPacketSideDataType type, const void *data, size_t bytes);

/* These add a copy of the description to the container. */
AVStream *video_copy_stream(AVFormatContext *to, const AVStream *stream);
AVChapter *video_copy_chapter(AVFormatContext *to, const AVChapter *chapter);

#endif
