/* Where the camera has been, in every shot. When it is full, it keeps every second knot and spaces later ones alike. */
#ifndef RENDER_SPACE_ROUTE_H
#define RENDER_SPACE_ROUTE_H

#include "render/hud/sketch.h"
#include "render/space/viewpoint.h"

enum { ROUTE_KNOTS = 2048 };

typedef struct route_knot {
    siftcu_camera_pose pose;
    int shot;
    bool follows_gap; /* nothing is known of the way from the knot before */
} route_knot;

/* It starts as all zeros. */
typedef struct route {
    route_knot knots[ROUTE_KNOTS];
    int count;
    int skips, skipped; /* frames between knots, and since the last */
} route;

void route_add(route *path, route_knot knot);

/* These leave lines in the sketch. */
void route_draw(const route *path, int shot, const viewpoint *eye, sketch *pad);
void route_draw_camera(const siftcu_lens *lens, const siftcu_camera_pose *pose, double size, ink paint,
                       const viewpoint *eye, sketch *pad);

#endif
