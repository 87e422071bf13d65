/* FFmpeg tells of some faults in its log alone: a Matroska file that is cut short, or errors that a threaded decoder
 * conceals. This keeps the log off the terminal and listens for them. */
#ifndef VIDEO_FFMPEG_LOG_H
#define VIDEO_FFMPEG_LOG_H

#include <stdatomic.h>
#include <stdbool.h>

/* Point a demuxer's or decoder's `opaque` at one of these to hear of its faults. */
typedef struct video_faults {
    atomic_bool damaged, too_large;
    atomic_bool passed_over;         /* a whole recording that follows the first */
    atomic_int_least64_t zeros_from; /* where a demuxer met zeros, which are damage only if a packet follows them */
} video_faults;

void video_capture_ffmpeg_log(void);

/* Whether FFmpeg has refused a picture past the limit on this thread since the last call. While it opens or parses an
 * input, it does not say whose picture that was. */
bool video_heard_of_large_picture(void);

#endif
