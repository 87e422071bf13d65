/* Positions on the screen or in a frame, and the homographies between them. */
#ifndef RENDER_GEOMETRY_H
#define RENDER_GEOMETRY_H

#include "render/matrix.h"

typedef struct vec2 {
    double x, y;
} vec2;

typedef struct box {
    double left, top, width, height;
} box;

typedef matrix warp; /* takes (x, y, 1), as a column */

/* Lays a frame of this size over the box. */
warp warp_onto(box area, int width, int height);

warp warp_invert(warp forward);
vec2 warp_apply(warp map, vec2 point);

/* The box that has these opposite corners. */
box box_between(vec2 a, vec2 b);

#endif
