/* An odometer places only the few hundred points of a keyframe that it needs. This fills out the cloud with the other
 * tracks, each where two of its rays meet. They are only for looking at. */
#ifndef RENDER_SPACE_INFILL_H
#define RENDER_SPACE_INFILL_H

#include "render/space/vectors.h"

enum { INFILL_TRACKS = 1 << 16 };

typedef struct sightline {
    bool exists;
    int shot;
    int64_t track;
    vec3 origin, direction;
    double focal; /* of the lens that it was cast through */
} sightline;

/* It starts as all zeros. */
typedef struct infill {
    sightline first[INFILL_TRACKS]; /* by track, modulo their number */
} infill;

/* Takes a track's next pixel, given its first ray, which starts as all zeros. False unless it can now be placed. */
bool sightline_place(sightline *first, const siftcu_odometry *camera, int64_t track, siftcu_vec2 pixel, vec3 *position);

/* Takes a track's point in a keyframe. False unless it can now be placed. */
bool infill_place(infill *rays, const siftcu_odometry *camera, const siftcu_track_point *point, vec3 *position);

#endif
