#include "video/source.h"

#include "video/error.h"
#include "video/ffmpeg_log.h"
#include "video/packer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Buffers beyond those that the caller holds, to even out the decoder's pace. */
#define FRAMES_AHEAD 3

/* Frame n lives in buffers[n % capacity], and released <= taken <= filled <= released + capacity. */
struct video_source {
    video_source_params params;
    video_reader *reader;
    pthread_t thread;
    bool thread_started;

    /* The decode thread's own */
    video_packer packer;
    int64_t next_index, dropped;
    video_position wanted;
    siftcu_error failure; /* the caller's too, once the outcome is VIDEO_FAILED */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    bool attached, closing;
    int64_t released, taken, filled;
    video_status outcome; /* VIDEO_FRAME while more may come */
    int capacity;
    video_buffer buffers[];
};

static void unlock_and_signal(video_source *source)
{
    pthread_cond_broadcast(&source->changed);
    pthread_mutex_unlock(&source->lock);
}

static video_status read_picture(video_source *source, video_picture *picture)
{
    video_reader *reader = source->reader;
    const video_status status = reader->read(reader, picture, &source->failure);
    if (status != VIDEO_END || !source->params.loop)
        return status;
    source->next_index = 0;
    source->wanted = (video_position){0};
    return reader->rewind(reader, &source->failure) ? reader->read(reader, picture, &source->failure) : VIDEO_FAILED;
}

/* Gives NULL if the source is closing. */
static video_buffer *wait_for_free_buffer(video_source *source)
{
    pthread_mutex_lock(&source->lock);
    while (!source->closing && (!source->attached || source->filled - source->released == source->capacity))
        pthread_cond_wait(&source->changed, &source->lock);
    video_buffer *buffer = source->closing ? NULL : &source->buffers[source->filled % source->capacity];
    pthread_mutex_unlock(&source->lock);
    return buffer;
}

static video_status fill_next_buffer(video_source *source)
{
    if (source->params.max_frames > 0 && source->filled == source->params.max_frames)
        return VIDEO_END;
    video_picture picture;
    video_status status;
    while ((status = read_picture(source, &picture)) == VIDEO_FRAME &&
           (source->next_index < source->wanted.index ||
            (source->wanted.time > 0 && picture.time < source->wanted.time - 1e-6)))
        source->next_index++;
    source->wanted = (video_position){0};
    if (status != VIDEO_FRAME)
        return status;
    video_buffer *buffer = wait_for_free_buffer(source);
    if (!buffer)
        return VIDEO_END;
    if (!video_pack(&source->packer, &picture, buffer, &source->failure) ||
        !video_buffer_publish(buffer, &source->failure))
        return VIDEO_FAILED;
    buffer->frame.index = source->next_index++;
    return VIDEO_FRAME;
}

static void *decode(void *argument)
{
    video_source *source = argument;
    for (video_status status = VIDEO_FRAME; status == VIDEO_FRAME;) {
        status = fill_next_buffer(source);
        pthread_mutex_lock(&source->lock);
        source->filled += status == VIDEO_FRAME;
        source->outcome = status;
        unlock_and_signal(source);
    }
    return NULL;
}

static bool start_thread(video_source *source, siftcu_error *err)
{
    const int result = pthread_create(&source->thread, NULL, decode, source);
    source->thread_started = result == 0;
    return source->thread_started || VIDEO_FAIL(err, "cannot start the decode thread: %s", strerror(result));
}

static void stop_thread(video_source *source)
{
    pthread_mutex_lock(&source->lock);
    source->closing = true;
    unlock_and_signal(source);
    if (source->thread_started)
        pthread_join(source->thread, NULL);
}

static bool start(video_source *source, siftcu_error *err)
{
    const char *input = source->params.input;
    source->reader = strcmp(input, "demo") == 0 ? video_open_demo(err) : video_open_file(input, err);
    return source->reader && start_thread(source, err);
}

