/* A view of a shot that takes in its path and nearly all of its points, from above, behind and to one side. */
#ifndef RENDER_SPACE_FRAMING_H
#define RENDER_SPACE_FRAMING_H

#include "render/space/cloud.h"
#include "render/space/orbit.h"
#include "render/space/route.h"

typedef struct framing {
    vec3 up, heading; /* unit vectors, at right angles */
    vec3 centre;
    double distance; /* of the eye from it */
} framing;

/* The cloud must be showing that shot, in which the camera now has this pose. */
framing framing_of(const cloud *points, const route *path, int shot, const siftcu_camera_pose *pose);

/* A share of the way from one to the other. */
framing framing_mix(const framing *from, const framing *to, double share);

viewpoint framing_viewpoint(const framing *frame, const orbit *user, const placement *screen);

#endif
