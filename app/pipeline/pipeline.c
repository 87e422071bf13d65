#include "app/pipeline/pipeline.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/pipeline/job.h"
#include "app/pipeline/masks.h"
#include "app/pipeline/tally.h"
#include "video/clock.h"

#include <inttypes.h>
#include <stdlib.h>

#define CUDA_FRAMES_IN_FLIGHT 3 /* one each in upload, extraction and tracking */

struct pipeline {
    job work;
    pipeline_params params;
    siftcu_extractor_params extraction;
    target_choice target;
    siftcu_tracker *tracker;
    int depth;                                           /* how many frames may be in flight */
    const video_frame *in_flight[CUDA_FRAMES_IN_FLIGHT]; /* by submission number, modulo the depth */
    const siftcu_image *masks_in_flight[CUDA_FRAMES_IN_FLIGHT];
    masks masks;
    int64_t submitted, received, last_index;
    bool holds_frame; /* that of the last step */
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
    siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    tracking.extraction = &extraction;
    tracking.ratio = work->opts->ratio;
    tracking.frames_in_flight = pipe->depth;
    tracking.describe_points = params->describe_points;
    return job_check(work, 0, siftcu_tracker_create(&pipe->tracker, work->context, &tracking, &work->err)) &&
           target_restore(&pipe->target, work, pipe->tracker);
}

static bool start_tracking(pipeline *pipe)
{
    /* A deeper queue would only add delay where the CPU works inside submit, and where frames come live. */
    pipe->depth = job_is_on_cuda(&pipe->work) && !pipeline_describe_input(pipe)->live ? CUDA_FRAMES_IN_FLIGHT : 1;
    return create_tracker(pipe) && masks_open(&pipe->masks, &pipe->work, pipe->depth);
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
        .frames_held = CUDA_FRAMES_IN_FLIGHT,
        .max_frames = opts->frames,
        .loop = opts->loop,
        .display = params->display,
        .watched = params->watched,
    };
    if (!job_open(&pipe->work, opts, source) || !start_tracking(pipe)) {
        pipeline_close(pipe);
        return NULL;
    }
    const video_info *input = pipeline_describe_input(pipe);
    if (opts->loop && !input->seekable && !input->live)
        report_note("the input cannot seek, so it will not loop");
    pipe->start_seconds = clock_seconds();
    return pipe;
}

siftcu_context *pipeline_context(const pipeline *pipe)
{
    return pipe->work.context;
}

static bool submit(pipeline *pipe, int64_t number)
{
    siftcu_image image = pipe->in_flight[number % pipe->depth]->image;
    image.mask = pipe->masks_in_flight[number % pipe->depth];
    return job_check(&pipe->work, 0, siftcu_tracker_submit(pipe->tracker, &image, &pipe->work.err));
}

static void submit_next_frame(pipeline *pipe)
{
    job *work = &pipe->work;
    const video_frame *frame = job_read(work, 0);
    if (!frame) {
        pipe->input_ended = true;
        return;
    }
    const bool looped = pipe->submitted > 0 && frame->index <= pipe->last_index;
    pipe->last_index = frame->index;
    if (looped)
        siftcu_tracker_restart(pipe->tracker);
    siftcu_image image = frame->image;
    if (!masks_attach(&pipe->masks, frame->index, &image)) {
        pipe->input_ended = true;
        return;
    }
    pipe->masks_in_flight[pipe->submitted % pipe->depth] = image.mask;
    pipe->in_flight[pipe->submitted % pipe->depth] = frame;
    if (submit(pipe, pipe->submitted))
        pipe->submitted++;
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
    tally_add(&pipe->sums, step->tracked);
    pipe->latest_seconds = clock_seconds();
    return true;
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
    siftcu_tracker_restart(pipe->tracker);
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
    pipe->received -= pipe->holds_frame;
    pipe->holds_frame = false;
    if (!create_tracker(pipe))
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
    tally_print(&pipe->sums, pipe->latest_seconds - pipe->start_seconds, pipe->work.opts->surfaces.count > 0);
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
    masks_close(&pipe->masks);
    pipe->work.failed |= pipe->received == 0 && interrupt_signal(); /* there is nothing to keep */
    const int status = job_close(&pipe->work);
    free(pipe);
    return status;
}
