/* A camera, real or not, whose picture lies somewhere on the screen. */
#ifndef RENDER_SPACE_VIEWPOINT_H
#define RENDER_SPACE_VIEWPOINT_H

#include "render/program.h"
#include "render/space/vectors.h"

typedef struct viewpoint {
    siftcu_lens lens;
    siftcu_camera_pose pose;
    placement place;
} viewpoint;

/* False if the lens cannot see that way. */
static inline bool viewpoint_project(const viewpoint *eye, vec3 point, vec2 *on_screen)
{
    vec2 pixel;
    if (!siftcu_project_point(&eye->lens, &eye->pose, point, &pixel))
        return false;
    *on_screen = siftcu_mat3_project(eye->place.to_screen, pixel);
    return true;
}

#endif
