/* The demo's camera. The world's x runs along the rows of the coast's picture, its y up that picture and its z up into
 * the air, all in that picture's pixels. */
#ifndef DEMO_FLIGHT_H
#define DEMO_FLIGHT_H

#include "siftcu.h"

typedef struct camera {
    siftcu_vec3 centre;
    siftcu_mat3 projection; /* takes a direction to the frame's pixels */
} camera;

camera camera_at(int frame);

/* The homography to the frame from a plane, whose point (u, v) is origin + u across + v down. */
siftcu_mat3 camera_view_of_plane(const camera *view, siftcu_vec3 origin, siftcu_vec3 across, siftcu_vec3 down);

siftcu_vec2 camera_project(const camera *view, siftcu_vec3 point);

/* How far round the loop a frame is, in radians. */
double flight_phase(int frame);

#endif
