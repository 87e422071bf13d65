/* A marker's look: a striped, shaded cone with a shadow. Each of its many corners is projected by itself, so that it
 * bends as the lens does. */
#ifndef RENDER_SPACE_CONE_H
#define RENDER_SPACE_CONE_H

#include "render/hud/sketch.h"
#include "render/space/viewpoint.h"

typedef struct cone {
    vec3 foot;
    vec3 axis, light; /* unit vectors: to the tip, and to the lamp */
    double height;
    ink paint;
} cone;

/* It starts as all zeros. */
typedef struct cone_painter {
    program drawer;
    texel_buffer texels;
} cone_painter;

void cone_painter_free(const cone_painter *brush);

/* Flushes the sketch. */
bool cone_draw(cone_painter *brush, const cone *solid, const viewpoint *eye, sketch *pad, siftcu_error *err);

/* Whether a place on the screen is on the cone, or close to it. */
bool cone_is_at(const cone *solid, const viewpoint *eye, vec2 place);

#endif
