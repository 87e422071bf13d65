/* Streams from a V4L2 camera through mapped buffers. libavdevice would discard every frame whose rows are padded. */
#ifndef VIDEO_READERS_CAMERA_CAPTURE_H
#define VIDEO_READERS_CAMERA_CAPTURE_H

#include "video/readers/camera_device.h"

#include <libavcodec/avcodec.h>

enum { VIDEO_CAPTURE_BUFFERS = 32 }; /* the most that drivers grant */

typedef struct video_capture {
    AVCodecParameters *codec;
    double frame_duration; /* seconds */

    int descriptor;
    int strides[4]; /* of a raw frame's planes, as the driver lays them out */
    int raw_bytes;  /* of such a frame without its padding, or 0 if frames are compressed */
    int buffer_count;
    struct {
        uint8_t *bytes;
        size_t size;
    } buffers[VIDEO_CAPTURE_BUFFERS];
} video_capture;

/* Gives 0, or an errno that it has also worded. Close the capture whether or not this succeeds. */
int video_capture_open(video_capture **out, const char *path, const video_camera_offer *offer, siftcu_error *err);

/* Copies out the oldest frame, with no padding, and with its stamp in microseconds. Gives 0, EAGAIN if none came in
 * time, EBADMSG if it was spoilt, or another errno. */
int video_capture_read(video_capture *capture, AVPacket *packet, int milliseconds);

/* Clears the pointer, which may be NULL already. */
void video_capture_close(video_capture **capture);

#endif
