/* Asks V4L2 which cameras there are and what they can do. libavdevice only logs that, and leaves out the rates. */
#ifndef VIDEO_READERS_CAMERA_DEVICE_H
#define VIDEO_READERS_CAMERA_DEVICE_H

#include "video/source.h"

#define VIDEO_FIRST_CAMERA "camera" /* as an input's name */

typedef struct video_camera {
    char path[4096], name[33];
    video_camera_mode *modes; /* those that can be decoded, in the driver's order */
    int mode_count;
} video_camera;

/* Whether an input's name stands for a camera, present or not. */
bool video_is_camera(const char *name);

/* Calls `visit` on each node under /dev that is a camera, or that cannot be asked, until it gives false. */
void video_visit_cameras(bool (*visit)(const char *path, void *state), void *state);

/* Takes a path or VIDEO_FIRST_CAMERA. Free the camera whether or not this succeeds. */
bool video_camera_query(video_camera *camera, const char *name, siftcu_error *err);
void video_camera_free(video_camera *camera);

/* Of the modes that fit the wish, the largest that gives 30 fps, or else the fastest. A camera that lists no modes is
 * given the wish itself. */
bool video_camera_choose_mode(const video_camera *camera, const video_camera_mode *wish, video_camera_mode *chosen,
                              siftcu_error *err);

/* Words the errno with which a camera failed, and gives false. */
bool video_camera_explain(int number, siftcu_error *err);

#endif
