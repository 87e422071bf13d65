/* The two views of a world: the scene from outside, and the markers in the picture. */
#ifndef RENDER_SPACE_SPACE_VIEWS_H
#define RENDER_SPACE_SPACE_VIEWS_H

#include "render/layout.h"
#include "render/space/world.h"

typedef struct space_view {
    render_view view;
    world *space;
    const layout *plan;
    const frame_store *store; /* of the current frame */
} space_view;

/* Leaves a notice in the sketch, for the caller to flush, if there is no pose or no depth. */
bool space_view_draw(const space_view *shown, picture *video, cone_painter *brush, sketch *pad, siftcu_error *err);

/* The nearest marker at a place on the screen, or NULL. */
const marker *space_view_pick(const space_view *shown, vec2 place);

#endif
