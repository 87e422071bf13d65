/* Draws the frames of an arrangement, with the marks of its view. */
#ifndef RENDER_PANES_H
#define RENDER_PANES_H

#include "render/hud/sketch.h"
#include "render/layout.h"
#include "render/picture.h"

/* Leaves outlines in the sketch, for the caller to flush. */
bool panes_draw(const arrangement *panes, picture *video, const overlay *marks, sketch *pad, siftcu_error *err);

/* Labels the point under the pointer, if there is one. */
void panes_describe_point(const arrangement *panes, vec2 pointer, sketch *pad);

/* From the screen. */
vec2 pane_to_frame(const pane *frame, vec2 place);

#endif
