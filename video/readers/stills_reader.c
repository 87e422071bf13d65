/* Stills as frames. Each is decoded on a thread of its own, a few ahead of the one that is read. */
#include "video/range.h"
#include "video/readers/still.h"
#include "video/thread.h"

#include <libavutil/avstring.h>
#include <libavutil/cpu.h>

#define MOST_IN_FLIGHT 16
#define PIXELS_IN_FLIGHT 128e6 /* so that large photographs do not fill the memory */

typedef struct task {
    video_still_decoder *decode;
    const video_still *still;
    video_thread thread;
    bool decoded;
    video_picture picture;
    siftcu_error fault;
} task;

/* Still n is in tasks[n % MOST_IN_FLIGHT] while oldest <= n < started. */
typedef struct stills_reader {
    video_reader base;
    video_stills stills;
    int oldest, next, started;
    int in_flight; /* how many there may be */
    task tasks[MOST_IN_FLIGHT];
} stills_reader;

static void *run_task(void *argument)
{
    task *job = argument;
    job->decoded = job->decode(job->still, &job->picture, &job->fault);
    return NULL;
}

static void discard_before(stills_reader *reader, int number)
{
    for (; reader->oldest < number; reader->oldest++) {
        task *job = &reader->tasks[reader->oldest % MOST_IN_FLIGHT];
        video_thread_join(&job->thread);
        av_frame_free(&job->picture.stored);
    }
}

static bool start_tasks(stills_reader *reader, siftcu_error *err)
{
    while (reader->started < FFMIN(reader->stills.count, reader->oldest + reader->in_flight)) {
        task *job = &reader->tasks[reader->started % MOST_IN_FLIGHT];
        *job = (task){.decode = reader->stills.decode, .still = &reader->stills.items[reader->started++]};
        if (!video_thread_start(&job->thread, run_task, job, err))
            return false;
    }
    return true;
}

/* The first fault is the one that is named. */
static void name_fault(stills_reader *reader, const video_still *still, const char *fault)
{
    siftcu_error *cause = &reader->base.damage.cause;
    if (cause->message[0] || !fault[0])
        return;
    if (reader->stills.files.count > 0)
        (void)VIDEO_FAIL(cause, "%.100s: %.150s", av_basename(still->path), fault);
    else if (reader->stills.count > 1)
        (void)VIDEO_FAIL(cause, "page %" PRId64 ": %.200s", still->index + 1, fault);
    else
        (void)VIDEO_FAIL(cause, "%s", fault);
}

static void count_damage(stills_reader *reader, const task *job)
{
    const video_still *still = job->still;
    video_damage *damage = &reader->base.damage;
    const int64_t missing = still == reader->stills.items ? 0 : still->index - still[-1].index - 1;
    if (missing > 0)
        name_fault(reader, still, "there is a gap in the numbers before it");
    name_fault(reader, still, job->fault.message);
    damage->lost += missing + !job->decoded;
    damage->flawed += job->decoded && job->fault.message[0];
    if (reader->next == reader->stills.count)
        video_add_damage(damage, &reader->stills.unlisted);
}

static void take_picture(stills_reader *reader, task *job, video_picture *picture)
{
    FFSWAP(video_picture, *picture, job->picture);
    picture->frame.index = job->still->index;
    picture->frame.time = (double)job->still->index / reader->stills.fps;
    picture->frame.duration = 1 / reader->stills.fps;
    const double pixels = (double)picture->stored->width * picture->stored->height;
    reader->in_flight = (int)av_clipd(PIXELS_IN_FLIGHT / pixels, 1, FFMIN(av_cpu_count(), MOST_IN_FLIGHT));
}

/* A picture that cannot be decoded keeps its number, so that frames and files stay paired. */
static video_status read_stills(video_reader *base, video_picture *picture, siftcu_error *err)
{
    stills_reader *reader = (stills_reader *)base;
    while (reader->next < reader->stills.count && !video_is_cancelled(reader->base.request)) {
        discard_before(reader, reader->next);
        if (!start_tasks(reader, err))
            return VIDEO_FAILED;
        task *job = &reader->tasks[reader->next++ % MOST_IN_FLIGHT];
        video_thread_join(&job->thread);
        if (video_lacked_memory(&job->fault))
            return VIDEO_FAIL_AS(VIDEO_FAILED, err, "%s", job->fault.message);
        count_damage(reader, job);
        if (job->decoded) {
            take_picture(reader, job, picture);
            return VIDEO_FRAME;
        }
    }
    return VIDEO_END;
}

static bool seek_stills(video_reader *base, video_position position, siftcu_error *err)
{
    (void)err;
    stills_reader *reader = (stills_reader *)base;
    discard_before(reader, reader->started);
    const video_stills *stills = &reader->stills;
    int number = 0;
    while (number < stills->count &&
           video_is_before(stills->items[number].index, (double)stills->items[number].index / stills->fps, position))
        number++;
    reader->oldest = reader->next = reader->started = number;
    base->damage = (video_damage){0};
    return true;
}

static void close_stills(video_reader *base)
{
    stills_reader *reader = (stills_reader *)base;
    discard_before(reader, reader->started);
    video_stills_free(&reader->stills);
    free(reader);
}

bool video_open_stills(video_reader **out, const video_request *request, video_container *container, siftcu_error *err)
{
    stills_reader *reader = video_allocate(sizeof *reader, err);
    if (!reader)
        return false;
    reader->base = (video_reader){.read = read_stills, .seek = seek_stills, .close = close_stills, .request = request};
    reader->in_flight = 1;
    *out = &reader->base;
    if (!video_list_stills(&reader->stills, request, container, err))
        return false;
    const int64_t frames = reader->stills.items[reader->stills.count - 1].index + 1;
    reader->base.info = (video_info){
        .still = container && frames == 1,
        .images = container && frames == 1,
        .stills = true,
        .seekable = true,
        .duration = (double)frames / reader->stills.fps,
        .frames = frames,
    };
    return true;
}
