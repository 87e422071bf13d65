/* Scenery and camera paths for made-up footage, and how far a result is from the truth. */
#ifndef SIFTCU_TESTS_TAKES_H
#define SIFTCU_TESTS_TAKES_H

#include "tests/library/footage.h"

/* A hall of 24 by 24 metres has crates about its middle. The other is as large, but shares no point with it. */
extern const box hall[], other_hall[];

camera orbit(double time);       /* around the crates, by a degree a frame */
camera later_orbit(double time); /* from 45 degrees on */
camera shaking(double time);     /* the orbit, by hand */
camera sideways(double time);    /* past them */
camera winding(double time);     /* forwards, with turns */
camera panning(double time);     /* from a tripod */

siftcu_path_params with_lens(const siftcu_lens *lens); /* or NULL */

/* The similarity from a result's world to the true one, and what it leaves. */
typedef struct alignment {
    siftcu_rigid motion;
    double scale;
    double position_error; /* the root mean square, as a share of the path's length; 0 if it has none */
    double rotation_error; /* the largest, in degrees */
} alignment;

alignment align_path(const footage *film, const siftcu_posed_frame *frames, int count);
siftcu_vec3 to_truth(const alignment *found, siftcu_vec3 point);

double degrees_between(siftcu_mat3 first, siftcu_mat3 second);

/* The share of the points that are within `metres` of their true places. */
double share_in_place(const footage *film, const alignment *found, const siftcu_scene_point *points, int count,
                      double metres);

void require_path(const char *name, const alignment *found, double position_error, double rotation_error);

/* These differ if any result does. */
uint64_t digest_frames(uint64_t digest, const siftcu_posed_frame *frames, int count);
uint64_t digest_points(uint64_t digest, const siftcu_scene_point *points, int count);
uint64_t digest_shot(const siftcu_shot *shot);

#endif
