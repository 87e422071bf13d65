/* Draws a frame's picture in its true colours. */
#ifndef RENDER_PICTURE_H
#define RENDER_PICTURE_H

#include "render/frame_store.h"
#include "render/program.h"

enum { PICTURE_FILTERS = 3 };

/* Filter n takes 2^n luma samples each way. One shader with a variable loop is much slower under software OpenGL. */
typedef struct picture {
    program filters[PICTURE_FILTERS];
} picture;

/* Call the uninit even after a failure. */
bool picture_init(picture *out, siftcu_error *err);
void picture_uninit(const picture *video);
void picture_draw(const picture *video, const frame_store *store, const view *area);

#endif
