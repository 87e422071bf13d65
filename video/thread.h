#ifndef VIDEO_THREAD_H
#define VIDEO_THREAD_H

#include "video/error.h"

#include <pthread.h>

/* Start from zeros. */
typedef struct video_thread {
    pthread_t id;
    bool running;
} video_thread;

static inline bool video_thread_start(video_thread *thread, void *(*run)(void *), void *argument, siftcu_error *err)
{
    const int result = pthread_create(&thread->id, NULL, run, argument);
    thread->running = result == 0;
    if (!thread->running)
        return VIDEO_FAIL(err, "cannot start a thread: %s", strerror(result));
    return true;
}

/* Accepts a thread that never started. */
static inline void video_thread_join(video_thread *thread)
{
    if (thread->running)
        pthread_join(thread->id, NULL);
    thread->running = false;
}

#endif
