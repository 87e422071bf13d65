/* The frames between the decode thread and the caller. A file waits for space, and a live source drops the oldest. */
#ifndef VIDEO_QUEUE_H
#define VIDEO_QUEUE_H

#include "video/pixels/buffer.h"
#include "video/source.h"

/* Deadlines are by clock_seconds(), and may be INFINITY. */
typedef struct video_queue video_queue;

/* The caller may hold so many frames while so many more wait. Gives NULL on failure. */
video_queue *video_queue_create(int held, int waiting, siftcu_error *err);
void video_queue_destroy(video_queue *queue);

/* These two need the decode thread to keep away meanwhile. */
void video_queue_attach(video_queue *queue, siftcu_context *context, bool uploads);
void video_queue_clear(video_queue *queue);

/* ---- For the decode thread ---- */

/* The buffer to fill next. */
video_buffer *video_queue_spare(video_queue *queue);

/* Queues the spare. If there is no space by the deadline, the oldest frame that waits makes way. */
void video_queue_push(video_queue *queue, double deadline);

/* How many frames the caller has had or will have. */
int64_t video_queue_count_kept(const video_queue *queue);

/* ---- For either ---- */

/* No more frames will be queued. The first outcome given stands. */
void video_queue_finish(video_queue *queue, video_status outcome);

/* Whether a frame or the end came by the deadline. */
bool video_queue_wait(video_queue *queue, double deadline);

int64_t video_queue_count_dropped(const video_queue *queue);

/* ---- For the caller ---- */

/* Waits. With `frame` NULL, it leaves the frame in the queue. */
video_status video_queue_take(video_queue *queue, const video_frame **frame);
void video_queue_release(video_queue *queue);

#endif
