/* A source's tags and chapters, as they hold for an excerpt. These fail only without memory. */
#ifndef VIDEO_ENCODE_TAGS_H
#define VIDEO_ENCODE_TAGS_H

#include <libavformat/avformat.h>
#include <stdbool.h>

typedef struct video_excerpt {
    double start, end;   /* by the source's clock */
    int64_t first_frame; /* counts those before it */
    AVRational frame_rate;
} video_excerpt;

/* Replaces *to. It leaves out those that describe the coding, and moves a timecode on. */
bool video_copy_tags(AVDictionary **to, const AVDictionary *from, const video_excerpt *excerpt);

bool video_copy_chapters(AVFormatContext *to, const AVFormatContext *from, const video_excerpt *excerpt);

#endif
