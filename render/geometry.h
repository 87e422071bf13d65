/* Positions and boxes, on the screen or in a frame. */
#ifndef RENDER_GEOMETRY_H
#define RENDER_GEOMETRY_H

#include "siftcu.h"

typedef siftcu_vec2 vec2;

typedef struct box {
    double left, top, width, height;
} box;

/* Lays a frame of this size over the box. */
siftcu_mat3 homography_onto(box area, int width, int height);

/* The box that has these opposite corners. */
box box_between(vec2 a, vec2 b);

/* The corners go round a convex shape, either way. */
bool quad_contains(const vec2 corners[4], vec2 place);

#endif
