/* Draws a frame's scale space as a pyramid: a row for each octave, the finest at the bottom. */
#ifndef RENDER_PYRAMID_H
#define RENDER_PYRAMID_H

#include "render/hud/sketch.h"
#include "render/layout.h"

enum { PYRAMID_LEVELS_IN_ROW = 3, PYRAMID_ROWS = 5, PYRAMID_MAX_LEVELS = PYRAMID_ROWS * PYRAMID_LEVELS_IN_ROW + 1 };

typedef struct pyramid {
    program drawer;
    int count;
    siftcu_level levels[PYRAMID_MAX_LEVELS]; /* whose pixels are in the textures */
    GLuint textures[PYRAMID_MAX_LEVELS];
} pyramid;

/* Call the uninit even after a failure. */
bool pyramid_init(pyramid *out, siftcu_error *err);
void pyramid_uninit(const pyramid *stack);

bool pyramid_load(pyramid *stack, siftcu_extractor *extractor, siftcu_error *err);

/* Shows the Gaussian levels of the frame in `store`, or the differences between them. */
void pyramid_draw(const pyramid *stack, const frame_store *store, bool differences, const layout *plan, sketch *pad);

#endif
