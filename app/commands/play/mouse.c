#include "app/commands/play/mouse.h"

#include <math.h>

#define ZOOM_PER_TURN 1.25  /* three notches of the wheel about double the picture */
#define LEAST_DRAG_POINTS 4 /* a click may move this far */

static layout *layout_of(const player *play)
{
    return renderer_layout(play->view.painter);
}

static vec2 in_frame(const player *play, vec2 place)
{
    const pane frame = renderer_pane(play->view.painter);
    return pane_to_frame(&frame, place);
}

static bool has_left_press(const mouse *state, const player *play, vec2 place)
{
    const double moved = hypot(place.x - state->pressed_at.x, place.y - state->pressed_at.y);
    return moved > LEAST_DRAG_POINTS * layout_of(play)->screen.unit;
}

static void press(mouse *state, player *play, const event *click)
{
    viewer *view = &play->view;
    /* The desktop also counts two clicks that are well apart, as on two neighbouring spots. */
    state->is_second_click = click->repeated && !has_left_press(state, play, click->place);
    state->pressed_at = view->pointer = click->place;
    if (!click->main_button) {
        state->drag = DRAG_PAN;
        return;
    }
    player_set_held(play, true);
    if (view->progress.duration > 0 && hud_is_on_seek_bar(&layout_of(play)->screen, click->place)) {
        state->drag = DRAG_SEEK;
        state->seek_wanted = true;
    } else {
        state->drag = DRAG_UNDECIDED;
        state->grabbed = viewer_pick(view, click->place);
    }
}

static bool holds_handle(const mouse *state)
{
    return state->grabbed.kind == HANDLE_POINT || state->grabbed.kind == HANDLE_CORNER;
}

static bool shows_marks(const player *play)
{
    return view_shows_marks(renderer_view(play->view.painter)) && !play->view.help;
}

static bool shows(const player *play, render_view view)
{
    return renderer_view(play->view.painter) == view && !play->view.help;
}

/* The video plays on while the scene is turned. */
static void start_drag(mouse *state, player *play)
{
    if (shows_marks(play)) {
        state->drag = holds_handle(state) ? DRAG_HANDLE : DRAG_SELECT;
    } else if (shows(play, VIEW_SCENE)) {
        state->drag = DRAG_TURN;
        player_set_held(play, false);
    }
}

static void pan(const player *play, vec2 shift)
{
    layout *plan = layout_of(play);
    if (shows(play, VIEW_SCENE))
        orbit_pan(&plan->turntable, shift, &plan->screen);
    else
        layout_pan(plan, shift);
}

static void zoom(const player *play, double factor)
{
    if (shows(play, VIEW_SCENE))
        orbit_zoom(&layout_of(play)->turntable, factor);
    else
        layout_zoom(layout_of(play), factor, play->view.pointer);
}

/* It keeps its distance from the pointer, so that it does not jump when it is picked up. */
static chosen_handle dragged_handle(const mouse *state, const player *play)
{
    const pane frame = renderer_pane(play->view.painter);
    chosen_handle handle = state->grabbed;
    const vec2 from = pane_to_screen(&frame, handle.position.x, handle.position.y), to = play->view.pointer;
    handle.position =
        pane_to_frame(&frame, (vec2){from.x + to.x - state->pressed_at.x, from.y + to.y - state->pressed_at.y});
    return handle;
}

static void move(mouse *state, player *play, vec2 place)
{
    viewer *view = &play->view;
    const vec2 shift = {place.x - view->pointer.x, place.y - view->pointer.y};
    if (state->drag == DRAG_UNDECIDED && has_left_press(state, play, place))
        start_drag(state, play);
    if (state->drag == DRAG_TURN)
        orbit_turn(&layout_of(play)->turntable, shift, &layout_of(play)->screen);
    if (state->drag == DRAG_PAN)
        pan(play, shift);
    state->seek_wanted |= state->drag == DRAG_SEEK;
    view->selecting = state->drag == DRAG_SELECT;
    view->selection = box_between(state->pressed_at, place);
    view->pointer = place;
    view->has_pointer = true;
    if (state->drag == DRAG_HANDLE) {
        const chosen_handle handle = dragged_handle(state, play);
        chosen_layer_move(renderer_chosen(view->painter), &handle);
    }
}

static void click(mouse *state, player *play)
{
    const added_point earlier = state->first_click;
    state->first_click.exists = false;
    if (state->is_second_click) {
        edits_take_back(play, earlier);
        window_set_full_screen(play->view.win, !window_is_full_screen(play->view.win));
    } else if (shows_marks(play) && !holds_handle(state)) {
        state->first_click = edits_add_point(play, in_frame(play, state->pressed_at));
    } else if (shows(play, VIEW_MARKERS)) {
        state->first_click = edits_add_marker(play, in_frame(play, state->pressed_at));
    }
}

static void release(mouse *state, player *play)
{
    if (state->drag == DRAG_UNDECIDED)
        click(state, play);
    else
        state->first_click.exists = false;
    if (state->drag == DRAG_SELECT)
        edits_add_region(play, in_frame(play, state->pressed_at), in_frame(play, play->view.pointer));
    if (state->drag == DRAG_HANDLE) {
        const chosen_handle handle = dragged_handle(state, play);
        edits_move(play, &handle);
    }
    mouse_settle(state, play);
    if (play->held)
        player_set_held(play, false);
    state->drag = DRAG_NONE;
    play->view.selecting = false;
}

void mouse_handle(mouse *state, player *play, const event *happened)
{
    if (happened->kind == EVENT_PRESS && state->drag == DRAG_NONE)
        press(state, play, happened);
    else if (happened->kind == EVENT_MOVE)
        move(state, play, happened->place);
    else if (happened->kind == EVENT_RELEASE && happened->main_button == (state->drag != DRAG_PAN))
        release(state, play);
    else if (happened->kind == EVENT_WHEEL && !mouse_is_editing(state))
        zoom(play, pow(ZOOM_PER_TURN, happened->turns));
    else if (happened->kind == EVENT_LEAVE)
        play->view.has_pointer = false;
    viewer_wake(&play->view);
}

void mouse_settle(mouse *state, player *play)
{
    if (state->seek_wanted)
        player_seek(play, hud_seek_share(&layout_of(play)->screen, play->view.pointer) * play->view.progress.duration);
    state->seek_wanted = false;
}

bool mouse_is_editing(const mouse *state)
{
    return state->drag == DRAG_UNDECIDED || state->drag == DRAG_SELECT || state->drag == DRAG_HANDLE;
}
