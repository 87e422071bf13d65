/* Files or pages as frames. Each is decoded on a thread of its own, a few ahead of the one that is read. */
#include "video/range.h"
#include "video/readers/sequence.h"
#include "video/readers/still.h"
#include "video/thread.h"

#include <libavutil/avstring.h>
#include <libavutil/cpu.h>

#define MOST_IN_FLIGHT 16
#define PIXELS_IN_FLIGHT 128e6 /* so that large photographs do not fill the memory */

typedef struct task {
    const struct sequence_reader *reader;
    const video_still *still;
    video_thread thread;
    bool decoded;
    video_decoded_still result;
} task;

/* Still n is in tasks[n % MOST_IN_FLIGHT] while oldest <= n < started. */
typedef struct sequence_reader {
    video_reader base;
    const video_request *request;
    video_request for_files;
    video_sequence files; /* none, if it reads the pages of one */
    video_stills stills;
    double fps;
    int oldest, next, started;
    int in_flight; /* how many there may be */
    task tasks[MOST_IN_FLIGHT];
} sequence_reader;

static bool decode_file(const video_request *request, const video_still *still, video_decoded_still *out)
{
    video_reader *file = video_open_file(request, still->path, &out->fault);
    if (!file)
        return false;
    const video_status status = file->read(file, &out->picture, &out->fault);
    if (status == VIDEO_FRAME && !(out->frame = av_frame_clone(out->picture.stored)))
        (void)VIDEO_FAIL(&out->fault, "out of memory");
    else if (status != VIDEO_FAILED)
        out->fault = file->damage.cause;
    out->flawed = video_is_damage(&file->damage);
    if (out->frame && file->info.stills && file->info.frames > 1) {
        out->flawed = true;
        (void)VIDEO_FAIL(&out->fault, "only the first of its %" PRId64 " pages was read", file->info.frames);
    }
    file->close(file);
    return out->frame;
}

static void *run_task(void *argument)
{
    task *job = argument;
    job->decoded = job->reader->stills.decode(&job->reader->for_files, job->still, &job->result);
    return NULL;
}

static void discard_before(sequence_reader *reader, int number)
{
    for (; reader->oldest < number; reader->oldest++) {
        task *job = &reader->tasks[reader->oldest % MOST_IN_FLIGHT];
        video_thread_join(&job->thread);
        av_frame_free(&job->result.frame);
    }
}

static bool start_tasks(sequence_reader *reader, siftcu_error *err)
{
    while (reader->started < FFMIN(reader->stills.count, reader->oldest + reader->in_flight)) {
        task *job = &reader->tasks[reader->started % MOST_IN_FLIGHT];
        *job = (task){.reader = reader, .still = &reader->stills.items[reader->started++]};
        if (!video_thread_start(&job->thread, run_task, job, err))
            return false;
    }
    return true;
}

/* The first fault is the one that is named. */
static void name_fault(sequence_reader *reader, const video_still *still, const char *fault)
{
    siftcu_error *cause = &reader->base.damage.cause;
    if (cause->message[0] || !fault[0])
        return;
    if (reader->files.count > 0)
        (void)VIDEO_FAIL(cause, "%.100s: %.150s", av_basename(still->path), fault);
    else if (reader->stills.count > 1)
        (void)VIDEO_FAIL(cause, "page %" PRId64 ": %.200s", still->index + 1, fault);
    else
        (void)VIDEO_FAIL(cause, "%s", fault);
}

static void count_gap(sequence_reader *reader, const video_still *still)
{
    const int64_t missing = still == reader->stills.items ? 0 : still->index - still[-1].index - 1;
    reader->base.damage.lost += missing;
    if (missing > 0)
        name_fault(reader, still, "there is a gap in the numbers before it");
}

static video_picture accept_picture(sequence_reader *reader, const task *job)
{
    video_picture picture = job->result.picture;
    picture.stored = job->result.frame;
    picture.file = reader->files.count > 0 ? job->still->path : NULL;
    picture.index = job->still->index;
    picture.time = (double)picture.index / reader->fps;
    picture.duration = 1 / reader->fps;
    const double pixels = (double)picture.stored->width * picture.stored->height;
    reader->in_flight = (int)av_clipd(PIXELS_IN_FLIGHT / pixels, 1, FFMIN(av_cpu_count(), MOST_IN_FLIGHT));
    return picture;
}

