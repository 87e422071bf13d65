#include "video/source.h"

#include "video/clock.h"
#include "video/extras.h"
#include "video/ffmpeg_log.h"
#include "video/pixels/packer.h"
#include "video/queue.h"
#include "video/range.h"
#include "video/readers/reader.h"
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
    atomic_bool loops, damaged;
    video_fallback fallback;

    /* The decode thread's own while it runs */
    video_reader *reader;
    video_position wanted;
    bool must_seek, short_of_wanted, read_to_end;
    video_damage damage; /* of the worst pass */
    video_picture picture;
    video_packer packer;
    video_buffer spare;
    int64_t kept;          /* how many frames the caller has had or will have, since the last seek */
    double due, last_time; /* of a live stream's latest frame: by the clock, and by the stream */
    siftcu_error failure;  /* the caller's too, once the outcome is VIDEO_FAILED */
};

/* Takes effect at the next read. A reader that cannot seek is read up to there. */
static void move_to(video_source *source, video_position position)
{
    source->wanted = position;
    source->must_seek = source->info.seekable;
    source->short_of_wanted = true;
}

static void keep_worst_damage(video_source *source)
{
    const video_damage *pass = &source->reader->damage;
    if (!video_is_damage(pass) || pass->lost + pass->flawed < source->damage.lost + source->damage.flawed)
        return;
    source->damage = *pass;
    source->damaged = true;
}

static video_status read_in_range(video_source *source)
{
    video_reader *reader = source->reader;
    const video_frame *frame = &source->picture.frame;
    if (source->must_seek) {
        source->must_seek = false;
        if (!reader->seek(reader, source->wanted, &source->failure))
            return VIDEO_FAILED;
    }
    do {
        av_frame_free(&source->picture.stored);
        if (video_is_cancelled(&source->request))
            return VIDEO_END;
        const video_status status = reader->read(reader, &source->picture, &source->failure);
        keep_worst_damage(source);
        source->read_to_end = status == VIDEO_END;
        if (status != VIDEO_FRAME)
            return status;
    } while (source->short_of_wanted && video_is_before(frame->index, frame->time, source->wanted));
    source->short_of_wanted = false;
    const video_options *options = &source->request.params.options;
    const bool past = options->duration > 0 && video_time_reaches(frame->time, options->start + options->duration);
    return past ? VIDEO_END : VIDEO_FRAME;
}

static void wait_until_attached(video_source *source)
{
    while (sem_wait(&source->attached) != 0)
        ;
    sem_post(&source->attached);
}

/* How long a frame may wait for space. A stream's waits until its own time, so that a burst loses nothing, while a
 * caller slower than real time falls no further behind. */
static double choose_deadline(video_source *source, double time)
{
    if (!source->info.live)
        return INFINITY;
    if (source->reader->newest_only || !video_queue_wait(source->queue, 0))
        source->due = clock_seconds();
    else
        source->due += av_clipd(time - source->last_time, 0, 1);
    source->last_time = time;
    return source->due;
}

static video_status queue_next_frame(video_source *source)
{
    const video_source_params *params = &source->request.params;
    if (params->max_frames > 0 && source->kept == params->max_frames)
        return VIDEO_END;
    video_status status = read_in_range(source);
    if (status == VIDEO_END && source->loops && source->info.seekable && !video_is_cancelled(&source->request)) {
        move_to(source, (video_position){.time = params->options.start});
        status = read_in_range(source);
    }
    if (status != VIDEO_FRAME)
        return status;
    wait_until_attached(source);
    if (source->request.cancelled)
        return VIDEO_END;
    source->picture.frame.after_damage = video_is_damage(&source->reader->damage);
    if (!video_pack(&source->packer, &source->picture, &source->spare, &source->failure))
        return VIDEO_FAILED;
    if (video_queue_push(source->queue, &source->spare, choose_deadline(source, source->picture.frame.time)))
        source->reader->dropped++;
    else
        source->kept++;
    return VIDEO_FRAME;
}

/* Where the frames stop before the input does, the last ones' sound may be still to come. */
static void read_rest_of_sound(video_source *source)
{
    video_picture *picture = &source->picture;
    const double end = picture->frame.time + picture->frame.duration;
    siftcu_error ignored;
    while (video_extras_lag_behind(source->request.extras, end) && picture->frame.time < end + VIDEO_MAX_SOUND_LAG &&
           !video_is_cancelled(&source->request)) {
        av_frame_free(&picture->stored);
        if (source->reader->read(source->reader, picture, &ignored) != VIDEO_FRAME)
            break;
    }
}

