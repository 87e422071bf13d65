/* What a container holds beside its pictures: the packets of its sound and subtitles, its chapters and its tags.
 *
 * A file's packets come from a second pass through it, so that they are whole wherever the pictures start. Those of a
 * pipe or a live input wait in a queue, from when the pictures' demuxer meets them. Times are in seconds by the input's
 * own clock, on which a frame's time is its own plus the origin. */
#ifndef VIDEO_EXTRAS_H
#define VIDEO_EXTRAS_H

#include "video/request.h"

#include <libavformat/avformat.h>

#define VIDEO_MAX_SOUND_LAG 2     /* seconds by which a muxer may put sound after its frames */
#define VIDEO_SOUND_PRE_ROLL 0.08 /* seconds that a decoder needs before the first sample to be heard */

/* The request must outlive them. NULL on failure. */
video_extras *video_extras_create(const video_request *request, siftcu_error *err);
void video_extras_destroy(video_extras *extras);

/* ---- For the reading side ---- */

/* Copies the header. Only the first call to each of these two counts. */
bool video_extras_describe(video_extras *extras, const AVFormatContext *format, const AVStream *video, bool seekable,
                           siftcu_error *err);
void video_extras_set_origin(video_extras *extras, double origin);

/* Queues the packet if it is wanted, with so many seconds added to its times. Gives false without memory. */
bool video_extras_put(video_extras *extras, const AVStream *stream, const AVPacket *packet, double offset);

/* Packets are dropped from the loss of a connection until the next one's frame with this timestamp has its time. These
 * two accept NULL. */
void video_extras_suspend(video_extras *extras);
void video_extras_resume(video_extras *extras, int64_t timestamp, double frame_time);

/* Whether the pictures' demuxer has yet to meet some of the sound that goes before this frame's time. Accepts NULL. */
bool video_extras_lag_behind(video_extras *extras, double frame_time);

/* ---- For the writing side, which is one thread ---- */

typedef struct video_extras_header {
    AVFormatContext *format; /* only its streams, chapters, tags and start */
    const AVStream *video;
    double origin;
} video_extras_header;

/* NULL unless the input is a video in a container. Accepts NULL. */
const video_extras_header *video_extras_get_header(const video_extras *extras);

/* Whether such a stream's packets are given. */
bool video_extras_include(const AVStream *stream);

/* Gives the next packet if it starts before `until`, or else NULL. The caller frees it. */
bool video_extras_take(video_extras *extras, double until, AVPacket **packet, siftcu_error *err);

#endif