/* A picture that cannot be decoded keeps its number, so that frames and files stay paired. */
static video_status read_sequence(video_reader *base, video_picture *picture, siftcu_error *err)
{
    sequence_reader *reader = (sequence_reader *)base;
    while (reader->next < reader->stills.count && !video_is_cancelled(reader->request)) {
        discard_before(reader, reader->next);
        if (!start_tasks(reader, err))
            return VIDEO_FAILED;
        task *job = &reader->tasks[reader->next++ % MOST_IN_FLIGHT];
        video_thread_join(&job->thread);
        if (video_lacked_memory(&job->result.fault)) {
            *err = job->result.fault;
            return VIDEO_FAILED;
        }
        count_gap(reader, job->still);
        base->damage.lost += !job->decoded;
        base->damage.flawed += job->decoded && job->result.flawed;
        name_fault(reader, job->still, job->result.fault.message);
        if (reader->next == reader->stills.count) {
            base->damage.lost += reader->stills.unlisted.lost;
            if (!base->damage.cause.message[0])
                base->damage.cause = reader->stills.unlisted.cause;
        }
        if (job->decoded) {
            *picture = accept_picture(reader, job);
            return VIDEO_FRAME;
        }
    }
    return VIDEO_END;
}

static bool seek_sequence(video_reader *base, video_position position, siftcu_error *err)
{
    (void)err;
    sequence_reader *reader = (sequence_reader *)base;
    discard_before(reader, reader->started);
    const int64_t index = video_index_at(position, reader->fps, base->info.frames);
    int number = 0;
    while (number < reader->stills.count && reader->stills.items[number].index < index)
        number++;
    reader->oldest = reader->next = reader->started = number;
    base->damage = (video_damage){0};
    return true;
}

static void close_sequence(video_reader *base)
{
    sequence_reader *reader = (sequence_reader *)base;
    reader->for_files.cancelled = true;
    discard_before(reader, reader->started);
    video_sequence_free(&reader->files);
    video_stills_free(&reader->stills);
    free(reader);
}

static sequence_reader *create(const video_request *request, siftcu_error *err)
{
    if (request->params.options.decoder == VIDEO_DECODER_NVDEC)
        return VIDEO_FAIL_AS(NULL, err, "only a video can be decoded on NVDEC");
    sequence_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return NULL;
    const double fps = request->params.options.mode.fps;
    *reader = (sequence_reader){
        .base = {.read = read_sequence, .seek = seek_sequence, .close = close_sequence},
        .request = request,
        .for_files = {.params = {.host_only = true}, .device = VIDEO_NO_DEVICE},
        .fps = fps > 0 ? fps : VIDEO_DEFAULT_SEQUENCE_FPS,
        .in_flight = 1,
    };
    return reader;
}

static video_reader *finish_opening(sequence_reader *reader, bool listed)
{
    if (!listed) {
        close_sequence(&reader->base);
        return NULL;
    }
    const int64_t frames = reader->stills.items[reader->stills.count - 1].index + 1;
    const bool single = frames == 1 && reader->files.count == 0;
    reader->base.info = (video_info){
        .still = single,
        .images = single,
        .stills = true,
        .seekable = true,
        .duration = (double)frames / reader->fps,
        .frames = frames,
    };
    return &reader->base;
}

video_reader *video_open_sequence(const video_request *request, siftcu_error *err)
{
    sequence_reader *reader = create(request, err);
    if (!reader)
        return NULL;
    reader->stills.decode = decode_file;
    video_sequence *files = &reader->files;
    const bool listed = video_sequence_list(files, request->params.input, &request->params.options, err) &&
                        video_list_files(&reader->stills, (const char *const *)files->paths, files->count, err);
    video_still *items = reader->stills.items;
    for (int i = 1; listed && files->numbered && i < files->count; i++)
        items[i].index = items[i - 1].index + 1 + video_sequence_count_missing(files, i);
    return finish_opening(reader, listed);
}

video_reader *video_open_still(const video_request *request, const char *name, AVIOContext *bytes, siftcu_error *err)
{
    sequence_reader *reader = create(request, err);
    return reader ? finish_opening(reader, video_list_still(&reader->stills, name, bytes, err)) : NULL;
}
