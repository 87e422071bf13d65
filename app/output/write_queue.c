#include "app/output/write_queue.h"

#include "app/cli/report.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Item n is in slot n % slots, which is the thread's from when it is submitted until it is written. */
struct write_queue {
    int slots;
    slot_writer *write;
    void *owner;
    pthread_t thread;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int64_t reserved, submitted, written;
    bool stopping;
};

static void unlock_and_signal(write_queue *queue)
{
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed);
}

static void *write_all(void *argument)
{
    write_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    for (bool sound = true; sound && (queue->written < queue->submitted || !queue->stopping);) {
        if (queue->written == queue->submitted) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const int oldest = (int)(queue->written % queue->slots);
        unlock_and_signal(queue);
        sound = queue->write(queue->owner, oldest);
        pthread_mutex_lock(&queue->lock);
        queue->written++;
    }
    queue->stopping = true;
    unlock_and_signal(queue);
    return NULL;
}

write_queue *write_queue_start(int slots, slot_writer *write, void *owner)
{
    write_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        report_error("out of memory");
        return NULL;
    }
    *queue = (write_queue){
        .slots = slots,
        .write = write,
        .owner = owner,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    const int result = pthread_create(&queue->thread, NULL, write_all, queue);
    if (result == 0)
        return queue;
    report_error("cannot start the writer thread: %s", strerror(result));
    free(queue);
    return NULL;
}

bool write_queue_reserve(write_queue *queue, int *slot)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping && queue->reserved - queue->written == queue->slots)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool open = !queue->stopping;
    *slot = (int)(queue->reserved++ % queue->slots);
    pthread_mutex_unlock(&queue->lock);
    return open;
}

void write_queue_submit(write_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->submitted++;
    unlock_and_signal(queue);
}

void write_queue_stop(write_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->stopping = true;
    unlock_and_signal(queue);
    pthread_join(queue->thread, NULL);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}
