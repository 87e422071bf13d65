/* siftcu colmap: a video or photographs, as a database that COLMAP's mapper reconstructs. */
#include "app/cli/interrupt.h"
#include "app/cli/option_values.h"
#include "app/cli/report.h"
#include "app/commands/colmap/cameras.h"
#include "app/commands/colmap/pairs.h"
#include "app/commands/colmap/sources.h"
#include "app/commands/colmap/workspace.h"
#include "app/commands/commands.h"
#include "app/pipeline/camera_file.h"
#include "video/clock.h"
#include "video/readers/sequence.h"

#include <limits.h>

static bool write_database(const workspace *space, siftcu_context *context, view_list *list, bool from_video)
{
    const char *input = list->opts->inputs[0], *kind = from_video ? "keyframes" : "images";
    if (list->count < 2 && interrupt_signal())
        return false;
    if (list->count < 2)
        return report_error("%s: a reconstruction needs at least two %s", input,
                            from_video ? "views, from a camera that moves" : kind);
    const double start = clock_seconds();
    database *db = NULL;
    pair_counts pairs = {0};
    cameras_group(list);
    const bool filled = database_create(&db, space->database.text) &&
                        pairs_match(db, context, list, from_video, &pairs) && cameras_calibrate(list, from_video) &&
                        database_add_views(db, list);
    if (!sql_writer_close(db, filled))
        return false;
    if (pairs.verified == 0)
        return report_error("%s: no two of the %d %s show the same scene", input, list->count, kind);
    report_note("%d %s; %d of " COUNT("pair") " verified in %.1f s", list->count, kind, pairs.verified,
                COUNTED(pairs.tried), clock_seconds() - start);
    if (list->count < list->opts->images && list->opts->images < INT_MAX && !interrupt_signal())
        report_note("the input has only %d %s for the %d of --images", list->count,
                    from_video ? "different views" : kind, list->opts->images);
    if (list->lacks_parallax && !cameras_see_depth(list))
        report_note("the video has no parallax: the camera stays in one place, so there is no depth to reconstruct");
    if (pairs.largest_group < list->count)
        report_note("only %d of the %s are joined by matches, so no one model will hold them all", pairs.largest_group,
                    kind);
    return true;
}

static int export_photographs(const workspace *space, view_list *list)
{
    const options *opts = space->opts;
    if (opts->camera && !camera_file_read(&list->given, opts->camera))
        return STATUS_FAILED;
    job work;
    const video_source_params source = {
        .frames_held = 1, .max_frames = opts->frames, .converting = true, .host_only = true};
    const bool ok = job_open(&work, opts, source) && views_from_photographs(list, &work, space) &&
                    write_database(space, work.context, list, false);
    const int status = job_close(&work);
    return ok ? status : STATUS_FAILED;
}

static int export_video(const workspace *space, view_list *list)
{
    /* These tracks choose the keyframes and measure the lens. The keyframes' features are extracted afresh. */
    options tracking = *space->opts;
    tracking.extraction.max_features = SIFTCU_PATH_POINTS;
    tracking.extraction.upscale = SIFTCU_UPSCALE_AUTO;
    pipeline *pipe = pipeline_open(&tracking, &(pipeline_params){.display = true, .results = SIFTCU_MEMORY_HOST});
    const bool ok = pipe && views_from_video(list, pipe, space->staged.text) &&
                    write_database(space, pipeline_context(pipe), list, true);
    const int status = pipeline_close(pipe);
    return ok ? status : STATUS_FAILED;
}

int command_colmap(const options *opts)
{
    workspace space;
    if (!workspace_open(&space, opts))
        return STATUS_FAILED;
    const char *input = opts->inputs[0];
    const bool photographs = video_is_sequence(input, &opts->video) || option_has_extension(input, ".tif|.tiff");
    view_list list = {.opts = opts};
    int status = STATUS_FAILED;
    if (spill_file_open(&list.spill, space.spill.text)) {
        if (photographs)
            status = export_photographs(&space, &list);
        else
            status = export_video(&space, &list);
    }
    if (status != STATUS_FAILED && interrupt_signal())
        status = STATUS_SIGNAL + interrupt_signal();
    status = workspace_close(&space, &list, status);
    view_list_free(&list);
    return status;
}
