#include "app/target.h"

#include "app/report.h"

bool target_load(job *work, siftcu_tracker *tracker)
{
    const char *name = work->opts->target;
    if (!name)
        return true;
    const video_source_params params = {.input = name, .frames_held = 1, .max_frames = 1, .host_only = true};
    video_source *source = NULL;
    const video_frame *frame = NULL;
    const bool read = video_source_open(&source, &params, &work->err) &&
                      video_source_attach(source, work->context, &work->err) &&
                      video_source_read(source, &frame, &work->err) == VIDEO_FRAME;
    const bool damaged = read && video_source_is_damaged(source);
    const bool loaded = read && !damaged && siftcu_tracker_set_target(tracker, &frame->image, &work->err) == SIFTCU_OK;
    video_source_close(source);
    work->failed |= !loaded;
    return loaded || report_error("%s: %s", name, damaged ? "the file is damaged" : work->err.message);
}
