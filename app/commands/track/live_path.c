#include "app/commands/track/live_path.h"

#include "app/cli/report.h"
#include "app/commands/track/tum.h"

#include <inttypes.h>

static bool write_pose(live_path *path, const video_frame *frame, const siftcu_odometry *odometry)
{
    if (path->posed > 0 && odometry->shot != path->latest.shot) {
        output_print(path->out, "# shot %d from frame %" PRId64 "\n", odometry->shot, frame->index);
        path->shot_changes++;
    }
    path->latest = *odometry;
    path->posed++;
    path->with_depth += odometry->has_depth;
    return tum_write_pose(path->out, frame->time, &odometry->posed.pose) && output_deliver(path->out);
}

bool live_path_add(live_path *path, const video_frame *frame, const siftcu_odometry *odometry)
{
    if (!path->out)
        return true;
    path->frames++;
    return !odometry->is_posed || write_pose(path, frame, odometry);
}

void live_path_print_summary(const live_path *path)
{
    if (!path->out)
        return;
    report_note("%" PRId64 " of " COUNT("frame") " posed", path->posed, COUNTED(path->frames));
    if (path->posed == 0)
        return;
    if (path->with_depth == 0)
        report_note("there was no parallax, as from a tripod, so only the rotations can be trusted");
    if (path->latest.lens_source == SIFTCU_LENS_MEASURED)
        report_note("the focal length was measured as %.1f px; --camera gives better poses", path->latest.lens.fy);
    if (path->latest.lens_source == SIFTCU_LENS_ASSUMED)
        report_note("the focal length was assumed to be %.1f px; give --camera or --focal", path->latest.lens.fy);
    if (path->shot_changes > 0)
        report_note("the shot changes " COUNT("time") ", at a cut, a loss or a recovery, each marked by a # line; only "
                                                      "poses of one shot share a world",
                    COUNTED(path->shot_changes));
}
