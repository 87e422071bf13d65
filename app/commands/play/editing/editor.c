#include "app/commands/play/editing/editor.h"

#include "app/cli/interrupt.h"
#include "app/pipeline/choice_checks.h"
#include "video/clock.h"

#include <sys/param.h>

static const video_info *describe_input(const editor *edit)
{
    return video_source_describe(edit->work.sources[0]);
}

static bool check_choices(editor *edit, const video_frame *first)
{
    const video_info *input = describe_input(edit);
    if (input->live)
        return true;
    return choices_require_none_before(&edit->set, &edit->work, first->index) &&
           choices_require_inside(&edit->set, &edit->work, first->index, first->index, &first->image) &&
           (!input->seekable || choices_last_frame(&edit->set) <= first->index ||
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

bool editor_put_region(editor *edit, surface_choice region)
{
    const subject_key key = {SUBJECT_REGION, region.id};
    pass *forwards = &edit->passes[FORWARDS];
    if (!pass_accepts(forwards, &region) || !pass_forget(forwards, key) ||
        !choices_add_surface(&edit->set, region, &edit->work.err))
        return false;
    subjects_remove(&edit->list, key);
    choose(edit, key, region.frame, region.corners);
    return true;
}

void editor_remove(editor *edit, subject_key key)
{
    const surface_choice *surface = key.kind == SUBJECT_REGION ? choices_find_surface(&edit->set, key.id) : NULL;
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
    if (describe_input(edit)->seekable || edit->work.failed)
        return;
    reverse_frame masked = {frame->index, frame->time, frame->image};
    masked.image.mask = step->mask;
    pass_take(&edit->passes[FORWARDS], &masked);
}

/* The direction in which there is work, or DIRECTIONS. */
static direction find_work(const editor *edit, frame_range frames)
{
    if (edit->work.failed || !describe_input(edit)->seekable)
        return DIRECTIONS;
    if (subjects_behind(&edit->list, FORWARDS, frames.last).any)
        return FORWARDS;
    return subjects_behind(&edit->list, BACKWARDS, position_of(BACKWARDS, frames.first)).any ? BACKWARDS : DIRECTIONS;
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
        edit->following = position_of(way, edit->passes[way].due);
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
    edit->work.failed = edit->work.failed || !frame_log_holds(&edit->list.log, frame, &held);
    return held;
}

const siftcu_tracked_frame *editor_list(editor *edit, int64_t frame, const siftcu_tracked_frame *targets)
{
    const logged_frame *known = edit->work.failed ? NULL : subjects_list(&edit->list, frame);
    edit->work.failed = !known;
    edit->listed = known ? known->tracked : (siftcu_tracked_frame){0};
    if (!known)
        return &edit->listed;
    edit->listed.surfaces = edit->surfaces;
    edit->listed.surface_count = 0;
    for (int i = 0; i < edit->set.surfaces.count; i++) {
        const surface_choice *wanted = &edit->set.surfaces.items[i];
        const siftcu_surface *surface = frame_find_surface(wanted->target ? targets : &known->tracked, wanted->id);
        siftcu_surface *listed = &edit->surfaces[edit->listed.surface_count++];
        const bool has_place = surface && (!wanted->target || surface->sighting == SIFTCU_SIGHTING_SEEN);
        *listed = has_place ? *surface : (siftcu_surface){.id = wanted->id, .sighting = SIFTCU_SIGHTING_ENDED};
    }
    return &edit->listed;
}
