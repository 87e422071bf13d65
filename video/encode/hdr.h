/* Carries what a video says of its mastering display and its light levels, which may be in its container, its bit
 * stream or both. The colour profile goes the same way. */
#ifndef VIDEO_ENCODE_HDR_H
#define VIDEO_ENCODE_HDR_H

#include <libavformat/avformat.h>
#include <stdbool.h>

#define VIDEO_HDR_SETTINGS_CHARS 512

/* Each adds what is lacking, and fails only without memory. */
bool video_hdr_copy_to_frame(AVFrame *to, const AVStream *from);
bool video_hdr_copy_to_stream(AVStream *to, const AVFrame *from);

/* Appends it to the settings of x264 or x265, each after a colon. */
void video_hdr_add_settings(char settings[VIDEO_HDR_SETTINGS_CHARS], const AVFrame *from, bool for_x265);

#endif
