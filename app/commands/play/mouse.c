#include "app/commands/play/mouse.h"

#include <math.h>

#define ZOOM_PER_TURN 1.25  /* three notches of the wheel about double the picture */
#define LEAST_DRAG_POINTS 4 /* a click may move this far */

static layout *layout_of(const player *play)
{
    return renderer_layout(play->view.painter);
}

static void press(mouse *state, player *play, const event *click)
{
    viewer *view = &play->view;
    state->pressed_at = view->pointer = click->place;
    if (!click->main_button) {
        state->drag = DRAG_PAN;
    } else if (view->progress.duration > 0 && hud_is_on_seek_bar(&layout_of(play)->screen, click->place)) {
        state->drag = DRAG_SEEK;
        state->seek_wanted = true;
        player_set_held(play, true);
    } else if (click->repeated) {
        window_set_full_screen(view->win, !window_is_full_screen(view->win));
    } else if (!view_is_pyramid(renderer_view(view->painter))) {
        state->drag = DRAG_UNDECIDED;
    }
}

static void move(mouse *state, player *play, vec2 place)
{
    viewer *view = &play->view;
    view->selection = box_between(state->pressed_at, place);
    const double dragged = hypot(view->selection.width, view->selection.height) / layout_of(play)->screen.unit;
    if (state->drag == DRAG_UNDECIDED && dragged > LEAST_DRAG_POINTS) {
        state->drag = DRAG_SELECT;
        view->selecting = true;
        player_current_step(play); /* so that what is boxed is what will be cut out */
        player_set_held(play, true);
    }
    if (state->drag == DRAG_PAN)
        layout_pan(layout_of(play), (vec2){place.x - view->pointer.x, place.y - view->pointer.y});
    state->seek_wanted |= state->drag == DRAG_SEEK;
    view->pointer = place;
    view->has_pointer = true;
}

static int nearest_edge(double coordinate, int side)
{
    return (int)fmin(fmax(round(coordinate + 0.5), 0), side);
}

static void follow_selection(const mouse *state, player *play)
{
    viewer *view = &play->view;
    const pipeline_step *step = player_current_step(play);
    if (!step)
        return;
    const pane frame = renderer_pane(view->painter);
    const box area = box_between(pane_to_frame(&frame, state->pressed_at), pane_to_frame(&frame, view->pointer));
    target_region region = {nearest_edge(area.left, step->frame->width), nearest_edge(area.top, step->frame->height), 0,
                            0};
    region.width = nearest_edge(area.left + area.width, step->frame->width) - region.left;
    region.height = nearest_edge(area.top + area.height, step->frame->height) - region.top;

    siftcu_error err;
    if (region.width == 0 || region.height == 0)
        viewer_say(view, "Drag a box over the current frame");
    else if (pipeline_follow(play->input->pipe, &region, &err))
        viewer_say(view, "Following this region; t forgets it");
    else
        viewer_say(view, "Cannot follow that: %s", err.message);
}

static void release(mouse *state, player *play)
{
    if (state->drag == DRAG_SELECT)
        follow_selection(state, play);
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
    else if (happened->kind == EVENT_RELEASE)
        release(state, play);
    else if (happened->kind == EVENT_WHEEL)
        layout_zoom(layout_of(play), pow(ZOOM_PER_TURN, happened->turns), play->view.pointer);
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
