/* The current frame's chosen points and surfaces: their marks, and the handles by which they are dragged. */
#ifndef RENDER_CHOSEN_H
#define RENDER_CHOSEN_H

#include "render/hud/sketch.h"
#include "render/overlay.h"

enum { CHOSEN_MOST_TRAILED = 10000 }; /* points, past which a trail would be hardly longer than its dot */

/* It starts as all zeros. */
typedef struct chosen_layer {
    siftcu_chosen_point *points; /* seen or not */
    int count, capacity;
    siftcu_surface surfaces[SIFTCU_MAX_SURFACES];
    int surface_count;

    /* The points that are seen, in the form that the shaders read; and the same of the frame before. */
    siftcu_track_point *seen, *seen_before;
    int seen_count;
    texel_buffer buffer;
    trails paths;
} chosen_layer;

typedef struct chosen_handle {
    enum { HANDLE_NONE, HANDLE_POINT, HANDLE_CORNER, HANDLE_INSIDE } kind; /* the last two are a surface's */
    int64_t id;
    int corner;
    vec2 position; /* in the frame */
} chosen_handle;

void chosen_layer_free(const chosen_layer *layer);

/* Takes the next frame's. */
bool chosen_layer_load(chosen_layer *layer, const overlay *marks, const siftcu_tracked_frame *tracked,
                       siftcu_error *err);

/* Has the next frame's points start new trails. */
void chosen_layer_end_trails(chosen_layer *layer);

/* With `shows_unseen`, what is not seen is marked too, at the position that it was loaded with. */
void chosen_layer_draw(const chosen_layer *layer, const overlay *marks, const pane *frame, bool shows_unseen,
                       sketch *pad);

/* The nearest handle within reach of a place on the screen; failing that, a surface that the place is in. */
chosen_handle chosen_layer_pick(const chosen_layer *layer, const pane *frame, bool shows_unseen, vec2 place);

/* Draws the handle at its position until the next load. */
void chosen_layer_move(chosen_layer *layer, const chosen_handle *handle);

/* The eight coordinates of a surface, which must be there. */
const float *chosen_layer_corners(const chosen_layer *layer, int64_t id);

#endif
