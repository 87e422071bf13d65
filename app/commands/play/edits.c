#include "app/commands/play/edits.h"

#include "app/commands/play/following.h"

#include <inttypes.h>
#include <math.h>

#define STEPS_IN_PIXEL 64 /* as fine as the deepest zoom, and short when written */

static editor *editor_of(const player *play)
{
    return &play->input->edit;
}

static float rounded(double coordinate)
{
    return (float)(round(coordinate * STEPS_IN_PIXEL) / STEPS_IN_PIXEL);
}

static vec2 within_picture(const player *play, vec2 position)
{
    return frame_store_clamp(renderer_pane(play->view.painter).store, position);
}

/* An input that cannot seek has only the frame that is held. */
static bool can_edit(player *play)
{
    if (pipeline_describe_input(play->input->pipe)->seekable || play->step_state == STEP_LOADED)
        return true;
    viewer_say(&play->view, "This frame has gone, and the input cannot seek");
    return false;
}

static bool conclude(player *play, subject_key key, bool accepted)
{
    if (accepted)
        play->awaited = (awaited_subject){true, key};
    else
        viewer_say(&play->view, "Cannot follow that: %s", editor_of(play)->work.err.message);
    following_show_edits(play);
    return accepted;
}

static bool put_point(player *play, int64_t id, vec2 position)
{
    const point_choice point = {play->loaded_index, id, rounded(position.x), rounded(position.y), 0};
    return conclude(play, (subject_key){SUBJECT_POINT, id}, editor_put_point(editor_of(play), point));
}

static void put_region(player *play, int64_t id, const float corners[8])
{
    surface_choice region = {.id = id, .frame = play->loaded_index};
    for (int i = 0; i < 8; i++)
        region.corners[i] = rounded(corners[i]);
    const frame_store *store = renderer_pane(play->view.painter).store;
    const siftcu_size size = {frame_store_width(store), frame_store_height(store)};
    conclude(play, (subject_key){SUBJECT_SURFACE, id}, editor_put_region(editor_of(play), region, size));
}

added_point edits_add_point(player *play, vec2 position)
{
    const editor *edit = editor_of(play);
    const vec2 inside = within_picture(play, position);
    added_point point = {false, choices_next_point_id(&edit->set), edit->edited, edit->unsaved, false};
    if (inside.x != position.x || inside.y != position.y || !can_edit(play))
        return point;
    viewer_say(&play->view, "Point %" PRId64 ": drag corrects it, x deletes it, w saves", point.id);
    point.exists = put_point(play, point.id, position);
    return point;
}

added_point edits_add_marker(player *play, vec2 position)
{
    world *space = renderer_world(play->view.painter);
    const vec2 inside = within_picture(play, position);
    if (!space || inside.x != position.x || inside.y != position.y)
        return (added_point){0};
    if (world_add_marker(space, position))
        return (added_point){.exists = true, .is_marker = true};
    viewer_say(&play->view, "Cannot stand a marker %s",
               space->is_posed ? "there: no point of the scene is near" : "without a pose");
    return (added_point){0};
}

void edits_take_back(player *play, added_point point)
{
    if (!point.exists)
        return;
    if (point.is_marker) {
        world *space = renderer_world(play->view.painter);
        if (space && space->pins.count > 0)
            markers_remove(&space->pins, &space->pins.items[space->pins.count - 1]);
        return;
    }
    editor *edit = editor_of(play);
    editor_remove(edit, (subject_key){SUBJECT_POINT, point.id});
    edit->edited = point.was_edited;
    edit->unsaved = point.was_unsaved;
    viewer_hush(&play->view);
    following_show_edits(play);
}

void edits_add_region(player *play, vec2 a, vec2 b)
{
    const box area = box_between(within_picture(play, a), within_picture(play, b));
    if (area.width == 0 || area.height == 0) {
        viewer_say(&play->view, "Drag a box over the current frame");
        return;
    }
    if (!can_edit(play))
        return;
    const int64_t id = choices_next_surface_id(&editor_of(play)->set);
    const float left = area.left, top = area.top, right = area.left + area.width, bottom = area.top + area.height;
    viewer_say(&play->view, "Surface %" PRId64 ": drag its corners, x deletes it, w saves", id);
    put_region(play, id, (float[8]){left, top, right, top, right, bottom, left, bottom});
}

void edits_move(player *play, const chosen_handle *handle)
{
    if (!can_edit(play))
        following_show_edits(play);
    else if (handle->kind == HANDLE_POINT)
        put_point(play, handle->id, within_picture(play, handle->position));
    else
        put_region(play, handle->id, chosen_layer_corners(renderer_chosen(play->view.painter), handle->id));
}

static void delete_subject(player *play, subject_key key)
{
    editor_remove(editor_of(play), key);
    viewer_say(&play->view, "Deleted %s %" PRId64, subject_noun(key.kind), key.id);
    following_show_edits(play);
}

/* Its chosen point goes too, or it would be stood there again. */
static void delete_marker(player *play, const marker *item)
{
    const marker deleted = *item;
    markers_remove(&renderer_world(play->view.painter)->pins, item);
    viewer_say(&play->view, "Deleted the marker");
    if (deleted.is_on_point && choices_find_id(&editor_of(play)->set, deleted.point) >= 0)
        delete_subject(play, (subject_key){SUBJECT_POINT, deleted.point});
}

void edits_delete_under_pointer(player *play)
{
    viewer *view = &play->view;
    const chosen_handle handle = view->has_pointer ? viewer_pick(view, view->pointer) : (chosen_handle){0};
    const marker *item = view->has_pointer ? renderer_pick_marker(view->painter, view->pointer) : NULL;
    if (item)
        delete_marker(play, item);
    else if (handle.kind == HANDLE_NONE)
        viewer_say(view, "Point at what you want to delete");
    else
        delete_subject(play, (subject_key){handle.kind == HANDLE_POINT ? SUBJECT_POINT : SUBJECT_SURFACE, handle.id});
}

void edits_delete_last_surface(player *play)
{
    const surface_choices *surfaces = &editor_of(play)->set.surfaces;
    if (surfaces->count == 0)
        viewer_say(&play->view, "There is no surface");
    else
        delete_subject(play, (subject_key){SUBJECT_SURFACE, surfaces->items[surfaces->count - 1].id});
}
