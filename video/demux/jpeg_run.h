/* JPEGs that follow each other in no container. FFmpeg's parser is misled by what cameras attach to a photograph. */
#ifndef VIDEO_DEMUX_JPEG_RUN_H
#define VIDEO_DEMUX_JPEG_RUN_H

#include <libavcodec/packet.h>
#include <stdbool.h>

typedef struct video_jpeg_run {
    uint32_t attachments;  /* of the last JPEG, still to come */
    int64_t attached_time; /* that FFmpeg has given to those so far */
    bool has_lost_pictures;
} video_jpeg_run;

/* Takes each packet in turn, and gives whether it is a frame. A frame's time is corrected. */
bool video_jpeg_run_take(video_jpeg_run *run, AVPacket *packet);

#endif
