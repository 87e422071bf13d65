#include "render/panes.h"

#include <math.h>

#include "render/hud/hud.h"

#define HOVER_POINTS 12 /* how near to a mark the pointer must be: about its own size */

void panes_clip_to(const pane *frame)
{
    const placement *place = &frame->place;
    const vec2 corner = pane_to_screen(frame, -0.5, frame_store_height(frame->store) - 0.5);
    glScissor((int)lround(corner.x), (int)lround(place->viewport.y - corner.y),
              (int)lround(frame_store_width(frame->store) * place->zoom.x),
              (int)lround(frame_store_height(frame->store) * place->zoom.y));
    glEnable(GL_SCISSOR_TEST);
}

static void draw_tracks(const arrangement *panes, const overlay *marks)
{
    if (panes->view == VIEW_PAIR)
        overlay_draw_marks(marks, &panes->other, panes->view);
    overlay_draw_marks(marks, &panes->current, panes->view);
    if (panes->view == VIEW_PAIR)
        overlay_draw_links(marks, &panes->other, &panes->current);
}

/* Chosen points are the subject, so only the views that are about the tracker's own still show those. */
bool panes_show_tracks(render_view view, const pane_marks *marks)
{
    return marks->chosen->count == 0 || marks->tracks->shows_all || (view != VIEW_TRAILS && view != VIEW_LOCKED);
}

static void draw_marks(const arrangement *panes, const pane_marks *marks, sketch *pad)
{
    if (panes->view != VIEW_PAIR && panes->view != VIEW_LOCKED)
        panes_clip_to(&panes->current);
    if (panes_show_tracks(panes->view, marks))
        draw_tracks(panes, marks->tracks);
    chosen_layer_draw(marks->chosen, marks->tracks, &panes->current, marks->shows_unseen, pad);
    glDisable(GL_SCISSOR_TEST);
}

void panes_outline(const pane *frame, sketch *pad)
{
    const double right = frame_store_width(frame->store) - 0.5, bottom = frame_store_height(frame->store) - 0.5;
    const vec2 corners[] = {pane_to_screen(frame, -0.5, -0.5), pane_to_screen(frame, right, -0.5),
                            pane_to_screen(frame, right, bottom), pane_to_screen(frame, -0.5, bottom)};
    sketch_outline(pad, corners, 2 * frame->place.unit, INK_TEXT);
}

bool panes_draw(const arrangement *panes, picture *video, const pane_marks *marks, sketch *pad, siftcu_error *err)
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
    if (locked)
        panes_outline(current, pad);
    draw_marks(panes, marks, pad);
    return true;
}

static vec2 vertex_on_screen(const pane *frame, const siftcu_mesh *mesh, int row, int column)
{
    return pane_to_screen(frame, mesh->vertices[row][column][0], mesh->vertices[row][column][1]);
}

bool panes_draw_steady(const arrangement *panes, picture *video, const siftcu_mesh *mesh, sketch *pad,
                       siftcu_error *err)
{
    const pane *original = &panes->other, *result = &panes->current;
    if (!picture_draw(video, original->store, &original->place, err))
        return false;
    if (!mesh)
        return picture_draw(video, result->store, &result->place, err);
    const int last = SIFTCU_MESH_SIDE - 1;
    const vec2 corners[] = {vertex_on_screen(original, mesh, 0, 0), vertex_on_screen(original, mesh, 0, last),
                            vertex_on_screen(original, mesh, last, last), vertex_on_screen(original, mesh, last, 0)};
    sketch_outline(pad, corners, 1.5 * original->place.unit, INKS[INK_CYAN]);
    return picture_draw_warped(video, result->store, mesh, &result->place, err);
}

void panes_describe_point(const arrangement *panes, const pane_marks *marks, vec2 pointer, sketch *pad)
{
    if (!panes_show_tracks(panes->view, marks))
        return;
    const bool on_other = panes->view == VIEW_PAIR && pane_to_frame(&panes->current, pointer).x < 0;
    const pane *frame = on_other ? &panes->other : &panes->current;
    const placement *place = &frame->place;
    const double reach = HOVER_POINTS * place->unit / place->zoom.y;
    const int least_age = overlay_least_age(marks->tracks, panes->view);
    siftcu_track_point point;
    if (frame_store_find_point(frame->store, pane_to_frame(frame, pointer), reach, least_age, &point))
        hud_describe_point(&point, pane_to_screen(frame, point.keypoint.x, point.keypoint.y), pad, place);
}
