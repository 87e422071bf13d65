/* FFmpeg tells of some faults in its log alone, such as a Matroska file that is cut short. This keeps our messages off
 * the terminal, and notes the level of each for the demuxer or decoder that caused it. The process may use FFmpeg for
 * work of its own, whose messages are passed on. */
#ifndef VIDEO_FFMPEG_LOG_H
#define VIDEO_FFMPEG_LOG_H

#include "siftcu_video.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { VIDEO_LOGGED_ERROR = 1, VIDEO_LOGGED_WARNING = 2, VIDEO_LOGGED_INFO = 4 };

/* The levels seen so far. */
typedef atomic_uint video_log;

/* Takes FFmpeg's one callback. Messages that are not ours go to the last `others` that was not NULL, or else to
 * FFmpeg's default. */
void video_log_listen(siftcu_ffmpeg_log *others);

/* For a program in which every message is ours, and none may be printed. Call it before any thread starts. */
void video_log_claim_process(void);
bool video_log_has_process(void);

/* Says whether this thread's messages are ours, and gives what was said before. */
bool video_log_claim_thread(bool ours);

/* Takes the messages of a decoder and of its threads. The log becomes its `opaque`. */
struct AVCodecContext;
void video_log_decoder(struct AVCodecContext *codec, video_log *log);

/* Takes the messages of this thread's demuxers, nested ones too, until it is called with NULL. A protocol's errors
 * count as warnings, since it may yet recover. */
void video_log_demuxers(video_log *log);

#endif
