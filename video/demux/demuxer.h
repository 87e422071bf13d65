/* Gives the packets of a container's video, with the damage that FFmpeg reports on any of its streams. */
#ifndef VIDEO_DEMUX_DEMUXER_H
#define VIDEO_DEMUX_DEMUXER_H

#include "video/demux/ending.h"
#include "video/demux/nal.h"
#include "video/demux/photographs.h"
#include "video/demux/timeline.h"

/* All that starts afresh at a seek. */
typedef struct video_demuxer_pass {
    video_timeline timeline;
    video_photographs photographs;
    int packets_to_join;  /* a key frame within so many excuses a packet flagged as corrupt */
    bool joined;          /* one was so excused */
    bool others_flagged;  /* as corrupt, which a join excuses too */
    bool damaged;         /* since the last video packet */
    unsigned foreign_run; /* packets of other video streams since then */
    bool ended;
    video_ending ending;
} video_demuxer_pass;

/* It must stay where it is while it is open. Other threads may read the atomics and what opening has set. */
typedef struct video_demuxer {
    video_container container;
    video_nal_syntax syntax;
    int64_t origin;       /* the timestamp that counts as time 0 */
    AVPacket *next;       /* empty until it is peeked at */
    video_extras *extras; /* that get its other packets, or NULL */
    video_demuxer_pass pass;
    /* FFmpeg passes over a missing segment with a warning. This is the highest timestamp before the first such, or
     * INT64_MAX. */
    atomic_int_least64_t warned_after;
    atomic_bool out_of_memory; /* which ended the packets */
} video_demuxer;

/* It has no packets unless FFmpeg is to read its container. Close the demuxer whether or not this succeeds. */
bool video_demuxer_open(video_demuxer *demuxer, const video_request *request, const char *name, siftcu_error *err);
void video_demuxer_close(video_demuxer *demuxer);

/* The next packet that holds data, flagged as corrupt if damage came with it. NULL at the end, which the pass then
 * describes, and once the request is cancelled. It stays the next until it is skipped or moved away. */
AVPacket *video_demuxer_peek(video_demuxer *demuxer);
void video_demuxer_skip(video_demuxer *demuxer);

/* Goes to some packet at or before this timestamp, as nearly as the format allows. */
bool video_demuxer_seek(video_demuxer *demuxer, int64_t timestamp);

/* Seconds from the stream's start. */
double video_demuxer_time(const video_demuxer *demuxer, int64_t timestamp);

#endif
