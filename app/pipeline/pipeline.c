#include "app/pipeline/pipeline.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/pipeline/choice_checks.h"
#include "app/pipeline/follower.h"
#include "app/pipeline/masks.h"
#include "app/pipeline/review.h"
#include "app/pipeline/tally.h"
#include "app/pipeline/target.h"
#include "video/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define AFTER_SEEK INT64_MIN

struct pipeline {
    job work;
    pipeline_params params;
    siftcu_extractor_params extraction;
    follower follow;
    siftcu_tracker *tracker;
    siftcu_video *video; /* which keeps the frames in flight */
    masks masks;
    int64_t after_tracked, after_read; /* the indices after those of the last frame tracked, and the last read */
    int64_t reached;                   /* the highest that has been */
    bool has_received;
    tally sums;
    double start_seconds, latest_seconds;

    review kept;
    int64_t run;                       /* of the last step, or AFTER_SEEK */
    frame_buffer recalled, other;      /* the last step's tracks, and those of pipeline_recall() */
    siftcu_extractor *spare_extractor; /* for the levels of recalled frames */
};

static bool create_tracker(pipeline *pipe)
{
    job *work = &pipe->work;
    const pipeline_params *params = &pipe->params;
    if (pipeline_keeps_tracks(pipe))
        review_start(&pipe->kept);
    siftcu_extractor_params extraction = pipe->extraction;
    extraction.results = pipe->kept.keeps ? SIFTCU_MEMORY_HOST : params->results;
    extraction.time_stages = params->time_stages;
    return job_create_tracker(work, &pipe->tracker, &extraction, params->describe_points) &&
           target_load(work, pipe->tracker, &pipe->follow.set.surfaces);
}

static bool check(pipeline *pipe, bool succeeded)
{
    pipe->work.failed |= !succeeded;
    return succeeded;
}

/* A call that prepare_frame() stopped has been reported, and the job reports damage when it closes. */
static bool check_video(pipeline *pipe, siftcu_status status)
{
    return status != SIFTCU_ERROR_STOPPED && (status == SIFTCU_ERROR_DAMAGED || job_check(&pipe->work, 0, status));
}

/* Numbers may have gaps, so a frame also comes next if it is read straight after the tracker's last. */
static bool comes_next(const pipeline *pipe, int64_t index)
{
    return index == pipe->after_tracked || (index > pipe->after_tracked && pipe->after_read == pipe->after_tracked);
}

/* A frame that comes again, for a new tracker, has its mask already. One whose tracks were kept is not tracked. */
static bool prepare_frame(void *owner, const siftcu_video_frame *frame)
{
    pipeline *pipe = owner;
    const int64_t index = frame->index;
    if (!frame->image->mask && !masks_attach(&pipe->masks, index, frame->image))
        return false;
    const bool goes_on = comes_next(pipe, index);
    const int64_t due = goes_on ? pipe->after_tracked : index;
    pipe->after_read = index + 1;
    pipe->reached = MAX(pipe->reached, index + 1);
    bool recalled;
    if (!check(pipe, frame_log_holds(&pipe->kept.log, index, &recalled)))
        return false;
    if (recalled) {
        frame->image->pixels = NULL;
        return true;
    }
    if (!goes_on)
        siftcu_tracker_restart(pipe->tracker);
    pipe->after_tracked = index + 1;
    return follower_start(&pipe->follow, pipe->tracker, video_whole_frame(frame), due);
}

static bool submit_frames_read(pipeline *pipe)
{
    return check_video(pipe, video_submit(pipe->video, pipe->tracker, &pipe->work.err));
}

/* This takes the first frame early, so that a bad choice is refused before anything is written. */
static bool begin_following(pipeline *pipe)
{
    if (choices_last_frame(&pipe->follow.set, INT64_MAX) < 0)
        return true;
    const siftcu_video_frame *first;
    return check_video(pipe, video_peek(pipe->video, &first, &pipe->work.err)) && first &&
           follower_begin(&pipe->follow, pipe->tracker, &pipe->extraction, video_whole_frame(first)) &&
           submit_frames_read(pipe);
}

static bool start_tracking(pipeline *pipe)
{
    job *work = &pipe->work;
    siftcu_video_params params = SIFTCU_VIDEO_DEFAULTS;
    params.prepare = prepare_frame;
    params.user = pipe;
    if (!check_video(pipe, video_wrap(&pipe->video, work->context, work->sources[0], &params, &work->err)) ||
        !create_tracker(pipe) || !masks_open(&pipe->masks, work, job_frames_in_flight(work)))
        return false;
    pipe->start_seconds = clock_seconds();
    return begin_following(pipe);
}