bool video_source_open(video_source **out, const video_source_params *params, siftcu_error *err)
{
    *out = NULL;
    video_capture_ffmpeg_log();
    const int capacity = params->frames_held + FRAMES_AHEAD;
    video_source *source = calloc(1, sizeof *source + capacity * sizeof(video_buffer));
    if (!source)
        return VIDEO_FAIL(err, "out of memory");
    *source = (video_source){
        .params = *params,
        .packer = {.display = params->display, .alpha = params->alpha},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .outcome = VIDEO_FRAME,
        .capacity = capacity,
    };
    if (!start(source, err)) {
        video_source_close(source);
        return false;
    }
    *out = source;
    return true;
}

/* Call with the lock held. */
static video_status wait_for_frame(video_source *source, siftcu_error *err)
{
    while (source->taken == source->filled && source->outcome == VIDEO_FRAME)
        pthread_cond_wait(&source->changed, &source->lock);
    if (source->taken < source->filled)
        return VIDEO_FRAME;
    if (source->outcome == VIDEO_FAILED)
        *err = source->failure;
    return source->outcome;
}

bool video_source_attach(video_source *source, siftcu_context *context, siftcu_error *err)
{
    const bool uploads = siftcu_context_describe(context)->backend == SIFTCU_BACKEND_CUDA && !source->params.host_only;
    pthread_mutex_lock(&source->lock);
    for (int i = 0; i < source->capacity; i++)
        source->buffers[i] = (video_buffer){.context = context, .uploads = uploads};
    source->attached = true;
    pthread_cond_broadcast(&source->changed);
    const video_status status = wait_for_frame(source, err);
    pthread_mutex_unlock(&source->lock);
    return status != VIDEO_FAILED;
}

void video_source_close(video_source *source)
{
    if (!source)
        return;
    stop_thread(source);

    for (int i = 0; i < source->capacity; i++)
        video_buffer_free(&source->buffers[i]);
    video_packer_free(&source->packer);
    if (source->reader)
        source->reader->close(source->reader);
    pthread_cond_destroy(&source->changed);
    pthread_mutex_destroy(&source->lock);
    free(source);
}

video_status video_source_read(video_source *source, const video_frame **frame, siftcu_error *err)
{
    pthread_mutex_lock(&source->lock);
    const video_status status = wait_for_frame(source, err);
    if (status == VIDEO_FRAME)
        *frame = &source->buffers[source->taken++ % source->capacity].frame;
    pthread_mutex_unlock(&source->lock);
    return status;
}

void video_source_release(video_source *source)
{
    pthread_mutex_lock(&source->lock);
    source->released++;
    unlock_and_signal(source);
}

bool video_source_poll(video_source *source, double seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    const int64_t nanoseconds = deadline.tv_nsec + (int64_t)(seconds * 1e9);
    deadline = (struct timespec){deadline.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    int late = 0;
    pthread_mutex_lock(&source->lock);
    while (!late && source->taken == source->filled && source->outcome == VIDEO_FRAME)
        late = pthread_cond_timedwait(&source->changed, &source->lock, &deadline);
    pthread_mutex_unlock(&source->lock);
    return !late;
}

bool video_source_seek(video_source *source, video_position position, siftcu_error *err)
{
    stop_thread(source);
    source->closing = false;
    source->released = source->taken = source->filled = source->next_index = 0;
    source->outcome = VIDEO_FRAME;
    source->wanted = position;
    return source->reader->rewind(source->reader, err) && start_thread(source, err);
}

void video_source_set_loop(video_source *source, bool loop)
{
    source->params.loop = loop;
}

const video_info *video_source_describe(const video_source *source)
{
    return &source->reader->info;
}

int64_t video_source_count_dropped(const video_source *source)
{
    return source->dropped;
}

bool video_source_is_damaged(const video_source *source)
{
    return source->reader->damaged;
}
