#include "app/commands/play/editing/editor.h"

#include "app/cli/interrupt.h"
#include "app/pipeline/choice_checks.h"
#include "video/clock.h"

#include <sys/param.h>

static bool can_seek(const editor *edit)
{
    return job_describe_input(&edit->work)->seekable;
}

static bool check_choices(editor *edit, const video_frame *first)
{
    return choices_check_first_frame(&edit->set, &edit->work, first) &&
           (!can_seek(edit) || choices_last_frame(&edit->set, INT64_MAX) <= first->index ||
            pass_check_choices(&edit->passes[BACKWARDS]));
}

bool editor_open(editor *edit, const pipeline *pipe, const video_frame *first)
{
    edit->work = *pipeline_job(pipe);
    edit->shown = only_frame(first->index);
    for (direction way = FORWARDS; way < DIRECTIONS; way++)
        edit->passes[way] = (pass){.way = way,
                                   .work = &edit->work,
                                   .set = &edit->set,
                                   .list = &edit->list,
                                   .extraction = *pipeline_extraction(pipe)};
    edit->work.failed = !subjects_init(&edit->list, &edit->set);
    return !edit->work.failed && check_choices(edit, first);
}

void editor_close(editor *edit)
{
    for (direction way = FORWARDS; way < DIRECTIONS; way++)
        pass_close(&edit->passes[way]);
    subjects_free(&edit->list);
    sightings_free(&edit->lists);
    choices_free(&edit->set);
}

static void choose(editor *edit, subject_key key, int64_t frame, const float place[8])
{
    edit->edited = edit->unsaved = true;
    edit->work.failed |= !subjects_choose(&edit->list, key, frame, place);
}

bool editor_put_point(editor *edit, point_choice point)
{
    if (!choices_add_point(&edit->set, point, &edit->work.err))
        return false;
    choose(edit, (subject_key){SUBJECT_POINT, point.id}, point.frame, (float[8]){point.x, point.y});
    return true;
}

bool editor_put_region(editor *edit, surface_choice region, siftcu_size picture)
{
    if (choices_are_outside(region.corners, 4, picture.width, picture.height)) {
        edit->work.err = (siftcu_error){"it is wholly outside the picture"};
        return false;
    }
    const subject_key key = {SUBJECT_SURFACE, region.id};
    pass *forwards = &edit->passes[FORWARDS];
    /* Only a tracker can judge its shape. It starts in earnest when the pass comes to its frame. */
    if (!pass_add_region(forwards, &region) || !pass_forget(forwards, key) ||
        !choices_add_surface(&edit->set, region, &edit->work.err))
        return false;
    subjects_remove(&edit->list, key);
    choose(edit, key, region.frame, region.corners);
    return true;
}

void editor_remove(editor *edit, subject_key key)
{
    const surface_choice *surface = key.kind == SUBJECT_SURFACE ? choices_find_surface(&edit->set, key.id) : NULL;
    if (!surface || !surface->target) /* targets are not saved */
        edit->edited = edit->unsaved = true;
    if (key.kind == SUBJECT_POINT)
        choices_remove_point(&edit->set, key.id);
    else
        choices_remove_surface(&edit->set, key.id);
    subjects_remove(&edit->list, key);
    for (direction way = FORWARDS; way < DIRECTIONS && !edit->work.failed; way++)
        pass_forget(&edit->passes[way], key);
}

void editor_show(editor *edit, const pipeline_step *step)
{
    const video_frame *frame = step->frame;
    edit->shown = (frame_range){MIN(edit->shown.first, frame->index), MAX(edit->shown.last, frame->index)};
    if (can_seek(edit) || edit->work.failed)
        return;
    masked_frame masked = {frame->index, frame->time, frame->image};
    masked.image.mask = step->mask;
    pass_take(&edit->passes[FORWARDS], &masked);
}

/* The direction in which there is work, or DIRECTIONS. */
static direction find_work(const editor *edit, frame_range frames)
{
    if (edit->work.failed || !can_seek(edit))
        return DIRECTIONS;
    if (subjects_behind(&edit->list, FORWARDS, frames.last).any)
        return FORWARDS;
    return subjects_behind(&edit->list, BACKWARDS, ordinal_of(BACKWARDS, frames.first)).any ? BACKWARDS : DIRECTIONS;
}

bool editor_has_followed(const editor *edit, frame_range frames)
{
    return find_work(edit, frames) == DIRECTIONS;
}

bool editor_follow(editor *edit, frame_range frames, double seconds)
{
    const double deadline = clock_seconds() + seconds;
    for (direction way; (way = find_work(edit, frames)) != DIRECTIONS;) {
        if (clock_seconds() >= deadline || interrupt_signal())
            return false;
        pass_advance(&edit->passes[way], way == FORWARDS ? frames.last : frames.first, deadline - clock_seconds());
        edit->following = ordinal_of(way, edit->passes[way].due);
    }
    return true;
}

bool editor_is_unsaved(const editor *edit)
{
    return edit->unsaved && edit->list.count > 0;
}

bool editor_knows(editor *edit, int64_t frame)
{
    bool held = false;
    for (direction way = FORWARDS; way < DIRECTIONS && !held && !edit->work.failed; way++)
        edit->work.failed = !frame_log_holds(&edit->list.logs[way].frames, frame, &held);
    return held;
}

const logged_frame *editor_read(editor *edit, int64_t frame)
{
    logged_frame *merged = &edit->merged, backward;
    if (!subjects_read(&edit->list, FORWARDS, frame, merged) ||
        !subjects_read(&edit->list, BACKWARDS, frame, &backward) ||
        !sightings_merge(&edit->lists, &edit->set, frame, &backward.tracked, &merged->tracked))
        return NULL;
    if (merged->index < 0) {
        merged->index = backward.index;
        merged->time = backward.time;
    }
    return merged;
}

const siftcu_tracked_frame *editor_list(editor *edit, int64_t frame, const siftcu_tracked_frame *targets)
{
    static const siftcu_tracked_frame NOTHING;
    edit->work.failed = edit->work.failed || !editor_read(edit, frame);
    if (edit->work.failed)
        return &NOTHING;
    for (int i = 0; i < edit->set.surfaces.count; i++) {
        const surface_choice *wanted = &edit->set.surfaces.items[i];
        if (!wanted->target)
            continue;
        const siftcu_surface *target = frame_find_surface(targets, wanted->id);
        const bool is_seen = target && target->sighting == SIFTCU_SIGHTING_SEEN;
        edit->lists.surfaces[i] = is_seen ? *target : (siftcu_surface){.id = wanted->id, .sighting = SIGHTING_NO_PLACE};
    }
    return &edit->merged.tracked;
}
