#include "app/cli/interrupt.h"
#include "app/cli/progress.h"
#include "app/cli/report.h"
#include "app/commands/colmap/exif.h"
#include "app/commands/colmap/sources.h"
#include "app/pipeline/pictures.h"
#include "video/readers/folder.h"

#include <string.h>

static bool add_photograph(view_list *list, masks *mask_set, const video_frame *frame, const video_folder *folder)
{
    if (frame->index >= folder->count)
        return report_error("%s: the folder changed while it was read", list->opts->inputs[0]);
    const char *path = folder->paths[frame->index];
    view_source source = {
        .name = strrchr(path, '/') + 1,
        .camera.pixel_aspect = 1,
        .image = frame->image,
        .orientation = frame->orientation,
        .upscale = pictures_choose_upscale(list->opts->extraction.upscale, frame),
    };
    exif_describe(&source, path);
    if (!masks_attach(mask_set, frame->index, &source.image))
        return !mask_set->work->failed;
    return view_list_add(list, mask_set->work->context, &source);
}

bool views_from_photographs(view_list *list, job *work)
{
    masks mask_set = {0};
    video_folder folder;
    bool sound = (video_folder_list(&folder, list->opts->inputs[0], &work->err) ||
                  report_error("%s: %s", list->opts->inputs[0], work->err.message)) &&
                 masks_open(&mask_set, work, 1);
    progress bar = progress_start(list->opts, folder.count);
    for (const video_frame *frame; sound && !interrupt_signal() && (frame = job_read(work, 0));) {
        sound = !view_list_wants_next(list) || add_photograph(list, &mask_set, frame, &folder);
        video_source_release(work->sources[0]);
        progress_advance(&bar);
    }
    view_list_finish(list);
    masks_close(&mask_set);
    video_folder_free(&folder);
    return sound && !work->failed;
}
