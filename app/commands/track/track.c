/* siftcu track: a video's tracks, motion, features and target, as files. */
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "app/commands/track/recorder.h"
#include "app/commands/track/writer.h"
#include "app/pipeline/pipeline.h"

#include <inttypes.h>
#include <unistd.h>

static track_record record_of(const pipeline_step *step, bool with_points)
{
    track_record record = track_record_of(step->frame, step->tracked);
    if (!with_points) {
        record.tracked.points = NULL;
        record.tracked.errors = NULL;
    }
    return record;
}

static int run(output_set *outputs, track_files *files, output *video)
{
    const options *opts = outputs->opts;
    const bool writes_points = track_files_want_points(files);
    const pipeline_params params = {
        .display = video != NULL,
        .results = writes_points ? SIFTCU_MEMORY_HOST : SIFTCU_MEMORY_DEVICE,
        .describe_points = files->features != NULL,
    };
    pipeline *pipe = pipeline_open(opts, &params);
    track_writer *writer = pipe ? track_writer_start(files) : NULL;
    if (!writer) {
        pipeline_close(pipe);
        return STATUS_FAILED;
    }

    const bool rows_fill_terminal = output_set_has_standard(outputs) && isatty(STDOUT_FILENO);
    progress bar = progress_start(opts, pipeline_describe_input(pipe)->frames);
    recorder rec = {.out = video, .context = pipeline_context(pipe)};
    bool writing = true;
    for (pipeline_step step; writing && pipeline_next(pipe, &step);) {
        const track_record record = record_of(&step, writes_points);
        writing = track_writer_add(writer, &record) && recorder_add(&rec, &step);
        if (!rows_fill_terminal)
            progress_advance(&bar);
    }
    const bool recorded = recorder_close(&rec);
    const bool written = track_writer_stop(writer);
    report_clear_status();

    if (writing && written && pipeline_print_summary(pipe) && opts->min_length > 1)
        report_note("tracks left out for having fewer than %d rows: %" PRId64, opts->min_length,
                    files->filter.left_out);
    const int status = pipeline_close(pipe);
    return written && recorded ? status : STATUS_FAILED;
}

int command_track(const options *opts)
{
    output_set outputs = {.opts = opts};
    track_files files;
    track_files_open(&files, &outputs);
    output *video = output_set_open(&outputs, opts->recording);
    if (outputs.failed)
        return output_set_close(&outputs, STATUS_FAILED);
    return output_set_close(&outputs, run(&outputs, &files, video));
}
