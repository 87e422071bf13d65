/* Puts a source's extras into its remake, in step with the pictures. Times are in seconds of the remake. */
#ifndef VIDEO_ENCODE_COPIER_H
#define VIDEO_ENCODE_COPIER_H

#include "video/encode/encoder.h"
#include "video/encode/muxer.h"
#include "video/extras.h"

typedef struct video_copier video_copier;

/* Adds the streams, chapters and tags to a muxer that has only its video so far. The extras must have a header. Free
 * the copier whether or not this succeeds. */
bool video_copier_open(video_copier **out, video_muxer *muxer, AVStream *video, const video_remake_params *params,
                       siftcu_error *err);
void video_copier_free(video_copier *copier);

/* The first picture's time, which is above 0 where the sound starts before it. */
double video_copier_lead(const video_copier *copier);

/* Each writes what starts before the time. */
bool video_copier_copy_until(video_copier *copier, double time, siftcu_error *err);
bool video_copier_finish(video_copier *copier, double end, siftcu_error *err);

#endif
