#include "video/queue.h"

#include "video/error.h"

#include <libavutil/macros.h>
#include <math.h>
#include <pthread.h>

/* Frame n lives in ring[n % capacity], and released <= taken <= filled <= released + capacity. */
struct video_queue {
    int capacity, most_waiting;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int64_t released, taken, filled;
    video_status outcome; /* VIDEO_FRAME while more may come */
    video_buffer ring[];
};

video_queue *video_queue_create(int held, int waiting, siftcu_error *err)
{
    const int capacity = held + waiting;
    video_queue *queue = video_allocate(sizeof *queue + capacity * sizeof *queue->ring, err);
    if (!queue)
        return NULL;
    *queue = (video_queue){
        .capacity = capacity,
        .most_waiting = waiting,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .outcome = VIDEO_FRAME,
    };
    return queue;
}

void video_queue_destroy(video_queue *queue)
{
    if (!queue)
        return;
    for (int i = 0; i < queue->capacity; i++)
        video_buffer_free(&queue->ring[i]);
    free(queue);
}

void video_queue_clear(video_queue *queue)
{
    queue->released = queue->taken = queue->filled = 0;
    queue->outcome = VIDEO_FRAME;
}

static void unlock_and_signal(video_queue *queue)
{
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
}

/* Gives false once the deadline has passed. */
static bool wait_for_change(video_queue *queue, double deadline)
{
    if (isinf(deadline))
        return pthread_cond_wait(&queue->changed, &queue->lock) == 0;
    const struct timespec until = {(time_t)deadline, (long)(fmod(deadline, 1) * 1e9)};
    return pthread_cond_clockwait(&queue->changed, &queue->lock, CLOCK_MONOTONIC, &until) == 0;
}

static bool has_space(const video_queue *queue)
{
    return queue->filled - queue->taken < queue->most_waiting && queue->filled - queue->released < queue->capacity;
}

/* Moves the oldest frame that waits to the place after the last, where it counts as free. */
static void drop_oldest(video_queue *queue)
{
    queue->filled--;
    for (int64_t n = queue->taken; n < queue->filled; n++)
        FFSWAP(video_buffer, queue->ring[n % queue->capacity], queue->ring[(n + 1) % queue->capacity]);
}

bool video_queue_push(video_queue *queue, video_buffer *buffer, double deadline)
{
    pthread_mutex_lock(&queue->lock);
    const int64_t filled = queue->filled;
    while (queue->outcome == VIDEO_FRAME && !has_space(queue))
        if (!wait_for_change(queue, queue->taken < queue->filled ? deadline : INFINITY) && !has_space(queue) &&
            queue->taken < queue->filled)
            drop_oldest(queue);
    const bool dropped = queue->filled < filled;
    if (queue->outcome == VIDEO_FRAME) {
        FFSWAP(video_buffer, *buffer, queue->ring[queue->filled % queue->capacity]);
        queue->filled++;
    }
    unlock_and_signal(queue);
    return dropped;
}

void video_queue_finish(video_queue *queue, video_status outcome)
{
    pthread_mutex_lock(&queue->lock);
    if (queue->outcome == VIDEO_FRAME)
        queue->outcome = outcome;
    unlock_and_signal(queue);
}

static bool wait_for_frame(video_queue *queue, double deadline)
{
    while (queue->taken == queue->filled && queue->outcome == VIDEO_FRAME)
        if (!wait_for_change(queue, deadline))
            return false;
    return true;
}

bool video_queue_wait(video_queue *queue, double deadline)
{
    pthread_mutex_lock(&queue->lock);
    const bool came = wait_for_frame(queue, deadline);
    pthread_mutex_unlock(&queue->lock);
    return came;
}

video_status video_queue_take(video_queue *queue, const video_frame **frame)
{
    pthread_mutex_lock(&queue->lock);
    wait_for_frame(queue, INFINITY);
    const video_status status = queue->taken < queue->filled ? VIDEO_FRAME : queue->outcome;
    if (status == VIDEO_FRAME && frame)
        *frame = &queue->ring[queue->taken++ % queue->capacity].frame;
    unlock_and_signal(queue);
    return status;
}

void video_queue_release(video_queue *queue, video_buffer *exchange)
{
    pthread_mutex_lock(&queue->lock);
    if (exchange)
        FFSWAP(video_buffer, *exchange, queue->ring[queue->released % queue->capacity]);
    queue->released++;
    unlock_and_signal(queue);
}
