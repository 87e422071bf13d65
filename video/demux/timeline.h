/* Keeps timestamps running on where a stream's clock starts afresh, as at the join of two recordings. */
#ifndef VIDEO_DEMUX_TIMELINE_H
#define VIDEO_DEMUX_TIMELINE_H

#include <libavformat/avformat.h>
#include <stdbool.h>

#define VIDEO_LONGEST_GAP 60 /* seconds; a longer one is a jump of the clock */

typedef struct video_timeline_mark {
    int64_t stamp, offset; /* a packet's time of decoding as it was read, and what was added to it */
} video_timeline_mark;

/* Times are in the stream's units. */
typedef struct video_timeline {
    bool may_go_back, may_leap;
    bool shows_only; /* the format stores no times of decoding, so those that FFmpeg gives are guesses */
    int64_t second, frame;
    int64_t packets, unstamped; /* all that had a time, and those without one since the last that had */
    bool has_joins;
    int64_t offset_before_join;
    video_timeline_mark last, before_last;
    int64_t last_shown; /* the highest time of showing so far, with its offset */
    int64_t foretold;   /* the highest since the last join, as it was read */
} video_timeline;

video_timeline video_timeline_start(const AVInputFormat *demuxer, AVRational time_base, double frame_duration);

/* Give it each packet in turn. */
void video_timeline_mend(video_timeline *timeline, AVPacket *packet);

/* Finds what to add to the time of another stream's packet that has just been read, which may be from before the latest
 * join. Gives false if it fits on neither side. */
bool video_timeline_place(const video_timeline *timeline, int64_t stamp, int64_t *offset);

#endif
