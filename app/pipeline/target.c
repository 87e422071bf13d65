#include "app/pipeline/target.h"

#include "app/cli/interrupt.h"

static bool load(job *work, siftcu_tracker *tracker, int64_t id, const char *name)
{
    const video_source_params params = {
        .input = name, .frames_held = 1, .max_frames = 1, .host_only = true, .interrupted = interrupt_signal};
    video_source *source = NULL;
    const video_frame *frame = NULL;
    const bool read = video_source_open(&source, &params, &work->err) &&
                      video_source_attach(source, work->context, &work->err) &&
                      video_source_read(source, &frame, &work->err) == VIDEO_FRAME;
    const bool damaged = read && video_source_is_damaged(source);
    const bool loaded =
        read && !damaged && siftcu_tracker_add_target(tracker, id, &frame->image, &work->err) == SIFTCU_OK;
    video_source_close(source);
    if (damaged)
        work->err = (siftcu_error){"the file is damaged"};
    if (!loaded)
        return job_fail_to_open(work, name);
    return true;
}

bool target_load(job *work, siftcu_tracker *tracker, const surface_choices *surfaces)
{
    for (int i = 0; i < surfaces->count; i++) {
        const surface_choice *surface = &surfaces->items[i];
        if (surface->target && !load(work, tracker, surface->id, surface->target))
            return false;
    }
    return true;
}
