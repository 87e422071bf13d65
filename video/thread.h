#ifndef VIDEO_THREAD_H
#define VIDEO_THREAD_H

#include "video/error.h"
#include "video/fallback.h"
#include "video/ffmpeg_log.h"

#include <pthread.h>

/* Start from zeros. It stays where it is while it runs. */
typedef struct video_thread {
    pthread_t id;
    bool running;
    void *(*run)(void *argument);
    void *argument;
    video_fallback *fallback;
} video_thread;

static inline void *video_thread_run(void *thread)
{
    const video_thread *self = thread;
    video_log_claim_thread(true);
    video_fallback_adopt(self->fallback);
    return self->run(self->argument);
}

static inline bool video_thread_start(video_thread *thread, void *(*run)(void *), void *argument, siftcu_error *err)
{
    thread->run = run;
    thread->argument = argument;
    thread->fallback = video_fallback_of_this_thread();
    const int result = pthread_create(&thread->id, NULL, video_thread_run, thread);
    thread->running = result == 0;
    if (!thread->running)
        return VIDEO_FAIL(err, VIDEO_NO_THREAD ": %s", strerror(result));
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
