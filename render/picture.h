/* Draws a frame's picture in its true colours, dimmed where it is masked. */
#ifndef RENDER_PICTURE_H
#define RENDER_PICTURE_H

#include "render/frame_store.h"

enum { PICTURE_FILTERS = 4 };

/* It starts as all zeros, and builds each program when that is first needed. One shader with branches and a variable
 * loop is much slower under software OpenGL. */
typedef struct picture {
    program variants[PICTURE_FILTERS][2]; /* by filter, and by whether colours are converted */
    program warping[PICTURE_FILTERS][2];
    program mask;
    texel_buffer curves, mesh;
    const float *uploaded_curves;
} picture;

void picture_uninit(const picture *video);
bool picture_draw(picture *video, const frame_store *store, const placement *place, siftcu_error *err);

/* Draws it through a mesh, and without its mask. */
bool picture_draw_warped(picture *video, const frame_store *store, const siftcu_mesh *mesh, const placement *place,
                         siftcu_error *err);

/* Runs a program that has picture.vert over the whole frame. */
void picture_cover(program drawer, const frame_store *store);

#endif
