#include "app/pipeline/job.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"

static bool fail(job *work, int input)
{
    work->failed = true;
    return report_error("%s: %s", work->opts->inputs[input], work->err.message);
}

bool job_fail_to_open(job *work, const char *name)
{
    work->failed = true;
    if (!interrupt_signal())
        report_error("%s: %s", name, work->err.message);
    return false;
}

bool job_fail_for_memory(job *work)
{
    work->failed = true;
    return report_error("out of memory");
}

static void note_software(const char *reason)
{
    report_note("decoding in software: %s", reason);
}

bool job_open(job *work, const options *opts, video_source_params params)
{
    *work = (job){.opts = opts};
    params.options = opts->video;
    params.interrupted = interrupt_signal;
    params.fell_back = note_software;
    for (int i = 0; i < OPTIONS_MAX_INPUTS && opts->inputs[i]; i++) {
        params.input = opts->inputs[i];
        if (!video_source_open(&work->sources[i], &params, &work->err))
            return job_fail_to_open(work, opts->inputs[i]);
    }
    if (siftcu_context_create(&work->context, &opts->context, &work->err) != SIFTCU_OK) {
        work->failed = true;
        return report_error("%s", work->err.message);
    }
    for (int i = 0; i < OPTIONS_MAX_INPUTS && work->sources[i]; i++)
        if (!video_source_attach(work->sources[i], work->context, &work->err))
            return job_fail_to_open(work, opts->inputs[i]);

    const char *reason_for_cpu = siftcu_context_describe(work->context)->reason_for_cpu;
    if (reason_for_cpu[0])
        report_note("using the CPU: %s", reason_for_cpu);
    return true;
}

bool job_open_source(job *work, video_source **source, video_source_params params)
{
    params.input = work->opts->inputs[0];
    params.options = work->opts->video;
    if (!video_source_open(source, &params, &work->err) || !video_source_attach(*source, work->context, &work->err))
        return job_fail_to_open(work, params.input);
    return true;
}

bool job_open_again(job *work, video_source **source)
{
    const video_source_params params = {
        .frames_held = 1,
        .watched = true, /* decoders in parallel would work far past what is read before the next seek */
        .interrupted = interrupt_signal,
    };
    return job_open_source(work, source, params);
}

const video_frame *job_read(job *work, int input)
{
    const video_frame *frame = NULL;
    if (video_source_read(work->sources[input], &frame, &work->err) == VIDEO_FAILED)
        fail(work, input);
    return frame;
}

bool job_check(job *work, int input, siftcu_status status)
{
    return status == SIFTCU_OK || fail(work, input);
}

const video_info *job_describe_input(const job *work)
{
    return video_source_describe(work->sources[0]);
}

bool job_is_on_cuda(const job *work)
{
    return siftcu_context_describe(work->context)->backend == SIFTCU_BACKEND_CUDA;
}

int job_frames_in_flight(const job *work)
{
    return video_choose_frames_in_flight(work->context, job_describe_input(work));
}

bool job_create_tracker(job *work, siftcu_tracker **out, const siftcu_extractor_params *extraction,
                        bool describe_points)
{
    siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    tracking.extraction = extraction;
    tracking.ratio = work->opts->ratio;
    tracking.frames_in_flight = job_frames_in_flight(work);
    tracking.describe_points = describe_points;
    return job_check(work, 0, siftcu_tracker_create(out, work->context, &tracking, &work->err));
}

bool job_create_choice_tracker(job *work, siftcu_tracker **out, const siftcu_extractor_params *extraction)
{
    siftcu_extractor_params on_device = *extraction;
    on_device.results = SIFTCU_MEMORY_DEVICE; /* which spares the other tracks their download */
    return job_create_tracker(work, out, &on_device, false);
}

/* Gives whether there was any. */
static bool report_damage(const char *input, video_damage damage)
{
    siftcu_error lines[VIDEO_DAMAGE_LINES];
    const int count = video_explain_damage(&damage, lines);
    for (int i = 0; i < count; i++)
        report_error("%s: %s", input, lines[i].message);
    return count > 0;
}

int job_close(job *work)
{
    int status = work->failed ? STATUS_FAILED : STATUS_DONE;
    for (int i = 0; i < OPTIONS_MAX_INPUTS && work->sources[i]; i++) {
        if (!work->failed && report_damage(work->opts->inputs[i], video_source_finish(work->sources[i])))
            status = STATUS_DAMAGED;
        video_source_close(work->sources[i]);
    }
    siftcu_context_destroy(work->context);
    return status != STATUS_FAILED && interrupt_signal() ? STATUS_SIGNAL + interrupt_signal() : status;
}
