/* The scene's points, of every shot. When it is full, each new one replaces the oldest. */
#ifndef RENDER_SPACE_CLOUD_H
#define RENDER_SPACE_CLOUD_H

#include "render/space/thumbnail.h"
#include "render/space/viewpoint.h"

enum { CLOUD_POINTS = 1 << 17, CLOUD_TRACKS = 1 << 20 };

typedef struct cloud_point {
    siftcu_scene_point point;
    int shot;
    rgba colour;    /* clear until a frame has shown it */
    bool is_infill; /* rather than the odometer's */
} cloud_point;

/* As cloud.vert reads it. */
typedef struct cloud_dot {
    float x, y, z;
    rgba colour;
} cloud_dot;

/* It starts as all zeros. */
typedef struct cloud {
    cloud_point points[CLOUD_POINTS];
    int64_t added;
    int32_t slots[CLOUD_TRACKS]; /* by track, modulo their number: where its point was put */

    cloud_dot dots[CLOUD_POINTS]; /* of the shot that is shown */
    int dot_count;
    bool is_uploaded;
    texel_buffer texels;
    program drawer;
} cloud;

void cloud_free(const cloud *points);

/* NULL unless the track has a point in that shot. */
const cloud_point *cloud_find(const cloud *points, int shot, int64_t track);

/* Replaces the track's point, if it has one. */
void cloud_put(cloud *points, cloud_point point);

/* Lists the dots, which later changes do not reach. */
void cloud_show(cloud *points, int shot);

/* The lens must have no distortion. A dot has its usual size at `distance`. */
bool cloud_draw(cloud *points, const viewpoint *eye, double distance, siftcu_error *err);

#endif
