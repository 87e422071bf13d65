#include "app/commands/solve/images.h"

#include "app/cli/interrupt.h"
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/solve/formats.h"
#include "app/output/results_folder.h"
#include "app/pipeline/frame_copy.h"
#include "video/encode/jpeg_writer.h"

typedef struct image_pass {
    const solve_folder *folder;
    const timeline *line;
    job work;
    frame_copy copy;
    video_jpeg_writer writer;
} image_pass;

static bool save_frame(image_pass *pass, const timeline_frame *wanted, const video_frame *frame)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, IMAGES_FOLDER "/" RESULTS_FRAME_NAME, frame->index);
    const pathname path = timeline_shot_path(wanted, name);
    return frame_copy_take(&pass->copy, &(pipeline_step){.frame = frame}) &&
           video_jpeg_writer_add(&pass->writer, &pass->copy.frame, pass->folder->staged.text,
                                 solve_folder_staged_name(path.text).text);
}

static bool take_frame(image_pass *pass, const timeline_frame *wanted)
{
    const video_frame *frame = job_read(&pass->work, 0);
    if (pass->work.failed)
        return false;
    if (!frame || frame->index != wanted->index)
        return report_error("%s: it gave other frames when it was read again for --images", pass->work.opts->inputs[0]);
    if (wanted->is_view && !save_frame(pass, wanted, frame))
        return false;
    video_source_release(pass->work.sources[0]);
    return true;
}

static bool take_frames(image_pass *pass)
{
    const int earlier_signal = interrupt_signal();
    progress bar = progress_start_pass("images ", pass->line->count);
    for (int64_t i = 0; i < pass->line->count; i++, progress_advance(&bar))
        if (interrupt_signal() != earlier_signal || !take_frame(pass, &pass->line->frames[i]))
            return false;
    return true;
}

bool images_save(const solve_folder *folder, const timeline *line, const job *first_pass)
{
    image_pass pass = {
        .folder = folder,
        .line = line,
        .work = {.opts = first_pass->opts, .context = first_pass->context},
        .copy = {.context = first_pass->context},
    };
    const video_source_params params = {.frames_held = 1, .max_frames = line->count, .display = true};
    const bool taken = job_open_source(&pass.work, &pass.work.sources[0], params) && take_frames(&pass);
    video_source_close(pass.work.sources[0]);
    frame_copy_free(&pass.copy);
    if (video_jpeg_writer_finish(&pass.writer))
        return taken;
    if (!report_has_errors())
        report_error("cannot write an image in %s: %s", folder->opts->output, pass.writer.err.message);
    return false;
}
