/* What the program needs of a siftcu_video beyond siftcu_video.h. */
#ifndef VIDEO_VIDEO_H
#define VIDEO_VIDEO_H

#include "video/source.h"

#define VIDEO_USUAL_IN_FLIGHT 3 /* frames: one each in upload, extraction and tracking */

int video_choose_frames_in_flight(const siftcu_context *context, const video_info *input);

/* A video that reads a source of the caller's, which is attached, lets enough frames be held, and outlives it. Of the
 * params, only `frames_in_flight` and the callbacks count. The caller restarts the tracker when it must. */
siftcu_status video_wrap(siftcu_video **out, siftcu_context *context, video_source *source,
                         const siftcu_video_params *params, siftcu_error *err);

/* All that is known of a frame that a video gave or showed, and which holds as long. */
const video_frame *video_whole_frame(const siftcu_video_frame *frame);

/* Reads the first frame, which the next call still gives. NULL if there is none. */
siftcu_status video_peek(siftcu_video *video, const siftcu_video_frame **first, siftcu_error *err);

/* Whether the next call would find a frame, or the end, within so many seconds. */
bool video_poll(siftcu_video *video, double seconds);

/* The two halves of siftcu_video_track(), neither of which reads. The first submits the frames that have been read, and
 * the second gives the oldest in flight, or NULL. */
siftcu_status video_submit(siftcu_video *video, siftcu_tracker *tracker, siftcu_error *err);
siftcu_status video_receive(siftcu_video *video, siftcu_tracker *tracker, const siftcu_video_frame **frame,
                            const siftcu_tracked_frame **tracked, siftcu_error *err);

/* For a new tracker: the frame last given and those in flight are to be submitted again, with the masks they have. */
void video_take_back(siftcu_video *video);

/* As siftcu_video_release(), given a kept frame's whole. */
void video_release_whole(const video_frame *whole);

/* Releases every frame that is still kept. Accepts NULL. */
void video_release_all(siftcu_video *video);

#endif
