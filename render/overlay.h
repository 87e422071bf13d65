/* Marks points, straight from OpenGL's buffer of them. */
#ifndef RENDER_OVERLAY_H
#define RENDER_OVERLAY_H

#include "render/frame_store.h"
#include "render/trails.h"
#include "render/view.h"

enum { OVERLAY_RING, OVERLAY_DOT, OVERLAY_VECTOR, OVERLAY_LINK, OVERLAY_TRAIL, OVERLAY_GROWTH, OVERLAY_PROGRAMS };

typedef struct overlay {
    program programs[OVERLAY_PROGRAMS];
    trails paths;   /* of the tracker's own points */
    int shot_age;   /* frames since the shot began */
    bool shows_all; /* unproven tracks too, and tracks beside chosen points */
} overlay;

/* A frame where it lies on the target. */
typedef struct pane {
    const frame_store *store;
    placement place;
} pane;

/* Call the uninit even after a failure. */
bool overlay_init(overlay *out, siftcu_error *err);
void overlay_uninit(const overlay *marks);

/* Extends the trails to the next frame, whose points are in this buffer. */
void overlay_advance(overlay *marks, const texel_buffer *points, const siftcu_tracked_frame *tracked);

/* The age below which the view leaves a track out. */
int overlay_least_age(const overlay *marks, render_view view);

/* Trails, rings, vectors or dots, by the view. */
void overlay_draw_marks(const overlay *marks, const pane *frame, render_view view);

/* Joins a sample of the tracks that both frames have. */
void overlay_draw_links(const overlay *marks, const pane *other, const pane *frame);

/* Dots in the ink of chosen points, with these trails unless that is NULL. */
void overlay_draw_chosen(const overlay *marks, const pane *frame, const texel_buffer *points, int count,
                         const trails *paths);

static inline vec2 pane_to_screen(const pane *frame, double x, double y)
{
    return siftcu_mat3_project(frame->place.to_screen, (vec2){x, y});
}

static inline vec2 pane_to_frame(const pane *frame, vec2 place)
{
    return siftcu_mat3_project(siftcu_mat3_invert(frame->place.to_screen), place);
}

#endif
