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

/* The decode thread must keep away meanwhile. */
void video_queue_clear(video_queue *queue);

/* ---- For the decode thread ---- */

/* Queues the buffer, and leaves a free one in its place. If there is no space by the deadline, the oldest frame that
 * waits makes way. Gives whether one did. */
bool video_queue_push(video_queue *queue, video_buffer *buffer, double deadline);

/* ---- For either ---- */

/* No more frames will be queued. The first outcome given stands. */
void video_queue_finish(video_queue *queue, video_status outcome);

/* Whether a frame or the end came by the deadline. */
bool video_queue_wait(video_queue *queue, double deadline);

/* ---- For the caller ---- */

/* Waits. With `frame` NULL, it leaves the frame in the queue. */
video_status video_queue_take(video_queue *queue, const video_frame **frame);

/* Unless `exchange` is NULL, it and the frame's buffer change places. */
void video_queue_release(video_queue *queue, video_buffer *exchange);

#endif