static void *decode(void *argument)
{
    video_source *source = argument;
    video_fallback_adopt(&source->fallback);
    if (source->reader->waits_for_device)
        wait_until_attached(source);
    video_status status = VIDEO_FRAME;
    while (status == VIDEO_FRAME)
        status = queue_next_frame(source);
    if (status == VIDEO_END && !source->read_to_end)
        read_rest_of_sound(source);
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

bool video_source_open(video_source **out, const video_source_params *params, siftcu_error *err)
{
    video_source *source = *out = video_allocate(sizeof *source, err);
    if (!source)
        return false;
    *source = (video_source){
        .request = {.params = *params, .device = VIDEO_NO_DEVICE},
        .loops = params->loop,
        .packer.params = &source->request.params,
    };
    if (params->options.timeout == 0)
        source->request.params.options.timeout = VIDEO_DEFAULT_TIMEOUT;
    if (!params->fell_back)
        source->request.params.fell_back = video_fallback_note;
    sem_init(&source->attached, 0, 0);
    if (params->extras && !(source->request.extras = video_extras_create(&source->request, err)))
        return false;
    const bool was_claimed = video_log_claim_thread(true);
    const bool opened = video_open_input(&source->reader, &source->request, err);
    video_log_claim_thread(was_claimed);
    if (!opened)
        return false;
    const video_reader *reader = source->reader;
    source->info = reader->info;
    source->info.frames = video_count_wanted_frames(params, &reader->info);
    if (params->options.start > 0)
        move_to(source, (video_position){.time = params->options.start});
    const int backlog = reader->newest_only ? 1 : reader->info.live ? STREAM_BACKLOG : FILE_BACKLOG;
    source->queue = video_queue_create(params->frames_held, backlog, err);
    return source->queue && video_thread_start(&source->thread, decode, source, err);
}

video_status video_source_read(video_source *source, const video_frame **frame, siftcu_error *err)
{
    const video_status status = video_queue_take(source->queue, frame);
    if (status == VIDEO_FAILED)
        *err = source->failure;
    return status;
}

static bool explain_no_frame(const video_source *source, siftcu_error *err)
{
    const video_options *options = &source->request.params.options;
    const char *cause = source->reader->damage.cause.message;
    if (video_is_cancelled(&source->request))
        return VIDEO_FAIL(err, "interrupted");
    if (cause[0] && (source->info.live || options->start == 0))
        return VIDEO_FAIL(err, "%s", cause);
    if (options->start > 0 && source->short_of_wanted)
        return VIDEO_FAIL(err, "it has no frame at or after %g s", options->start);
    return VIDEO_FAIL(err, "it has no frame from %g s to %g s", options->start, options->start + options->duration);
}

void video_source_start(video_source *source, siftcu_context *context)
{
    const siftcu_context_info *backend = siftcu_context_describe(context);
    source->packer.context = context;
    source->packer.uploads = backend->backend == SIFTCU_BACKEND_CUDA && !source->request.params.host_only;
    if (source->packer.uploads)
        source->request.device = backend->device;
    sem_post(&source->attached);
}

bool video_source_require_frame(video_source *source, siftcu_error *err)
{
    const video_status status = video_source_read(source, NULL, err);
    if (status == VIDEO_END)
        return explain_no_frame(source, err);
    return status == VIDEO_FRAME;
}

bool video_source_attach(video_source *source, siftcu_context *context, siftcu_error *err)
{
    video_source_start(source, context);
    return video_source_require_frame(source, err);
}

void video_source_close(video_source *source)
{
    if (!source)
        return;
    stop_thread(source);
    video_queue_destroy(source->queue);
    video_buffer_free(&source->spare);
    av_frame_free(&source->picture.stored); /* before the reader, since a camera lends its own buffers */
    video_packer_free(&source->packer);
    const bool was_claimed = video_log_claim_thread(true);
    video_close_reader(&source->reader);
    video_log_claim_thread(was_claimed);
    video_extras_destroy(source->request.extras);
    sem_destroy(&source->attached);
    free(source);
}

void video_source_release(video_source *source)
{
    video_queue_release(source->queue, NULL);
}

void video_source_exchange(video_source *source, video_buffer *spare)
{
    video_queue_release(source->queue, spare);
}

bool video_source_poll(video_source *source, double seconds)
{
    return video_queue_wait(source->queue, clock_seconds() + seconds);
}

bool video_source_seek(video_source *source, video_position position, siftcu_error *err)
{
    if (!source->info.seekable)
        return VIDEO_FAIL(err, VIDEO_CANNOT_SEEK);
    stop_thread(source);
    source->request.cancelled = false;
    source->kept = 0;
    video_queue_clear(source->queue);
    move_to(source, position);
    if (video_thread_start(&source->thread, decode, source, err))
        return true;
    source->failure = *err;
    video_queue_finish(source->queue, VIDEO_FAILED); /* or a read would wait for ever */
    return false;
}

void video_source_set_loop(video_source *source, bool loop)
{
    source->loops = loop;
}

const video_info *video_source_describe(const video_source *source)
{
    return &source->info;
}

video_extras *video_source_extras(const video_source *source)
{
    return source->request.extras;
}

int64_t video_source_count_dropped(const video_source *source)
{
    return source->reader->dropped;
}

const char *video_source_reason_for_software(const video_source *source)
{
    return video_fallback_reason(&source->fallback);
}

bool video_source_is_damaged(const video_source *source)
{
    return source->damaged;
}

const video_damage *video_source_damage(const video_source *source)
{
    return &source->damage;
}

video_damage video_source_finish(video_source *source)
{
    stop_thread(source);
    return source->damage;
}
