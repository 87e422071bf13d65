#include "video/source.h"

#include "video/clock.h"
#include "video/ffmpeg_log.h"
#include "video/pixels/mask.h"
#include "video/pixels/packer.h"
#include "video/playhead.h"
#include "video/queue.h"
#include "video/range.h"
#include "video/thread.h"

#include <libavutil/common.h>
#include <semaphore.h>

/* Frames that may wait, to even out a decoder's pace or a network's. */
#define FILE_BACKLOG 3
#define STREAM_BACKLOG 6

struct video_source {
    video_request request;
    video_queue *queue;
    video_info info;
    sem_t attached; /* a gate: whoever passes posts it again */
    video_thread thread;

    /* The decode thread's own while it runs */
    video_masker masker;
    video_packer packer;
    video_playhead playhead;
    double due, last_time; /* of a live stream's latest frame: by the clock, and by the stream */
    siftcu_error failure;  /* the caller's too, once the outcome is VIDEO_FAILED */
};

static void wait_until_attached(video_source *source)
{
    while (sem_wait(&source->attached) != 0)
        ;
    sem_post(&source->attached);
}

/* How long a frame may wait for space. A stream's waits until its own time, so that a burst loses nothing, while a
 * caller slower than real time falls no further behind. */
static double choose_deadline(video_source *source, const video_picture *picture)
{
    if (!source->info.live)
        return INFINITY;
    if (source->playhead.reader->newest_only || !video_queue_wait(source->queue, 0))
        source->due = clock_seconds();
    else
        source->due += av_clipd(picture->time - source->last_time, 0, 1);
    source->last_time = picture->time;
    return source->due;
}

static video_status queue_next_frame(video_source *source)
{
    const video_source_params *params = &source->request.params;
    if (params->max_frames > 0 && video_queue_count_kept(source->queue) == params->max_frames)
        return VIDEO_END;
    video_picture picture;
    const video_status status = video_playhead_read(&source->playhead, &picture, &source->failure);
    if (status != VIDEO_FRAME)
        return status;
    wait_until_attached(source);
    if (source->request.cancelled)
        return VIDEO_END;
    if (params->mask)
        picture.stored = video_make_mask(&source->masker, picture.stored, picture.lossless, &source->failure);
    picture.portable &= picture.file != NULL;
    source->packer.display = params->display || (params->converting && !picture.portable);
    if (!picture.stored || !video_pack(&source->packer, &picture, video_queue_spare(source->queue), &source->failure))
        return VIDEO_FAILED;
    video_queue_push(source->queue, choose_deadline(source, &picture));
    return VIDEO_FRAME;
}

static void *decode(void *argument)
{
    video_source *source = argument;
    if (source->playhead.reader->waits_for_device)
        wait_until_attached(source);
    video_status status = VIDEO_FRAME;
    while (status == VIDEO_FRAME)
        status = queue_next_frame(source);
    video_queue_finish(source->queue, video_is_cancelled(&source->request) ? VIDEO_END : status);
    return NULL;
}

static void stop_thread(video_source *source)
{
    source->request.cancelled = true;
    if (!source->thread.running)
        return;
    sem_post(&source->attached);
    video_queue_finish(source->queue, VIDEO_END);
    video_thread_join(&source->thread);
}

static bool start(video_source *source, siftcu_error *err)
{
    const video_source_params *params = &source->request.params;
    const video_reader *reader = source->playhead.reader = video_open_input(&source->request, err);
    if (!reader)
        return false;
    source->info = reader->info;
    source->info.frames = video_count_wanted_frames(params, &reader->info);
    if (params->options.start > 0)
        video_playhead_move(&source->playhead, (video_position){.time = params->options.start});
    const int backlog = reader->newest_only ? 1 : reader->info.live ? STREAM_BACKLOG : FILE_BACKLOG;
    source->queue = video_queue_create(params->frames_held, backlog, err);
    return source->queue && video_thread_start(&source->thread, decode, source, err);
}

bool video_source_open(video_source **out, const video_source_params *params, siftcu_error *err)
{
    video_capture_ffmpeg_log();
    video_source *source = *out = video_allocate(sizeof *source, err);
    if (!source)
        return false;
    *source = (video_source){
        .request = {.params = *params, .device = VIDEO_NO_DEVICE},
        .playhead = {.request = &source->request, .loops = params->loop},
        .packer = {.black = params->options.black, .white = params->options.white},
    };
    if (params->options.timeout == 0)
        source->request.params.options.timeout = VIDEO_DEFAULT_TIMEOUT;
    sem_init(&source->attached, 0, 0);
    if (start(source, err))
        return true;
    video_source_close(source);
    *out = NULL;
    return false;
}

video_status video_source_read(video_source *source, const video_frame **frame, siftcu_error *err)
{
    const video_status status = video_queue_take(source->queue, frame);
    if (status == VIDEO_FAILED)
        *err = source->failure;
    return status;
}

bool video_source_attach(video_source *source, siftcu_context *context, siftcu_error *err)
{
    const siftcu_context_info *backend = siftcu_context_describe(context);
    const bool uploads = backend->backend == SIFTCU_BACKEND_CUDA && !source->request.params.host_only;
    if (uploads)
        source->request.device = backend->device;
    video_queue_attach(source->queue, context, uploads);
    sem_post(&source->attached);
    const video_status status = video_source_read(source, NULL, err);
    return status == VIDEO_END ? video_playhead_explain_end(&source->playhead, err) : status == VIDEO_FRAME;
}

void video_source_close(video_source *source)
{
    if (!source)
        return;
    stop_thread(source);
    video_queue_destroy(source->queue);
    video_masker_free(&source->masker);
    video_packer_free(&source->packer);
    if (source->playhead.reader)
        source->playhead.reader->close(source->playhead.reader);
    sem_destroy(&source->attached);
    free(source);
}

void video_source_release(video_source *source)
{
    video_queue_release(source->queue);
}

bool video_source_poll(video_source *source, double seconds)
{
    return video_queue_wait(source->queue, clock_seconds() + seconds);
}

bool video_source_seek(video_source *source, video_position position, siftcu_error *err)
{
    if (!source->info.seekable)
        return VIDEO_FAIL(err, "cannot seek in a pipe or a live input");
    stop_thread(source);
    source->request.cancelled = false;
    video_queue_clear(source->queue);
    video_playhead_move(&source->playhead, position);
    return video_thread_start(&source->thread, decode, source, err);
}

void video_source_set_loop(video_source *source, bool loop)
{
    source->playhead.loops = loop;
}

const video_info *video_source_describe(const video_source *source)
{
    return &source->info;
}

int64_t video_source_count_dropped(const video_source *source)
{
    return video_queue_count_dropped(source->queue) + source->playhead.reader->dropped;
}

bool video_source_is_damaged(const video_source *source)
{
    return source->playhead.damaged;
}

video_damage video_source_finish(video_source *source)
{
    stop_thread(source);
    return source->playhead.damage;
}
