/* What each of FFmpeg's pixel formats must become for SIFT and for the window. */
#ifndef VIDEO_PIXELS_PIXEL_FORMAT_H
#define VIDEO_PIXELS_PIXEL_FORMAT_H

#include "video/pixels/orientation.h"

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>

/* Palettes and XYZ count as RGB. Deep is more than 8 bits. */
bool video_is_rgb(const AVPixFmtDescriptor *layout);
bool video_is_deep(const AVPixFmtDescriptor *layout);

/* Replaces *frame, which may be NULL, unless it has this format and size already. New pixels are not yet set. */
bool video_reserve_frame(AVFrame **frame, enum AVPixelFormat format, int width, int height, siftcu_error *err);

/* A format from whose first plane the library reads, and which loses none of the frame's brightness. */
typedef struct video_sift_format {
    enum AVPixelFormat ffmpeg; /* the frame's own wherever possible */
    siftcu_format format;
    int pixel_bytes;
    float black, white; /* SIFTCU_FROM_IMAGE unless the frame declares them */
    float unit;         /* what a step of 1 in the frame's own samples becomes */
} video_sift_format;

video_sift_format video_choose_sift_format(const AVFrame *frame);

/* Of a frame that has a format so chosen. */
video_samples video_sift_samples(const AVFrame *frame, const video_sift_format *format);

/* YUV whose samples each fill their top byte: the frame's own wherever possible. */
enum AVPixelFormat video_choose_display_format(const AVFrame *frame);

/* Y, U or V of a frame that has such a format. */
video_samples video_top_bytes(const AVFrame *frame, int component);

/* These also hold after video_reformat(). */
bool video_is_full_range(const AVFrame *frame);
void video_describe_colours(video_frame *frame, const AVFrame *stored);

#endif
