#include "render/space/infill.h"

#define LEAST_PARALLAX 0.025  /* radians */
#define MOST_MISS 0.002       /* radians, by which the rays may pass each other */
#define MOST_LENS_CHANGE 0.01 /* of the focal length, past which an earlier ray is stale */

typedef enum meeting { RAYS_MEET, RAYS_PARALLEL, RAYS_MISS } meeting;

/* The position is on the later ray. */
static meeting intersect(const sightline *earlier, const sightline *later, vec3 *position)
{
    const vec3 normal = vec3_cross(later->direction, earlier->direction);
    const double squared_sine = vec3_dot(normal, normal);
    if (squared_sine < LEAST_PARALLAX * LEAST_PARALLAX)
        return RAYS_PARALLEL;
    const vec3 baseline = vec3_between(later->origin, earlier->origin);
    const double distance = vec3_dot(vec3_cross(baseline, earlier->direction), normal) / squared_sine;
    const double gap = fabs(vec3_dot(baseline, normal)) / sqrt(squared_sine);
    *position = vec3_step(later->origin, distance, later->direction);
    return gap < MOST_MISS * distance ? RAYS_MEET : RAYS_MISS;
}

static bool goes_on(const sightline *earlier, const sightline *later)
{
    return earlier->exists && earlier->track == later->track && earlier->shot == later->shot &&
           fabs(later->focal / earlier->focal - 1) < MOST_LENS_CHANGE;
}

bool sightline_place(sightline *first, const siftcu_odometry *camera, int64_t track, siftcu_vec2 pixel, vec3 *position)
{
    const siftcu_camera_pose *pose = &camera->posed.pose;
    const sightline now = {
        true, camera->shot, track, pose->centre, siftcu_cast_ray(&camera->lens, pose, pixel), camera->lens.fy};
    const meeting outcome = goes_on(first, &now) ? intersect(first, &now, position) : RAYS_MISS;
    if (outcome == RAYS_MISS)
        *first = now;
    return outcome == RAYS_MEET;
}

bool infill_place(infill *rays, const siftcu_odometry *camera, const siftcu_track_point *point, vec3 *position)
{
    sightline *first = &rays->first[(uint64_t)point->track % INFILL_TRACKS];
    return sightline_place(first, camera, point->track, (siftcu_vec2){point->keypoint.x, point->keypoint.y},
                           position) &&
           point->background;
}
