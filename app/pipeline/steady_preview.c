#include "app/pipeline/steady_preview.h"

#include "app/cli/interrupt.h"
#include "app/pipeline/steady_params.h"

#include <stdlib.h>
#include <sys/param.h>

#define LOGGED_FRAMES 1024 /* through which one can step back */

typedef struct logged_warp {
    int64_t index;
    siftcu_mesh mesh; /* once the frame is ready */
} logged_warp;

static logged_warp *entry_of(const steady_preview *preview, int64_t number)
{
    return &preview->log[number % LOGGED_FRAMES];
}

static bool check(steady_preview *preview, siftcu_status status)
{
    return job_check(&preview->work, 0, status);
}

static bool open_scout(steady_preview *preview)
{
    job *work = &preview->work;
    siftcu_extractor_params extraction = steady_options(work->opts).extraction;
    extraction.results = SIFTCU_MEMORY_HOST;
    return job_open_again(work, &preview->source) && job_create_tracker(work, &preview->tracker, &extraction, false) &&
           masks_open(&preview->masks, work, 1);
}

static bool start(steady_preview *preview, const pipeline *pipe, const video_frame *first)
{
    const bool scouts = pipeline_describe_input(pipe)->seekable;
    preview->work = *pipeline_job(pipe);
    preview->log = calloc(LOGGED_FRAMES, sizeof *preview->log);
    if (!preview->log)
        return job_fail_for_memory(&preview->work);
    siftcu_stabiliser_params params = steady_params_choose(preview->work.opts, first, false);
    if (!scouts)
        params.look_ahead = 0;
    return check(preview, siftcu_stabiliser_create(&preview->stabiliser, &params, &preview->work.err)) &&
           (!scouts || open_scout(preview));
}

static void log_ready_frames(steady_preview *preview)
{
    for (const siftcu_steady_frame *steady; (steady = siftcu_stabiliser_next(preview->stabiliser));)
        entry_of(preview, preview->ready++)->mesh = steady->mesh;
}

static void end_shot(steady_preview *preview)
{
    siftcu_stabiliser_flush(preview->stabiliser);
    log_ready_frames(preview);
}

static bool add(steady_preview *preview, const video_frame *frame, const siftcu_tracked_frame *tracked)
{
    const siftcu_size size = {frame->width, frame->height};
    if (!check(preview, siftcu_stabiliser_add(preview->stabiliser, tracked, size, frame->time, &preview->work.err)))
        return false;
    entry_of(preview, preview->added++)->index = frame->index;
    log_ready_frames(preview);
    return true;
}

/* The stabiliser's number for the frame, or -1. */
static int64_t find_number(const steady_preview *preview, int64_t index)
{
    for (int64_t number = preview->added - 1; number >= MAX(preview->added - LOGGED_FRAMES, 0); number--)
        if (entry_of(preview, number)->index == index)
            return number;
    return -1;
}

static int64_t latest_index(const steady_preview *preview)
{
    return preview->added > 0 ? entry_of(preview, preview->added - 1)->index : -1;
}

/* ---- From the steps ---- */

static bool add_step(steady_preview *preview, const pipeline_step *step)
{
    siftcu_tracked_frame tracked = *step->tracked;
    if (tracked.count > preview->capacity) {
        free(preview->points);
        preview->points = malloc(sizeof *preview->points * 2 * tracked.count);
        preview->capacity = preview->points ? 2 * tracked.count : 0;
        if (!preview->points)
            return job_fail_for_memory(&preview->work);
    }
    if (!check(preview, siftcu_copy(preview->work.context, preview->points, tracked.points,
                                    sizeof *tracked.points * tracked.count, &preview->work.err)))
        return false;
    tracked.points = preview->points;
    tracked.memory = SIFTCU_MEMORY_HOST;
    tracked.errors = NULL;
    if (step->frame->index - latest_index(preview) > SIFTCU_MAX_LOOK_AHEAD) /* another view was shown meanwhile */
        end_shot(preview);
    return add(preview, step->frame, &tracked);
}

/* ---- From the scout ---- */

static bool track(steady_preview *preview, const video_frame *frame)
{
    siftcu_error *err = &preview->work.err;
    siftcu_image image = frame->image;
    const siftcu_tracked_frame *tracked = NULL;
    return masks_attach(&preview->masks, frame->index, &image) &&
           check(preview, siftcu_tracker_submit(preview->tracker, &image, err)) &&
           check(preview, siftcu_tracker_receive(preview->tracker, &tracked, err)) && add(preview, frame, tracked);
}

static bool scout_frame(steady_preview *preview)
{
    job *work = &preview->work;
    const video_frame *frame = NULL;
    const video_status status = video_source_read(preview->source, &frame, &work->err);
    if (status == VIDEO_FAILED)
        return job_fail_to_open(work, work->opts->inputs[0]);
    if (status == VIDEO_END) {
        preview->ended = true;
        end_shot(preview);
        return true;
    }
    const bool tracked = track(preview, frame);
    video_source_release(preview->source);
    return tracked;
}

/* Frames that still wait are forgotten, since they would be ready without those that follow them. */
static bool send_scout_to(steady_preview *preview, int64_t index)
{
    job *work = &preview->work;
    for (int64_t number = preview->ready; number < preview->added; number++)
        entry_of(preview, number)->index = -1;
    end_shot(preview);
    siftcu_tracker_restart(preview->tracker);
    preview->ended = false;
    if (!video_source_seek(preview->source, (video_position){.index = index}, &work->err))
        return job_fail_to_open(work, work->opts->inputs[0]);
    return true;
}

static bool scout_past(steady_preview *preview, int64_t index)
{
    const bool comes_next = preview->added > 0 && index == latest_index(preview) + 1;
    if (find_number(preview, index) < 0 && !comes_next && !send_scout_to(preview, index))
        return false;
    while (!preview->ended && !interrupt_signal()) {
        const int64_t number = find_number(preview, index);
        if (number >= 0 ? number < preview->ready : latest_index(preview) > index)
            break;
        if (!scout_frame(preview))
            return !preview->work.failed;
    }
    return true;
}

bool steady_preview_find(steady_preview *preview, const pipeline *pipe, const pipeline_step *step,
                         const siftcu_mesh **mesh)
{
    const int64_t index = step->frame->index;
    *mesh = NULL;
    if (!preview->log && !start(preview, pipe, step->frame))
        return false;
    if (preview->source && !scout_past(preview, index))
        return false;
    if (!preview->source && index != latest_index(preview) && !add_step(preview, step))
        return false;
    const int64_t number = find_number(preview, index);
    if (number >= 0 && number < preview->ready)
        *mesh = &entry_of(preview, number)->mesh;
    return true;
}

void steady_preview_close(steady_preview *preview)
{
    siftcu_tracker_destroy(preview->tracker);
    masks_close(&preview->masks);
    video_source_close(preview->source);
    siftcu_stabiliser_destroy(preview->stabiliser);
    free(preview->log);
    free(preview->points);
}
