/* Some demuxers take a file that is cut short for a whole one. */
#ifndef VIDEO_DEMUX_TRUNCATION_H
#define VIDEO_DEMUX_TRUNCATION_H

#include <stdbool.h>
#include <stdint.h>

#define VIDEO_MARKED_ENDINGS "mpegts,ogg,gif,apng"

/* Judges a file of one of those demuxers by its last bytes. */
bool video_ends_early(const char *demuxer, const uint8_t *tail, int size);

#endif
