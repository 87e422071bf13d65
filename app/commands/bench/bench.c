/* siftcu bench: the library's times on an input's frames, then the rates of decoding and of the whole pipeline. */
#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/commands/bench/overlay.h"
#include "app/commands/bench/poses.h"
#include "app/commands/bench/timing.h"
#include "app/commands/commands.h"
#include "app/pipeline/pipeline.h"
#include "video/clock.h"

/* Frames decoded in advance would flatter a rate, so it is timed after a warm-up, in which NVDEC's decoders start. */
#define WARM_UP_SECONDS 0.2
#define CUDA_WARM_UP_SECONDS 1.0
#define RATE_SECONDS 0.8

typedef bool (*frame_step)(void *state);

static int count_frames(frame_step step, void *state, double seconds)
{
    const double deadline = clock_seconds() + seconds;
    int frames = 0;
    while (clock_seconds() < deadline && !interrupt_signal() && step(state))
        frames++;
    return frames;
}

static double measure_rate(frame_step step, void *state, const bench_figures *figures)
{
    count_frames(step, state,
                 figures->processor.backend == SIFTCU_BACKEND_CUDA ? CUDA_WARM_UP_SECONDS : WARM_UP_SECONDS);
    const double start = clock_seconds();
    const int frames = count_frames(step, state, RATE_SECONDS);
    return frames / (clock_seconds() - start);
}

static bool decode_one(void *state)
{
    job *work = state;
    if (work->failed || !job_read(work, 0))
        return false;
    video_source_release(work->sources[0]);
    return true;
}

static bool track_one(void *state)
{
    pipeline_step step;
    return pipeline_next(state, &step);
}

static bool check_repeatable(job *work, bench_figures *figures)
{
    const video_info *input = job_describe_input(work);
    figures->live = input->live;
    if (input->live || input->seekable)
        return true;
    work->failed = true;
    return report_error("%s: bench reads its input several times, which a pipe does not allow", work->opts->inputs[0]);
}

static int time_library(const options *opts, bench_figures *figures)
{
    choices chosen;
    if (!choices_load(&chosen, opts)) {
        choices_free(&chosen);
        return STATUS_FAILED;
    }
    job work;
    if (job_open(&work, opts, (video_source_params){.frames_held = 1, .host_only = true}) &&
        check_repeatable(&work, figures)) {
        bench_clip clip;
        if (bench_clip_load(&clip, &work))
            bench_time_library(&work, &clip, &chosen, figures);
        bench_clip_free(&clip, &work);
    }
    choices_free(&chosen);
    return job_close(&work);
}

static int time_decoding(const options *opts, bench_figures *figures)
{
    job work;
    if (job_open(&work, opts, (video_source_params){.frames_held = 1, .loop = true}))
        figures->decode_fps = measure_rate(decode_one, &work, figures);
    return job_close(&work);
}

static int time_pipeline(const options *opts, bench_figures *figures)
{
    options endless = *opts;
    endless.loop = true;
    endless.frames = 0;
    pipeline *pipe = pipeline_open(&endless, &(pipeline_params){.results = SIFTCU_MEMORY_HOST});
    if (pipe)
        figures->end_to_end_fps = measure_rate(track_one, pipe, figures);
    return pipeline_close(pipe);
}

int command_bench(const options *opts)
{
    int (*const parts[])(const options *, bench_figures *) = {time_library, bench_time_poses, time_decoding,
                                                              time_pipeline, bench_time_overlay};
    bench_figures figures = {0};
    options settled = *opts;
    int status = STATUS_DONE;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const int part_status = parts[i](&settled, &figures);
        if (part_status == STATUS_FAILED || part_status > STATUS_SIGNAL)
            return part_status;
        if (part_status != STATUS_DONE)
            status = part_status;
        settled.context.backend = figures.processor.backend; /* so that `auto` chooses, and explains, once */
    }
    (opts->json ? bench_print_json : bench_print_table)(&figures);
    return status;
}
