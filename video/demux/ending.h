/* Tells whether a container's packets ended where they should. */
#ifndef VIDEO_DEMUX_ENDING_H
#define VIDEO_DEMUX_ENDING_H

#include "video/demux/container.h"

/* Start from zeros, and AV_NOPTS_VALUE. */
typedef struct video_ending {
    /* How far the packets so far reach */
    int64_t highest_stamp;       /* of the video */
    double end;                  /* of any stream, in seconds by its own clock */
    int64_t last_byte, end_byte; /* where the video's last packet with a known place begins and ends; 0 for none */

    bool damaged;
    bool in_doubt;      /* RTSP, and HTTP with neither a length nor chunks, end just as they break off */
    siftcu_error cause; /* of footage that was not read, if that is known; otherwise empty */
} video_ending;

void video_ending_add(video_ending *ending, const video_container *container, const AVPacket *packet);

/* Adds what follows from the error with which FFmpeg ended the packets, and from how far they reach. */
void video_ending_judge(video_ending *ending, video_container *container, int result);

#endif
