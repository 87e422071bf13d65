#ifndef VIDEO_READERS_CAMERA_MODE_H
#define VIDEO_READERS_CAMERA_MODE_H

/* As a wish, each field that is 0 or empty leaves the choice open. */
typedef struct video_camera_mode {
    char format[16]; /* FFmpeg's name for it, such as yuyv422 or mjpeg */
    int width, height;
    double fps;
} video_camera_mode;

#endif
