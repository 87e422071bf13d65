#include "app/cli/interrupt.h"
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/colmap/exif.h"
#include "app/commands/colmap/sources.h"
#include "app/pipeline/path_params.h"
#include "app/pipeline/pictures.h"
#include "video/encode/jpeg_writer.h"

#include <string.h>

typedef struct exporter {
    view_list *list;
    const workspace *space;
    masks mask_set;
    video_jpeg_writer writer;
} exporter;

/* COLMAP takes a copy as it is stored, whatever its tags say. A converted photograph is written upright. */
static bool add_photograph(exporter *run, const video_frame *frame)
{
    job *work = run->mask_set.work;
    if (!path_check_focal(work->opts, frame))
        return false;
    pathname name;
    view_source source = {
        .name = name.text,
        .along = (double)frame->index,
        .camera.pixel_aspect = 1,
        .image = frame->image,
        .orientation = frame->portable ? frame->orientation : (video_orientation){0},
        .upscale = pictures_choose_upscale(work->opts->extraction.upscale),
    };
    exif_describe(&source, frame->file);
    if (!masks_attach(&run->mask_set, frame->index, &source.image))
        return !work->failed;
    if (!workspace_add_photograph(run->space, frame, &name))
        return false;
    if (!frame->portable && !video_jpeg_writer_add(&run->writer, frame, run->space->staged.text, basename(name.text)))
        return false;
    return view_list_add(run->list, work->context, &source);
}

bool views_from_photographs(view_list *list, job *work, const workspace *space)
{
    exporter run = {.list = list, .space = space};
    bool sound = masks_open(&run.mask_set, work, 1);
    progress bar = progress_start(list->opts, job_describe_input(work)->frames);
    for (const video_frame *frame; sound && !interrupt_signal() && (frame = job_read(work, 0));) {
        sound = !view_list_wants_next(list, (double)frame->index) || add_photograph(&run, frame);
        video_source_release(work->sources[0]);
        progress_advance(&bar);
    }
    view_list_finish(list);
    masks_close(&run.mask_set);
    const bool written = video_jpeg_writer_finish(&run.writer);
    if (!written && !report_has_errors())
        report_error("cannot convert a photograph: %s", run.writer.err.message);
    return sound && written && !work->failed;
}
