#include "app/pipeline/pipeline.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/pipeline/choice_checks.h"
#include "app/pipeline/follower.h"
#include "app/pipeline/job.h"
#include "app/pipeline/masks.h"
#include "app/pipeline/tally.h"
#include "video/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

struct pipeline {
    job work;
    pipeline_params params;
    siftcu_extractor_params extraction;
    target_choice target;
    follower follow;
    siftcu_tracker *tracker;
    int depth;                                        /* how many frames may be in flight */
    const video_frame *in_flight[JOB_MOST_IN_FLIGHT]; /* by submission number, modulo the depth */
    const siftcu_image *masks_in_flight[JOB_MOST_IN_FLIGHT];
    masks masks;
    int64_t submitted, received;
    int64_t next_index; /* after that of the frame last submitted; INT64_MAX after a seek */
    int64_t reached;    /* the highest that has been */
    bool holds_frame;   /* that of the last step */
    bool input_ended;
    tally sums;
    double start_seconds, latest_seconds;
};

static bool create_tracker(pipeline *pipe)
{
    job *work = &pipe->work;
    const pipeline_params *params = &pipe->params;
    siftcu_extractor_params extraction = pipe->extraction;
    extraction.results = params->results;
    extraction.time_stages = params->time_stages;
    return job_create_tracker(work, &pipe->tracker, &extraction, params->describe_points) &&
           target_load(work, pipe->tracker, &pipe->follow.set.surfaces) &&
           target_restore(&pipe->target, work, pipe->tracker);
}

static void expect_index(pipeline *pipe, int64_t index)
{
    pipe->next_index = index;
    pipe->reached = MAX(pipe->reached, index);
}

static bool submit(pipeline *pipe, int64_t number)
{
    const video_frame *frame = pipe->in_flight[number % pipe->depth];
    if (frame->index < pipe->next_index) /* after a loop or a seek */
        siftcu_tracker_restart(pipe->tracker);
    const int64_t due = MIN(pipe->next_index, frame->index);
    expect_index(pipe, frame->index + 1);
    siftcu_image image = frame->image;
    image.mask = pipe->masks_in_flight[number % pipe->depth];
    return follower_start(&pipe->follow, pipe->tracker, frame, due) &&
           job_check(&pipe->work, 0, siftcu_tracker_submit(pipe->tracker, &image, &pipe->work.err));
}

static bool take_frame(pipeline *pipe, const video_frame *frame)
{
    siftcu_image image = frame->image;
    if (!masks_attach(&pipe->masks, frame->index, &image))
        return false;
    pipe->masks_in_flight[pipe->submitted % pipe->depth] = image.mask;
    pipe->in_flight[pipe->submitted % pipe->depth] = frame;
    if (!submit(pipe, pipe->submitted))
        return false;
    pipe->submitted++;
    return true;
}

static void submit_next_frame(pipeline *pipe)
{
    const video_frame *frame = job_read(&pipe->work, 0);
    if (!frame)
        choices_require_none_after_end(&pipe->follow.set, &pipe->work, pipe->reached);
    pipe->input_ended = !frame || !take_frame(pipe, frame);
}

/* This takes the first frame early, so that a bad choice is refused before anything is written. */
static bool begin_following(pipeline *pipe)
{
    if (choices_last_frame(&pipe->follow.set) < 0)
        return true;
    const video_frame *first = job_read(&pipe->work, 0);
    return first && follower_begin(&pipe->follow, pipe->tracker, &pipe->extraction, first) && take_frame(pipe, first);
}

static bool start_tracking(pipeline *pipe)
{
    pipe->depth = job_frames_in_flight(&pipe->work);
    if (!create_tracker(pipe) || !masks_open(&pipe->masks, &pipe->work, pipe->depth))
        return false;
    pipe->start_seconds = clock_seconds();
    return begin_following(pipe);
}

pipeline *pipeline_open(const options *opts, const pipeline_params *params)
{
    pipeline *pipe = calloc(1, sizeof *pipe);
    if (!pipe) {
        report_error("out of memory");
        return NULL;
    }
    pipe->params = *params;
    pipe->extraction = opts->extraction;
    const video_source_params source = {
        .frames_held = JOB_MOST_IN_FLIGHT,
        .max_frames = opts->frames,
        .loop = opts->loop,
        .display = params->display,
        .watched = params->watched,
    };
    pipe->follow.work = &pipe->work;
    if (!choices_load(&pipe->follow.set, opts) || !job_open(&pipe->work, opts, source) || !start_tracking(pipe)) {
        pipeline_close(pipe);
        return NULL;
    }
    const video_info *input = pipeline_describe_input(pipe);
    if (opts->loop && !input->seekable && !input->live)
        report_note("the input cannot seek, so it will not loop");
    return pipe;
}