static bool load_choices(pipeline *pipe, const options *opts)
{
    if (!pipe->params.reviewed)
        return choices_load(&pipe->follow.set, opts);
    pipe->follow.set.surfaces = choices_targets(&opts->surfaces);
    return true;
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
        .frames_held = VIDEO_USUAL_IN_FLIGHT,
        .max_frames = opts->frames,
        .loop = opts->loop,
        .display = params->display,
        .native = params->native,
        .extras = params->extras,
        .watched = params->watched,
    };
    pipe->follow.work = &pipe->work;
    if (!load_choices(pipe, opts) || !job_open(&pipe->work, opts, source) || !start_tracking(pipe)) {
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

/* `tracked` is NULL for a frame whose tracks were kept. */
static bool make_step(pipeline *pipe, const siftcu_video_frame *frame, const siftcu_tracked_frame *tracked,
                      pipeline_step *step)
{
    *step = (pipeline_step){
        .frame = video_whole_frame(frame), .tracked = tracked, .mask = frame->image->mask, .recalled = !tracked};
    const int64_t last_run = pipe->run;
    if (step->recalled) {
        const logged_frame *kept = frame_log_read(&pipe->kept.log, frame->index, &pipe->recalled);
        if (!check(pipe, kept))
            return false;
        step->tracked = &kept->tracked;
        pipe->run = kept->run;
    } else {
        step->extractor = siftcu_tracker_last_extractor(pipe->tracker);
        review_keep(&pipe->kept, step->frame, step->tracked);
        pipe->run = pipe->kept.run;
    }
    step->jumped = pipe->run != last_run;
    pipe->has_received = true;
    return true;
}

bool pipeline_next(pipeline *pipe, pipeline_step *step)
{
    job *work = &pipe->work;
    const siftcu_video_frame *frame;
    const siftcu_tracked_frame *tracked;
    if (interrupt_signal() || work->failed ||
        !check_video(pipe, siftcu_video_track(pipe->video, pipe->tracker, &frame, &tracked, &work->err)))
        return false;
    if (!frame) {
        choices_require_none_after_end(&pipe->follow.set, work, pipe->reached);
        return false;
    }
    if (!make_step(pipe, frame, tracked, step))
        return false;
    pipe->latest_seconds = clock_seconds();
    step->tracked = follower_complete(&pipe->follow, step->frame->index, step->tracked);
    if (step->tracked && !tally_add(&pipe->sums, &pipe->follow.set, step->frame->index, step->tracked))
        job_fail_for_memory(work);
    return !work->failed;
}

const video_frame *pipeline_keep_frame(pipeline *pipe)
{
    const siftcu_video_frame *kept;
    return check_video(pipe, siftcu_video_keep(pipe->video, &kept, &pipe->work.err)) ? video_whole_frame(kept) : NULL;
}

bool pipeline_poll(pipeline *pipe, double seconds)
{
    return video_poll(pipe->video, seconds);
}

/* The frames in flight are kept too, since the tracker will go on from the last of them. */
bool pipeline_seek(pipeline *pipe, video_position position)
{
    siftcu_error *err = &pipe->work.err;
    const siftcu_video_frame *frame;
    const siftcu_tracked_frame *tracked;
    pipeline_step passed;
    while (check_video(pipe, video_receive(pipe->video, pipe->tracker, &frame, &tracked, err)) && frame)
        if (!make_step(pipe, frame, tracked, &passed))
            return false;
    review_note_failure(&pipe->kept);
    pipe->after_read = pipe->run = AFTER_SEEK;
    return !pipe->work.failed && check_video(pipe, siftcu_video_seek(pipe->video, position.index, position.time, err));
}

bool pipeline_recall(pipeline *pipe, int64_t index, const siftcu_tracked_frame **tracked)
{
    const logged_frame *kept = frame_log_read(&pipe->kept.log, index, &pipe->other);
    *tracked = kept && kept->index == index && kept->run == pipe->run ? &kept->tracked : NULL;
    return check(pipe, kept);
}

bool pipeline_extract(pipeline *pipe, pipeline_step *step)
{
    job *work = &pipe->work;
    if (step->extractor)
        return true;
    if (!pipe->spare_extractor &&
        !job_check(work, 0,
                   siftcu_extractor_create(&pipe->spare_extractor, work->context, &pipe->extraction, &work->err)))
        return false;
    const siftcu_features *features = NULL;
    step->extractor = pipe->spare_extractor;
    return job_check(work, 0, siftcu_extract(step->extractor, &step->frame->image, &features, &work->err));
}

bool pipeline_set_extraction(pipeline *pipe, const siftcu_extractor_params *extraction)
{
    siftcu_tracker_destroy(pipe->tracker);
    pipe->extraction = *extraction;
    video_take_back(pipe->video);
    return create_tracker(pipe) && submit_frames_read(pipe);
}

void pipeline_describe_points(pipeline *pipe)
{
    pipe->params.describe_points = true;
    pipe->params.results = SIFTCU_MEMORY_HOST;
}

bool pipeline_keeps_tracks(const pipeline *pipe)
{
    return pipe->params.reviewed && pipeline_describe_input(pipe)->seekable;
}

const siftcu_extractor_params *pipeline_extraction(const pipeline *pipe)
{
    return &pipe->extraction;
}

const job *pipeline_job(const pipeline *pipe)
{
    return &pipe->work;
}

const video_info *pipeline_describe_input(const pipeline *pipe)
{
    return job_describe_input(&pipe->work);
}

video_source *pipeline_source(const pipeline *pipe)
{
    return pipe->work.sources[0];
}

bool pipeline_print_summary(const pipeline *pipe)
{
    if (pipe->work.failed || !pipe->has_received)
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
    siftcu_extractor_destroy(pipe->spare_extractor);
    video_release_all(pipe->video);
    siftcu_video_close(pipe->video);
    review_close(&pipe->kept);
    frame_buffer_free(&pipe->recalled);
    frame_buffer_free(&pipe->other);
    follower_close(&pipe->follow);
    tally_free(&pipe->sums);
    masks_close(&pipe->masks);
    pipe->work.failed |= !pipe->has_received && interrupt_signal(); /* there is nothing to keep */
    const int status = job_close(&pipe->work);
    free(pipe);
    return status;
}
