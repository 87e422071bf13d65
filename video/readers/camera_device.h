/* Asks V4L2 which cameras there are and what they can do. */
#ifndef VIDEO_READERS_CAMERA_DEVICE_H
#define VIDEO_READERS_CAMERA_DEVICE_H

#include "video/source.h"

#define VIDEO_FIRST_CAMERA "camera" /* as an input's name */
#define VIDEO_CAMERA_SMOOTH_FPS 30
#define VIDEO_NO_SUCH_MODE "the camera has no such mode; siftcu camera --list shows those it has"

/* A kind of frame that can be decoded. */
typedef struct video_camera_format {
    const char *name, *alias; /* FFmpeg's for the pixel format or the decoder, and V4L2's */
    uint32_t code;            /* V4L2's */
    bool is_grey;
} video_camera_format;

/* A way to run a camera. Its size or its rate is 0 if neither the driver nor the wish gives one. */
typedef struct video_camera_offer {
    const video_camera_format *format; /* in a table that runs from the most wanted */
    siftcu_size size;
    double fps;
    /* The ranges that those were taken from, or else 0. */
    siftcu_size smallest, largest, step;
    double slowest, fastest;
} video_camera_offer;

/* From the most wanted. */
typedef enum video_camera_kind {
    VIDEO_CAMERA_COLOUR,
    VIDEO_CAMERA_SUSPECT, /* it has a colour format, but the marks of an infrared camera */
    VIDEO_CAMERA_GREY,
    VIDEO_CAMERA_RAW,     /* a sensor's node, which streams only once a program has set up the pipeline behind it */
    VIDEO_CAMERA_UNUSABLE /* it cannot be asked, or has no format that can be decoded */
} video_camera_kind;

typedef struct video_camera {
    char name[33];
    video_camera_kind kind;
    video_camera_offer *offers; /* in the driver's order */
    int offer_count;
} video_camera;

/* Whether an input's name stands for a camera, present or not. */
bool video_is_camera(const char *name);

/* Calls `visit`, until it gives false, on the named path, or for VIDEO_FIRST_CAMERA on each node under /dev that is a
 * camera or that cannot be asked. */
void video_visit_cameras(const char *name, bool (*visit)(const char *path, void *state), void *state);

/* Of a range, it lists the wish if that lies within, and otherwise some usual values. Free the camera whether or not
 * this succeeds. */
bool video_camera_query(video_camera *camera, const char *path, const video_camera_mode *wish, siftcu_error *err);
void video_camera_free(video_camera *camera);

/* Of the offers that fit the wish, the largest in colour that gives 30 fps, or else the fastest. */
const video_camera_offer *video_camera_choose(const video_camera *camera, const video_camera_mode *wish,
                                              siftcu_error *err);

/* An ioctl that outlasts signals. Gives 0, or an errno. */
int video_camera_ask(int descriptor, unsigned long request, void *argument);

/* Words the errno with which a camera failed, and gives false. */
bool video_camera_explain(int number, siftcu_error *err);

#endif
