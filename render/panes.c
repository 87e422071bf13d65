#include "render/panes.h"

#include <math.h>

#include "render/hud/hud.h"

#define HOVER_POINTS 12 /* how near to a mark the pointer must be: about its own size */

static vec2 to_screen(const pane *frame, double x, double y)
{
    return siftcu_mat3_project(frame->place.to_screen, (vec2){x, y});
}

vec2 pane_to_frame(const pane *frame, vec2 place)
{
    return siftcu_mat3_project(siftcu_mat3_invert(frame->place.to_screen), place);
}

/* Keeps marks off the black bars round a picture. */
static void clip_to(const pane *frame)
{
    const placement *place = &frame->place;
    const vec2 corner = to_screen(frame, -0.5, frame_store_height(frame->store) - 0.5);
    glScissor((int)lround(corner.x), (int)lround(place->viewport.y - corner.y),
              (int)lround(frame_store_width(frame->store) * place->zoom.x),
              (int)lround(frame_store_height(frame->store) * place->zoom.y));
    glEnable(GL_SCISSOR_TEST);
}

static void draw_marks(const arrangement *panes, const overlay *marks)
{
    if (panes->view == VIEW_PAIR)
        overlay_draw_marks(marks, &panes->other, panes->view);
    else if (panes->view != VIEW_LOCKED)
        clip_to(&panes->current);
    overlay_draw_marks(marks, &panes->current, panes->view);
    if (panes->view == VIEW_PAIR)
        overlay_draw_links(marks, &panes->other, &panes->current);
    glDisable(GL_SCISSOR_TEST);
}

/* Also hides the steps in the edge of a picture that is turned. */
static void outline_frame(const pane *frame, sketch *pad)
{
    const double right = frame_store_width(frame->store) - 0.5, bottom = frame_store_height(frame->store) - 0.5;
    const vec2 corners[] = {to_screen(frame, -0.5, -0.5), to_screen(frame, right, -0.5),
                            to_screen(frame, right, bottom), to_screen(frame, -0.5, bottom)};
    sketch_outline(pad, corners, 2 * frame->place.unit, INK_TEXT);
}

static void outline_target(const pane *frame, sketch *pad)
{
    const siftcu_tracked_frame *tracked = &frame->store->frame.tracked;
    if (!tracked->target.found)
        return;
    vec2 corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = to_screen(frame, tracked->target_corners[i][0], tracked->target_corners[i][1]);
    sketch_outline(pad, corners, 3 * frame->place.unit, INK_TARGET);
    sketch_disc(pad, corners[0], 5 * frame->place.unit, INK_TARGET); /* shows which way up it is */
}

bool panes_draw(const arrangement *panes, picture *video, const overlay *marks, sketch *pad, siftcu_error *err)
{
    const pane *other = &panes->other, *current = &panes->current;
    const bool locked = panes->view == VIEW_LOCKED;
    if ((locked || panes->view == VIEW_PAIR) && !picture_draw(video, other->store, &other->place, err))
        return false;
    if (locked) {
        sketch_box(pad, (box){0, 0, other->place.viewport.x, other->place.viewport.y}, 0, INK_SHADE);
        sketch_flush(pad, &other->place);
    }
    if (!picture_draw(video, current->store, &current->place, err))
        return false;
    draw_marks(panes, marks);
    if (locked)
        outline_frame(current, pad);
    outline_target(current, pad);
    return true;
}

void panes_describe_point(const arrangement *panes, vec2 pointer, sketch *pad)
{
    const bool on_other = panes->view == VIEW_PAIR && pane_to_frame(&panes->current, pointer).x < 0;
    const pane *frame = on_other ? &panes->other : &panes->current;
    const placement *place = &frame->place;
    const double reach = HOVER_POINTS * place->unit / place->zoom.y;
    siftcu_track_point point;
    if (frame_store_find_point(frame->store, pane_to_frame(frame, pointer), reach, &point))
        hud_describe_point(&point, to_screen(frame, point.keypoint.x, point.keypoint.y), pad, place);
}
