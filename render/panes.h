/* Draws the frames of an arrangement, with the marks of its view. */
#ifndef RENDER_PANES_H
#define RENDER_PANES_H

#include "render/chosen.h"
#include "render/layout.h"
#include "render/picture.h"

typedef struct pane_marks {
    const overlay *tracks;
    const chosen_layer *chosen;
    bool shows_unseen;
} pane_marks;

/* Whether the tracker's own points are drawn. */
bool panes_show_tracks(render_view view, const pane_marks *marks);

/* Leaves outlines in the sketch, for the caller to flush. */
bool panes_draw(const arrangement *panes, picture *video, const pane_marks *marks, sketch *pad, siftcu_error *err);

/* The steady view: the original with an outline of what is kept, and the result. The mesh may be NULL. */
bool panes_draw_steady(const arrangement *panes, picture *video, const siftcu_mesh *mesh, sketch *pad,
                       siftcu_error *err);

/* Keeps marks off the black bars round a picture, until the scissor test is disabled. */
void panes_clip_to(const pane *frame);

/* Also hides the steps in the edge of a picture that is turned. */
void panes_outline(const pane *frame, sketch *pad);

/* Labels the track's point under the pointer, if there is one. */
void panes_describe_point(const arrangement *panes, const pane_marks *marks, vec2 pointer, sketch *pad);

#endif
