#include "app/commands/play/editing/pass.h"

#include "app/pipeline/backward.h"
#include "app/pipeline/choice_checks.h"
#include "app/pipeline/starts.h"

#include <stdlib.h>
#include <sys/param.h>

#define CHUNK_FRAMES 24 /* that are read backwards at once, for which the window waits */

static void close_reader(reverse_reader *reader)
{
    if (reader)
        reverse_reader_close(reader);
    free(reader);
}

void pass_close(pass *run)
{
    siftcu_tracker_destroy(run->tracker);
    close_reader(run->reader);
    masks_close(&run->masks);
    video_source_close(run->source);
}

static bool have_tracker(pass *run)
{
    return run->tracker || job_create_choice_tracker(run->work, &run->tracker, &run->extraction);
}

static bool seek_forwards(pass *run, int64_t frame)
{
    job *work = run->work;
    if (!run->source && !(job_open_again(work, &run->source) && masks_open(&run->masks, work, 1)))
        return false;
    return video_source_seek(run->source, (video_position){.index = frame}, &work->err) ||
           job_fail_to_open(work, work->opts->inputs[0]);
}

static bool open_reader(pass *run)
{
    close_reader(run->reader);
    run->reader = malloc(sizeof *run->reader);
    if (!run->reader)
        return job_fail_for_memory(run->work);
    return reverse_reader_open(run->reader, run->work, CHUNK_FRAMES);
}

bool pass_check_choices(pass *run)
{
    return open_reader(run) && backward_check_choices(run->reader, run->set);
}

static bool restart(pass *run, int64_t ordinal)
{
    siftcu_tracker_destroy(run->tracker);
    run->tracker = NULL;
    run->due = ordinal;
    run->has_frame = false;
    subjects_release(run->list, run->way);
    return run->way == FORWARDS ? seek_forwards(run, ordinal) : open_reader(run);
}

/* Those of the frames from `first` to `last`. */
static void hold_choices(pass *run, int64_t first, int64_t last)
{
    const choices *set = run->set;
    const point_choice *points = NULL;
    const int count = choices_find_points(set, first, last, &points);
    for (int i = 0; i < count; i++)
        subjects_hold(run->list, run->way, (subject_key){SUBJECT_POINT, points[i].id}, points[i].frame,
                      (float[8]){points[i].x, points[i].y});
    for (const surface_choice *region = set->surfaces.items; region < set->surfaces.items + set->surfaces.count;
         region++)
        if (choices_is_region_in(region, first, last))
            subjects_hold(run->list, run->way, (subject_key){SUBJECT_SURFACE, region->id}, region->frame,
                          region->corners);
}

/* The frame stands in for any that were left out before it. */
static bool track(pass *run, const masked_frame *frame)
{
    job *work = run->work;
    const int64_t ordinal = ordinal_of(run->way, frame->index);
    const int64_t since = ordinal_of(run->way, MIN(run->due, ordinal));
    const int64_t first = MIN(since, frame->index), last = MAX(since, frame->index);
    run->due = ordinal + 1;
    const siftcu_tracked_frame *tracked = NULL;
    hold_choices(run, first, last);
    if (!have_tracker(run) || !start_choices(work, run->tracker, run->set, first, last, &frame->image) ||
        !job_check(work, 0, siftcu_tracker_submit(run->tracker, &frame->image, &work->err)) ||
        !job_check(work, 0, siftcu_tracker_receive(run->tracker, &tracked, &work->err)))
        return false;
    work->failed |= !subjects_record(run->list, run->way, &(logged_frame){frame->index, frame->time, 0, *tracked});
    return !work->failed;
}

/* The goal was shown, so the input can end short of it only if it has changed since. */
static bool step_forwards(pass *run, int64_t goal, double seconds)
{
    job *work = run->work;
    if (!video_source_poll(run->source, seconds))
        return true;
    if (run->has_frame)
        video_source_release(run->source);
    const video_frame *frame = NULL;
    const video_status status = video_source_read(run->source, &frame, &work->err);
    run->has_frame = status == VIDEO_FRAME;
    if (status == VIDEO_FAILED)
        return job_fail_to_open(work, work->opts->inputs[0]);
    if (status == VIDEO_END) {
        subjects_end(run->list, FORWARDS, goal);
        return true;
    }
    run->frame = (masked_frame){frame->index, frame->time, frame->image};
    return choices_require_none_in_gap(run->set, work, run->due, frame->index - 1) &&
           masks_attach(&run->masks, frame->index, &run->frame.image) && track(run, &run->frame);
}

static bool step_backwards(pass *run, double seconds)
{
    const int64_t wanted = ordinal_of(BACKWARDS, run->due);
    if (!reverse_reader_poll(run->reader, wanted, seconds))
        return !run->work->failed;
    const masked_frame *frame = reverse_reader_read(run->reader, wanted);
    if (!frame)
        return false;
    run->frame = *frame;
    run->has_frame = true;
    return choices_require_none_in_gap(run->set, run->work, frame->index + 1, wanted) && track(run, &run->frame);
}

bool pass_advance(pass *run, int64_t goal, double seconds)
{
    const backlog todo = subjects_behind(run->list, run->way, ordinal_of(run->way, goal));
    if (run->has_frame && todo.unheld_origin == run->due - 1)
        return track(run, &run->frame); /* which the subjects that it holds take for a pause */
    const bool is_open = run->source || run->reader;
    const bool is_on_course = todo.any_held ? todo.unheld_origin >= run->due : todo.unheld_origin == run->due;
    if (!(is_open && is_on_course) && !restart(run, todo.origin))
        return false;
    return run->way == FORWARDS ? step_forwards(run, goal, seconds) : step_backwards(run, seconds);
}

bool pass_take(pass *run, const masked_frame *frame)
{
    return !subjects_behind(run->list, FORWARDS, frame->index).any || track(run, frame);
}

bool pass_add_region(pass *run, const surface_choice *region)
{
    return have_tracker(run) &&
           siftcu_tracker_add_region(run->tracker, region->id, region->corners, &run->work->err) == SIFTCU_OK;
}

bool pass_forget(pass *run, subject_key key)
{
    job *work = run->work;
    if (!run->tracker)
        return true;
    if (key.kind == SUBJECT_POINT)
        return job_check(work, 0, siftcu_tracker_remove_points(run->tracker, &key.id, 1, &work->err));
    return job_check(work, 0, siftcu_tracker_remove_surface(run->tracker, key.id, &work->err));
}
