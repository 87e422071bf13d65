#ifndef VIDEO_PROBE_H
#define VIDEO_PROBE_H

#include <stdbool.h>

#define VIDEO_PROBE_PADDING 32

/* Whether FFmpeg knows a format that begins with these bytes. They must be followed by the padding, of zeros. */
bool video_probe(const void *bytes, int count);

#endif
