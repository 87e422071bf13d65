/* A frame's own samples, as planes. */
#ifndef VIDEO_PIXELS_NATIVE_H
#define VIDEO_PIXELS_NATIVE_H

#include "video/pixels/orientation.h"

#include <libavutil/frame.h>

/* A format whose components are each a byte or a native 16-bit integer: the frame's own wherever possible. */
enum AVPixelFormat video_choose_native_format(const AVFrame *frame);

/* All but the planes and the tags, once it is upright, of a frame that has such a format. Its samples use only the top
 * `bits`, unless that is 0. */
video_native video_describe_native(const AVFrame *frame, int bits, video_orientation orientation);

/* Of such a frame. */
video_samples video_native_samples(const AVFrame *frame, int plane);

/* The format whose planes are these, or their transposes, once their shift is undone. AV_PIX_FMT_NONE if there is none.
 */
enum AVPixelFormat video_find_planar_format(const video_native *native, bool transposed);

/* Copies the planes, in host memory, into a frame of that format, and turns them so. */
void video_store_native(AVFrame *to, const video_native *from, video_orientation turn);

#endif
