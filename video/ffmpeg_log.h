/* FFmpeg tells of some faults in its log alone: a Matroska file that is cut short, or errors that a threaded decoder
 * conceals. This keeps the log off the terminal and listens for them. */
#ifndef VIDEO_FFMPEG_LOG_H
#define VIDEO_FFMPEG_LOG_H

#include <stdatomic.h>

/* Point a demuxer's or decoder's `opaque` at one of these to hear of its faults. */
typedef struct video_faults {
    atomic_bool damaged, too_large;
} video_faults;

void video_capture_ffmpeg_log(void);

#endif
