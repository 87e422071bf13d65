/* Marks a frame's points, straight from OpenGL's buffer of them. */
#ifndef RENDER_OVERLAY_H
#define RENDER_OVERLAY_H

#include "render/frame_store.h"
#include "render/view.h"

enum { OVERLAY_RING, OVERLAY_DOT, OVERLAY_VECTOR, OVERLAY_LINK, OVERLAY_TRAIL, OVERLAY_GROWTH, OVERLAY_PROGRAMS };

typedef struct overlay {
    program programs[OVERLAY_PROGRAMS];
} overlay;

/* A frame where it lies on the target. */
typedef struct pane {
    const frame_store *store;
    placement place;
} pane;

/* Call the uninit even after a failure. */
bool overlay_init(overlay *out, siftcu_error *err);
void overlay_uninit(const overlay *marks);

/* Fills a newly loaded frame's trails from those of the frame that its motion is from, which may be NULL. */
void overlay_grow_trails(const overlay *marks, const frame_store *store, const frame_store *previous);

/* Trails, rings, vectors or dots, by the view. */
void overlay_draw_marks(const overlay *marks, const pane *frame, render_view view);

/* Joins a sample of the tracks that both frames have. */
void overlay_draw_links(const overlay *marks, const pane *other, const pane *frame);

#endif
