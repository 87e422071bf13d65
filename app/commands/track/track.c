/* siftcu track: a video's tracks, motion, features, surfaces and live poses, as files. */
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "app/commands/track/live_path.h"
#include "app/commands/track/recorder.h"
#include "app/commands/track/writer.h"
#include "app/pipeline/path_params.h"
#include "app/pipeline/poser.h"

#include <inttypes.h>
#include <unistd.h>

static track_record record_of(const pipeline_step *step, const track_files *files)
{
    track_record record = track_record_of(step->frame, step->tracked);
    if (!files->features)
        record.tracked.descriptors = NULL;
    if (!track_files_want_points(files)) {
        record.tracked.points = NULL;
        record.tracked.errors = NULL;
    }
    return record;
}

static void print_summary(const pipeline *pipe, const track_files *files, const live_path *path)
{
    if (!pipeline_print_summary(pipe))
        return;
    const length_filter *filter = &files->filter;
    if (filter->min_length > 1)
        report_note("tracks left out for having fewer than %d rows: %" PRId64, filter->min_length, filter->left_out);
    live_path_print_summary(path);
}

static int run(output_set *outputs, track_files *files, output *video, output *poses)
{
    const options *opts = outputs->opts;
    const bool writes_points = track_files_want_points(files);
    const bool needs_poses = poses || view_needs_poses(opts->view);
    const pipeline_params params = {
        .display = video != NULL,
        .results = writes_points || needs_poses ? SIFTCU_MEMORY_HOST : SIFTCU_MEMORY_DEVICE,
        .describe_points = files->features || needs_poses,
    };
    const options tracking = poses && !writes_points ? path_options(opts) : *opts;
    pipeline *pipe = pipeline_open(&tracking, &params);
    track_writer *writer = pipe ? track_writer_start(files) : NULL;
    if (!writer) {
        pipeline_close(pipe);
        return STATUS_FAILED;
    }

    const bool rows_fill_terminal = output_set_has_standard(outputs) && isatty(STDOUT_FILENO);
    progress bar = progress_start(opts, pipeline_describe_input(pipe)->frames);
    recorder rec = {.out = video, .pipe = pipe};
    live_path path = {.out = poses};
    poser finder = {0};
    bool writing = true, posed = true;
    for (pipeline_step step; writing && pipeline_next(pipe, &step);) {
        const track_record record = record_of(&step, files);
        render_pose pose = {0};
        posed = !needs_poses || poser_add(&finder, pipe, &step, &pose);
        writing = posed && track_writer_add(writer, &record) && live_path_add(&path, step.frame, pose.odometry) &&
                  recorder_add(&rec, &step, &pose);
        if (!rows_fill_terminal)
            progress_advance(&bar);
    }
    const bool recorded = recorder_close(&rec);
    const bool written = track_writer_stop(writer);
    report_clear_status();

    if (writing && written)
        print_summary(pipe, files, &path);
    poser_close(&finder);
    const int status = pipeline_close(pipe);
    return written && recorded && posed ? status : STATUS_FAILED;
}

int command_track(const options *opts)
{
    output_set outputs = {.opts = opts};
    track_files files;
    track_files_open(&files, &outputs);
    output *video = output_set_open(&outputs, opts->recording);
    output *poses = output_set_open(&outputs, opts->path);
    if (outputs.failed)
        return output_set_close(&outputs, STATUS_FAILED);
    return output_set_close(&outputs, run(&outputs, &files, video, poses));
}
