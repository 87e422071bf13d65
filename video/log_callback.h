/* FFmpeg has one log callback for the whole process, and a call to set it, but none to ask what it is. */
#ifndef VIDEO_LOG_CALLBACK_H
#define VIDEO_LOG_CALLBACK_H

#include <stdarg.h>
#include <stdbool.h>

typedef void video_log_callback(void *sender, int level, const char *text, va_list arguments);

/* Sets `ours` and, unless it was set already, leaves in *replaced the one before it, which may be NULL. Any thread may
 * call it. False without memory, with nothing changed. */
bool video_interpose_log_callback(video_log_callback *ours, video_log_callback *_Atomic *replaced);

#endif
