/* Finds a stream's entry points: packets at which a decoder can join, and give from that frame on exactly what it
 * would have given had it read all before. A container's key-frame flag promises less than that. */
#ifndef VIDEO_DEMUX_ENTRY_H
#define VIDEO_DEMUX_ENTRY_H

#include "video/demux/nal.h"

#define VIDEO_MAX_REORDERING 16

typedef enum video_entry {
    VIDEO_NO_ENTRY,
    VIDEO_ENTRY,           /* its timestamp is above every earlier one */
    VIDEO_RESETTING_ENTRY, /* and a decoder that was elsewhere needs no flush */
} video_entry;

typedef struct video_entry_finder {
    video_nal_syntax syntax;
    bool hopeless;     /* no entry point will follow */
    unsigned settings; /* the kinds of header seen so far, which an entry point must repeat */
    int declared_reordering, seen_reordering;
    int64_t packets, highest_pts, recent_pts[VIDEO_MAX_REORDERING];
} video_entry_finder;

video_entry_finder video_entry_finder_start(const AVCodecParameters *codec);

/* Give it each packet in turn. The first is never an entry point. */
video_entry video_entry_finder_judge(video_entry_finder *finder, const AVPacket *packet);

#endif