siftcu_context *pipeline_context(const pipeline *pipe)
{
    return pipe->work.context;
}

bool pipeline_next(pipeline *pipe, pipeline_step *step)
{
    job *work = &pipe->work;
    if (pipe->holds_frame)
        video_source_release(work->sources[0]);
    pipe->holds_frame = false;
    if (interrupt_signal())
        return false;

    while (!work->failed && !pipe->input_ended && pipe->submitted - pipe->received < pipe->depth)
        submit_next_frame(pipe);
    if (work->failed || pipe->received == pipe->submitted ||
        !job_check(work, 0, siftcu_tracker_receive(pipe->tracker, &step->tracked, &work->err)))
        return false;

    step->mask = pipe->masks_in_flight[pipe->received % pipe->depth];
    step->extractor = siftcu_tracker_last_extractor(pipe->tracker);
    step->frame = pipe->in_flight[pipe->received++ % pipe->depth];
    pipe->holds_frame = true;
    pipe->latest_seconds = clock_seconds();
    step->tracked = follower_complete(&pipe->follow, step->frame->index, step->tracked);
    if (step->tracked && !tally_add(&pipe->sums, &pipe->follow.set, step->frame->index, step->tracked))
        job_fail_for_memory(work);
    return !work->failed;
}

bool pipeline_poll(pipeline *pipe, double seconds)
{
    return pipe->received < pipe->submitted || video_source_poll(pipe->work.sources[0], seconds);
}

bool pipeline_seek(pipeline *pipe, video_position position)
{
    job *work = &pipe->work;
    for (const siftcu_tracked_frame *unwanted; pipe->received < pipe->submitted; pipe->submitted--)
        job_check(work, 0, siftcu_tracker_receive(pipe->tracker, &unwanted, &work->err));
    expect_index(pipe, INT64_MAX);
    pipe->holds_frame = pipe->input_ended = false;
    return !work->failed && job_seek(work, 0, position);
}

const siftcu_extractor_params *pipeline_extraction(const pipeline *pipe)
{
    return &pipe->extraction;
}

bool pipeline_set_extraction(pipeline *pipe, const siftcu_extractor_params *extraction)
{
    siftcu_tracker_destroy(pipe->tracker);
    pipe->extraction = *extraction;
    const bool repeats_frame = pipe->holds_frame;
    pipe->received -= repeats_frame;
    pipe->holds_frame = false;
    if (pipe->received < pipe->submitted)
        expect_index(pipe, pipe->in_flight[pipe->received % pipe->depth]->index);
    if (!create_tracker(pipe) || (repeats_frame && !follower_resume(&pipe->follow, pipe->tracker, pipe->next_index)))
        return false;
    for (int64_t number = pipe->received; number < pipe->submitted; number++)
        if (!submit(pipe, number))
            return false;
    return true;
}

bool pipeline_follow(pipeline *pipe, const target_region *region, siftcu_error *err)
{
    const siftcu_image *frame = region ? &pipe->in_flight[(pipe->received - 1) % pipe->depth]->image : NULL;
    return target_choose(&pipe->target, &pipe->work, pipe->tracker, frame, region, err);
}

const choices *pipeline_choices(const pipeline *pipe)
{
    return &pipe->follow.set;
}

const video_info *pipeline_describe_input(const pipeline *pipe)
{
    return video_source_describe(pipe->work.sources[0]);
}

video_source *pipeline_source(const pipeline *pipe)
{
    return pipe->work.sources[0];
}

bool pipeline_print_summary(const pipeline *pipe)
{
    if (pipe->work.failed || pipe->received == 0)
        return false;
    tally_print(&pipe->sums, &pipe->follow.set, pipe->latest_seconds - pipe->start_seconds);
    if (pipeline_describe_input(pipe)->live)
        report_note("frames dropped to keep up with the live input: %" PRId64,
                    video_source_count_dropped(pipeline_source(pipe)));
    return true;
}

int pipeline_close(pipeline *pipe)
{
    if (!pipe)
        return STATUS_FAILED;
    siftcu_tracker_destroy(pipe->tracker);
    target_free(&pipe->target);
    follower_close(&pipe->follow);
    tally_free(&pipe->sums);
    masks_close(&pipe->masks);
    pipe->work.failed |= pipe->received == 0 && interrupt_signal(); /* there is nothing to keep */
    const int status = job_close(&pipe->work);
    free(pipe);
    return status;
}
