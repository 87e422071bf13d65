/* siftcu stabilise: a video without its shake, and with all else as it was. */
#include "app/cli/interrupt.h"
#include "app/cli/option_values.h"
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "app/commands/stabilise/warped_picture.h"
#include "app/commands/stabilise/writer.h"
#include "app/output/set.h"
#include "app/pipeline/steady_params.h"
#include "video/clock.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define MOST_WAITING (SIFTCU_MAX_LOOK_AHEAD + 1)
#define MOST_WAITING_BYTES 1.5e9 /* two seconds of 10-bit 4K at 30 fps */
#define NOTABLE_LIMITS 0.1       /* the share of frames */

typedef struct summary {
    int64_t frames, shots, limited, lost;
    double kept; /* summed over the frames */
    double start_seconds;
} summary;

typedef struct run {
    output *out;
    pipeline *pipe;
    siftcu_stabiliser *stabiliser;
    video_encoder *encoder;
    steady_writer *writer;
    const video_frame *waiting[MOST_WAITING]; /* for their meshes; by number, modulo the count */
    int64_t added;
    double last_time; /* that was written */
    summary sums;
    siftcu_error err;
    bool failed;
} run;

static bool is_y4m(const char *name)
{
    return !strchr(name, '.') || option_has_extension(name, ".y4m");
}

static bool check(run *work, siftcu_status status)
{
    if (status == SIFTCU_OK)
        return true;
    work->failed = true;
    return report_error("%s", work->err.message);
}

static bool check_writing(run *work, bool written)
{
    if (!written)
        work->failed = !output_excuse_failure(work->out, &work->err);
    return written;
}

static bool create_stabiliser(run *work, const video_frame *first)
{
    siftcu_stabiliser_params params =
        steady_params_choose(work->out->opts, first, pipeline_describe_input(work->pipe)->live);
    const double frames_that_fit = MOST_WAITING_BYTES / (double)warped_picture_bytes(&first->native);
    params.look_ahead = fmin(params.look_ahead, frames_that_fit * first->duration);
    return check(work, siftcu_stabiliser_create(&work->stabiliser, &params, &work->err));
}

static bool open_encoder(run *work, const video_frame *first)
{
    const options *opts = work->out->opts;
    const video_remake_params params = {
        .file = work->out->file,
        .name = work->out->name,
        .encoding = opts->encoding,
        .first = first,
        .extras = video_source_extras(pipeline_source(work->pipe)),
        .starts_late = opts->video.start > 0,
        .most_seconds = fmin(opts->video.duration > 0 ? opts->video.duration : INFINITY,
                             opts->frames > 0 ? opts->frames * first->duration : INFINITY),
        .note = report_note,
    };
    return check_writing(work, video_encoder_open_remake(&work->encoder, &params, &work->err));
}

static bool start(run *work, const video_frame *first)
{
    if (!create_stabiliser(work, first) || !open_encoder(work, first))
        return false;
    work->writer = steady_writer_start(work->pipe, work->encoder, work->out);
    work->failed = !work->writer;
    return work->writer;
}

/* In a damaged stream one frame's time may be far ahead of the next one's, and would hold up all that follow. */
static double choose_time(const run *work, int64_t number)
{
    const double own = work->waiting[number % MOST_WAITING]->time;
    if (number == 0 || number + 1 == work->added)
        return own;
    const double next = work->waiting[(number + 1) % MOST_WAITING]->time;
    return own > next && next > work->last_time ? (work->last_time + next) / 2 : own;
}

static bool write_ready_frames(run *work)
{
    summary *sums = &work->sums;
    for (const siftcu_steady_frame *steady; (steady = siftcu_stabiliser_next(work->stabiliser));) {
        work->last_time = choose_time(work, steady->frame);
        if (!steady_writer_add(work->writer, work->waiting[steady->frame % MOST_WAITING], &steady->mesh,
                               work->last_time))
            return false;
        sums->frames++;
        sums->shots += steady->starts_shot;
        sums->limited += steady->is_limited;
        sums->kept += steady->kept;
    }
    return true;
}

static bool add_step(run *work, const pipeline_step *step)
{
    const video_frame *frame = pipeline_keep_frame(work->pipe);
    if (!frame || (work->added == 0 && !start(work, frame)))
        return false;
    work->waiting[work->added++ % MOST_WAITING] = frame;
    work->sums.lost += step->tracked->status == SIFTCU_MOTION_LOST;
    const siftcu_size size = {frame->width, frame->height};
    return check(work, siftcu_stabiliser_add(work->stabiliser, step->tracked, size, frame->time, &work->err)) &&
           write_ready_frames(work);
}

