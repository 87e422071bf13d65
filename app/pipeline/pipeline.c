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

typedef struct queued_frame {
    const video_frame *frame;
    const siftcu_image *mask;
    bool recalled; /* its tracks were kept, so the tracker does not have it */
} queued_frame;

struct pipeline {
    job work;
    pipeline_params params;
    siftcu_extractor_params extraction;
    follower follow;
    siftcu_tracker *tracker;
    int depth;                                  /* how many frames may be in flight */
    queued_frame in_flight[JOB_MOST_IN_FLIGHT]; /* by submission number, modulo the depth */
    masks masks;
    int64_t submitted, received;
    int64_t after_tracked, after_read; /* the indices after those of the last frame tracked, and the last read */
    int64_t reached;                   /* the highest that has been */
    bool holds_frame;                  /* that of the last step */
    bool input_ended;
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

static siftcu_image image_of(const queued_frame *entry)
{
    siftcu_image image = entry->frame->image;
    image.mask = entry->mask;
    return image;
}

/* Numbers may have gaps, so a frame also comes next if it is read straight after the tracker's last. */
static bool comes_next(const pipeline *pipe, int64_t index)
{
    return index == pipe->after_tracked || (index > pipe->after_tracked && pipe->after_read == pipe->after_tracked);
}

static bool submit(pipeline *pipe, int64_t number)
{
    queued_frame *entry = &pipe->in_flight[number % pipe->depth];
    const int64_t index = entry->frame->index;
    const bool goes_on = comes_next(pipe, index);
    const int64_t due = goes_on ? pipe->after_tracked : index;
    pipe->after_read = index + 1;
    pipe->reached = MAX(pipe->reached, index + 1);
    if (!check(pipe, frame_log_holds(&pipe->kept.log, index, &entry->recalled)))
        return false;
    if (entry->recalled)
        return true;
    if (!goes_on)
        siftcu_tracker_restart(pipe->tracker);
    pipe->after_tracked = index + 1;
    const siftcu_image image = image_of(entry);
    return follower_start(&pipe->follow, pipe->tracker, entry->frame, due) &&
           job_check(&pipe->work, 0, siftcu_tracker_submit(pipe->tracker, &image, &pipe->work.err));
}

static bool take_frame(pipeline *pipe, const video_frame *frame)
{
    siftcu_image image = frame->image;
    if (!masks_attach(&pipe->masks, frame->index, &image))
        return false;
    pipe->in_flight[pipe->submitted % pipe->depth] = (queued_frame){.frame = frame, .mask = image.mask};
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
    if (choices_last_frame(&pipe->follow.set, INT64_MAX) < 0)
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
        .frames_held = JOB_MOST_IN_FLIGHT,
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

/* Takes the oldest frame in flight. */
static bool receive(pipeline *pipe, pipeline_step *step)
{
    job *work = &pipe->work;
    const queued_frame *entry = &pipe->in_flight[pipe->received % pipe->depth];
    *step = (pipeline_step){.frame = entry->frame, .mask = entry->mask, .recalled = entry->recalled};
    const int64_t last_run = pipe->run;
    if (entry->recalled) {
        const logged_frame *kept = frame_log_read(&pipe->kept.log, entry->frame->index, &pipe->recalled);
        if (!check(pipe, kept))
            return false;
        step->tracked = &kept->tracked;
        pipe->run = kept->run;
    } else {
        if (!job_check(work, 0, siftcu_tracker_receive(pipe->tracker, &step->tracked, &work->err)))
            return false;
        step->extractor = siftcu_tracker_last_extractor(pipe->tracker);
        review_keep(&pipe->kept, step->frame, step->tracked);
        pipe->run = pipe->kept.run;
    }
    step->jumped = pipe->run != last_run;
    pipe->received++;
    return true;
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
    if (work->failed || pipe->received == pipe->submitted || !receive(pipe, step))
        return false;
    pipe->holds_frame = true;
    pipe->latest_seconds = clock_seconds();
    step->tracked = follower_complete(&pipe->follow, step->frame->index, step->tracked);
    if (step->tracked && !tally_add(&pipe->sums, &pipe->follow.set, step->frame->index, step->tracked))
        job_fail_for_memory(work);
    return !work->failed;
}

const video_frame *pipeline_keep_frame(pipeline *pipe)
{
    const video_frame *kept = video_source_keep(pipeline_source(pipe), &pipe->work.err);
    if (!kept)
        job_fail_for_memory(&pipe->work);
    pipe->holds_frame = !kept;
    return kept;
}

bool pipeline_poll(pipeline *pipe, double seconds)
{
    return pipe->received < pipe->submitted || video_source_poll(pipe->work.sources[0], seconds);
}

/* The frames in flight are kept too, since the tracker will go on from the last of them. */
bool pipeline_seek(pipeline *pipe, video_position position)
{
    for (pipeline_step passed; pipe->received < pipe->submitted;)
        if (!receive(pipe, &passed))
            return false;
    review_note_failure(&pipe->kept);
    pipe->after_read = pipe->run = AFTER_SEEK;
    pipe->holds_frame = pipe->input_ended = false;
    return !pipe->work.failed && job_seek(&pipe->work, 0, position);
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
    pipe->received -= pipe->holds_frame;
    pipe->holds_frame = false;
    if (!create_tracker(pipe))
        return false;
    for (int64_t number = pipe->received; number < pipe->submitted; number++)
        if (!submit(pipe, number))
            return false;
    return true;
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
    siftcu_extractor_destroy(pipe->spare_extractor);
    review_close(&pipe->kept);
    frame_buffer_free(&pipe->recalled);
    frame_buffer_free(&pipe->other);
    follower_close(&pipe->follow);
    tally_free(&pipe->sums);
    masks_close(&pipe->masks);
    pipe->work.failed |= pipe->received == 0 && interrupt_signal(); /* there is nothing to keep */
    const int status = job_close(&pipe->work);
    free(pipe);
    return status;
}
