#include "app/commands/stabilise/writer.h"

#include "app/cli/report.h"
#include "app/commands/stabilise/warped_picture.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define SLOTS 4 /* one each being warped, downloaded and encoded, and one to even out their pace */

typedef struct slot {
    const video_frame *original;
    double time;
    warped_picture warped;
} slot;

/* Frame n is in slots[n % SLOTS], which is the thread's from when it is added until it is written. */
struct steady_writer {
    pipeline *pipe;
    video_encoder *encoder;
    output *out;
    pthread_t thread;
    slot slots[SLOTS];
    bool failed_to_warp, failed_to_write; /* the caller's, and the thread's */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int64_t added, written;
    bool stopping;
};

static void unlock_and_signal(steady_writer *writer)
{
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->changed);
}

static bool write_slot(steady_writer *writer, slot *from)
{
    siftcu_error err;
    if (!warped_picture_wait(&from->warped, &err)) {
        writer->failed_to_write = true;
        return report_error("%s", err.message);
    }
    if (video_encoder_add_native(writer->encoder, &from->warped.result, from->time, &err))
        return true;
    writer->failed_to_write = !output_excuse_failure(writer->out, &err);
    return false;
}

static void *write_all(void *argument)
{
    steady_writer *writer = argument;
    pthread_mutex_lock(&writer->lock);
    for (bool sound = true; sound && (writer->written < writer->added || !writer->stopping);) {
        if (writer->written == writer->added) {
            pthread_cond_wait(&writer->changed, &writer->lock);
            continue;
        }
        slot *oldest = &writer->slots[writer->written % SLOTS];
        unlock_and_signal(writer);
        sound = write_slot(writer, oldest);
        pthread_mutex_lock(&writer->lock);
        writer->written++;
    }
    writer->stopping = true;
    unlock_and_signal(writer);
    return NULL;
}

steady_writer *steady_writer_start(pipeline *pipe, video_encoder *encoder, output *out)
{
    steady_writer *writer = malloc(sizeof *writer);
    if (!writer) {
        report_error("out of memory");
        return NULL;
    }
    *writer = (steady_writer){
        .pipe = pipe,
        .encoder = encoder,
        .out = out,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    const int result = pthread_create(&writer->thread, NULL, write_all, writer);
    if (result == 0)
        return writer;
    report_error("cannot start the writer thread: %s", strerror(result));
    free(writer);
    return NULL;
}

/* NULL if the thread has stopped. */
static slot *wait_for_slot(steady_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    while (!writer->stopping && writer->added - writer->written == SLOTS)
        pthread_cond_wait(&writer->changed, &writer->lock);
    slot *vacant = writer->stopping ? NULL : &writer->slots[writer->added % SLOTS];
    pthread_mutex_unlock(&writer->lock);
    return vacant;
}

bool steady_writer_add(steady_writer *writer, const video_frame *kept, const siftcu_mesh *mesh, double time)
{
    slot *vacant = wait_for_slot(writer);
    if (!vacant)
        return false;
    video_source_give_back(pipeline_source(writer->pipe), vacant->original);
    vacant->original = kept;
    vacant->time = time;
    siftcu_error err;
    writer->failed_to_warp = !warped_picture_start(&vacant->warped, pipeline_context(writer->pipe), kept, mesh, &err);
    if (writer->failed_to_warp)
        return report_error("%s", err.message);
    pthread_mutex_lock(&writer->lock);
    writer->added++;
    unlock_and_signal(writer);
    return true;
}

bool steady_writer_stop(steady_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->stopping = true;
    unlock_and_signal(writer);
    pthread_join(writer->thread, NULL);

    const bool failed = writer->failed_to_warp || writer->failed_to_write;
    for (int i = 0; i < SLOTS; i++)
        warped_picture_free(&writer->slots[i].warped, pipeline_context(writer->pipe));
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
    return !failed;
}