/* Gives whether the frames ran out, rather than the means to write them. */
static bool stabilise_all(run *work)
{
    const options *opts = work->out->opts;
    progress bar = progress_start(opts, pipeline_describe_input(work->pipe)->frames);
    for (pipeline_step step; pipeline_next(work->pipe, &step); progress_advance(&bar))
        if (!add_step(work, &step))
            return false;
    if (work->added == 0 || pipeline_job(work->pipe)->failed)
        return false;
    siftcu_stabiliser_flush(work->stabiliser);
    return write_ready_frames(work);
}

static bool finish_file(run *work)
{
    const options *opts = work->out->opts;
    if (interrupt_signal() || opts->video.duration > 0 || work->added == opts->frames)
        video_encoder_end_early(work->encoder);
    return check_writing(work, video_encoder_finish(work->encoder, &work->err));
}

static void print_summary(const run *work)
{
    const summary *sums = &work->sums;
    const double frames = (double)sums->frames, seconds = clock_seconds() - sums->start_seconds;
    report_note(COUNT("frame") " in %.2f s (%.1f fps), written as %s", COUNTED(sums->frames), seconds, frames / seconds,
                video_encoder_describe(work->encoder));
    report_note(COUNT("shot") "; %.0f%% of the picture kept; " COUNT("lost frame"), COUNTED(sums->shots),
                100 * sums->kept / frames, COUNTED(sums->lost));
    if (work->out->opts->steadying.lock && sums->limited > 0)
        report_note("the view is not still in " COUNT("frame") ", where the camera moved further than --keep allows",
                    COUNTED(sums->limited));
    else if ((double)sums->limited > NOTABLE_LIMITS * frames)
        report_note("the picture's edge held the path back in %.0f%% of the frames; a lower --keep gives it more room",
                    100 * (double)sums->limited / frames);
    if (pipeline_describe_input(work->pipe)->live)
        report_note("frames dropped to keep up with the live input: %" PRId64,
                    video_source_count_dropped(pipeline_source(work->pipe)));
}

static int stabilise(output *out)
{
    const options tracking = steady_options(out->opts);
    const pipeline_params params = {.native = true, .extras = !is_y4m(out->name), .results = SIFTCU_MEMORY_HOST};
    run work = {.out = out, .pipe = pipeline_open(&tracking, &params)};
    if (!work.pipe)
        return STATUS_FAILED;
    work.sums.start_seconds = clock_seconds();
    const bool complete = stabilise_all(&work);
    if (work.writer && !steady_writer_stop(work.writer))
        work.failed = true;
    if (complete && !work.failed && !out->error && finish_file(&work))
        print_summary(&work);
    report_clear_status();
    video_encoder_free(work.encoder);
    siftcu_stabiliser_destroy(work.stabiliser);
    const int status = pipeline_close(work.pipe);
    return work.failed ? STATUS_FAILED : status;
}

/* Devices, such as /dev/stdout, have no ending. */
static bool check_usage(const options *opts)
{
    const char *name = opts->output, *encoder = opts->encoding.encoder;
    const bool is_stream = strcmp(name, "-") == 0 || (strncmp(name, "/dev/", strlen("/dev/")) == 0 && is_y4m(name));
    if (!is_stream && !option_has_extension(name, VIDEO_REMAKE_ENDINGS))
        return report_error("--output takes a name that ends in " VIDEO_REMAKE_ENDINGS ", or - for Y4M, not '%s'",
                            name);
    if (is_y4m(name) && (encoder || opts->encoding.quality != VIDEO_DEFAULT_QUALITY))
        return report_error("Y4M is not encoded, so it takes no --%s", encoder ? "encoder" : "quality");
    if (encoder && !video_encoder_exists(encoder))
        return report_error("FFmpeg has no video encoder named '%s'; ffmpeg -encoders lists them", encoder);
    if (strcmp(name, "-") == 0 && isatty(STDOUT_FILENO))
        return report_error("-o - writes Y4M, which is not for a terminal; send it to a pipe or a file");
    return true;
}

int command_stabilise(const options *opts)
{
    if (!check_usage(opts))
        return STATUS_USAGE;
    output_set outputs = {.opts = opts};
    output *out = output_set_open(&outputs, opts->output);
    return output_set_close(&outputs, out ? stabilise(out) : STATUS_FAILED);
}
