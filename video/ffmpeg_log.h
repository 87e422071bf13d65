/* FFmpeg tells of some faults in its log alone, such as a Matroska file that is cut short. This keeps the log off the
 * terminal, and notes the level of each message for the demuxer or decoder that caused it. */
#ifndef VIDEO_FFMPEG_LOG_H
#define VIDEO_FFMPEG_LOG_H

#include <stdatomic.h>

enum { VIDEO_LOGGED_ERROR = 1, VIDEO_LOGGED_WARNING = 2, VIDEO_LOGGED_INFO = 4 };

/* The levels seen so far. A decoder's messages go to the one that its `opaque` points at. */
typedef atomic_uint video_log;

/* Takes the messages of this thread's demuxers, nested ones too, until it is called with NULL. A protocol's errors
 * count as warnings, since it may yet recover. */
void video_log_demuxers(video_log *log);

#endif
