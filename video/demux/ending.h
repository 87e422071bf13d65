/* Tells whether a container's packets ended where they should. */
#ifndef VIDEO_DEMUX_ENDING_H
#define VIDEO_DEMUX_ENDING_H

#include "video/demux/container.h"

/* How far the packets so far reach. Start from zeros, and AV_NOPTS_VALUE. */
typedef struct video_extent {
    int64_t highest_stamp;       /* of the video */
    double end;                  /* of any stream, in seconds by its own clock */
    int64_t last_byte, end_byte; /* where the video's last packet with a known place begins and ends; 0 for none */
} video_extent;

void video_extent_add(video_extent *extent, const video_container *container, const AVPacket *packet);

typedef struct video_ending {
    bool damaged;
    bool in_doubt;      /* RTSP, and HTTP with neither a length nor chunks, end just as they break off */
    siftcu_error cause; /* of footage that was not read, if that is known; otherwise empty */
} video_ending;

/* Adds what follows from the error with which FFmpeg ended the packets, and from their extent. */
void video_ending_judge(video_ending *ending, video_container *container, const video_extent *extent, int result);

#endif
