/* siftcu solve: the camera's path, its lens and the scene, from a whole video. */
#include "app/cli/interrupt.h"
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/commands.h"
#include "app/commands/solve/images.h"
#include "app/commands/solve/summary.h"
#include "app/pipeline/path_params.h"
#include "video/clock.h"

typedef struct shot_file {
    const char *name;
    shot_writer *write;
} shot_file;

static const shot_file scene_files[] = {
    {PATH_FILE, write_path}, {CAMERA_FILE, write_camera},         {POINTS_FILE, write_points},
    {USD_FILE, write_usd},   {BLENDER_FILE, write_blender_scene}, {0},
};

static const shot_file data_set_files[] = {
    {TRANSFORMS_FILE, write_transforms},
    {MODEL_FOLDER "/cameras.bin", write_model_cameras},
    {MODEL_FOLDER "/images.bin", write_model_images},
    {MODEL_FOLDER "/points3D.bin", write_model_points},
    {0},
};

typedef struct solve_run {
    const options *opts;
    const solve_folder *folder;
    pipeline *pipe;
    siftcu_solver *solver;
    siftcu_error err;
    timeline line;
    track_colours colours;
    footage footage;
    int shots;
    int earlier_signal; /* that ended the input, and so asks for what there is */
    progress bar;
} solve_run;

static bool check(const solve_run *run, siftcu_status status)
{
    if (status != SIFTCU_OK)
        return report_error("%s: %s", run->opts->inputs[0], run->err.message);
    return true;
}

static bool check_repeatable(const solve_run *run)
{
    if (run->opts->images && !pipeline_describe_input(run->pipe)->seekable)
        return report_error("%s: --images reads the input twice, which only a file allows; save it first",
                            run->opts->inputs[0]);
    return true;
}

static bool create_solver(solve_run *run, const video_frame *first)
{
    siftcu_path_params params;
    siftcu_lens lens;
    return path_params_choose(&params, &lens, run->opts, first) &&
           check(run, siftcu_solver_create(&run->solver, pipeline_context(run->pipe), &params, &run->err));
}

static bool add_step(solve_run *run, const pipeline_step *step)
{
    if (!run->solver && !create_solver(run, step->frame))
        return false;
    const siftcu_size picture = {step->frame->width, step->frame->height};
    return check(run, siftcu_solver_add(run->solver, step->tracked, picture, &run->err)) &&
           timeline_add(&run->line, step->frame, step->tracked) && track_colours_add(&run->colours, step);
}

static bool track_input(solve_run *run)
{
    progress bar = progress_start(run->opts, pipeline_describe_input(run->pipe)->frames);
    for (pipeline_step step; pipeline_next(run->pipe, &step); progress_advance(&bar))
        if (!add_step(run, &step))
            return false;
    return run->solver && !pipeline_job(run->pipe)->failed;
}

static bool show_progress(void *user, double done)
{
    solve_run *run = user;
    progress_show_share(&run->bar, done);
    return interrupt_signal() == run->earlier_signal;
}

static bool find_shots(solve_run *run)
{
    run->earlier_signal = interrupt_signal();
    run->bar = progress_start_pass("solving ", 0);
    const siftcu_status status = siftcu_solver_solve(run->solver, show_progress, run, &run->shots, &run->err);
    if (interrupt_signal() != run->earlier_signal || !check(run, status))
        return false;
    if (run->shots == 0 && !run->earlier_signal)
        return report_error("%s: no two frames share enough points for a pose", run->opts->inputs[0]);
    for (int i = 0; i < run->shots; i++)
        timeline_assign_shot(&run->line, siftcu_solver_shot(run->solver, i), i);
    return run->shots > 0;
}

static shot_content content_of(const solve_run *run, int shot)
{
    return (shot_content){
        .shot = siftcu_solver_shot(run->solver, shot),
        .line = &run->line,
        .colours = &run->colours,
        .footage = &run->footage,
    };
}

static bool write_files(const solve_run *run, const shot_file *files, const shot_content *content)
{
    const timeline_frame *first = shot_frame(content, &content->shot->frames[0]);
    for (const shot_file *file = files; file->name; file++) {
        output out = solve_folder_begin_file(run->folder, timeline_shot_path(first, file->name).text);
        file->write(&out, content);
        if (output_finish(&out, STATUS_DONE) != STATUS_DONE)
            return false;
    }
    return true;
}

static bool write_shot(solve_run *run, int shot)
{
    shot_content content = content_of(run, shot);
    if (!write_files(run, scene_files, &content))
        return false;
    if (!run->opts->images)
        return true;
    if (!check(run, siftcu_solver_choose_views(run->solver, shot, run->opts->images, &content.model, &run->err)))
        return false;
    for (int i = 0; i < content.model->view_count; i++)
        run->line.frames[content.model->views[i].frame].is_view = true;
    return write_files(run, data_set_files, &content);
}

static bool write_results(solve_run *run)
{
    if (!footage_find(&run->footage, run->opts))
        return false;
    for (int i = 0; i < run->shots; i++)
        if (!write_shot(run, i))
            return false;
    return !run->opts->images || images_save(run->folder, &run->line, pipeline_job(run->pipe));
}

static void print_summary(const solve_run *run, double seconds)
{
    for (int i = 0; i < run->shots; i++) {
        const shot_content content = content_of(run, i);
        summary_print_shot(run->opts, &content);
    }
    summary_print_totals(&run->line, &run->footage, run->shots, seconds);
}

static int solve(const options *opts, const solve_folder *folder)
{
    const pipeline_params params = {.display = true, .results = SIFTCU_MEMORY_HOST, .describe_points = true};
    solve_run run = {.opts = opts, .folder = folder, .pipe = pipeline_open(opts, &params)};
    if (!run.pipe)
        return STATUS_FAILED;
    run.colours.copy.context = pipeline_context(run.pipe);
    const double start = clock_seconds();
    const bool solved = check_repeatable(&run) && track_input(&run) && find_shots(&run) && write_results(&run);
    report_clear_status();
    if (solved)
        print_summary(&run, clock_seconds() - start);
    siftcu_solver_destroy(run.solver);
    track_colours_free(&run.colours);
    timeline_free(&run.line);
    const int status = pipeline_close(run.pipe);
    return solved ? status : STATUS_FAILED;
}

int command_solve(const options *opts)
{
    const options suited = path_options(opts);
    solve_folder folder;
    if (!solve_folder_open(&folder, &suited))
        return STATUS_FAILED;
    return solve_folder_close(&folder, solve(&suited, &folder));
}
