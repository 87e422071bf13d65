/* Where a chosen point could be. What looks like it anywhere else is its twin: the next window, or another marker. No
 * look can tell the two apart, so a point that cannot be placed stays hidden. */
#ifndef SIFTCU_CORE_FOLLOWING_IDENTITY_H
#define SIFTCU_CORE_FOLLOWING_IDENTITY_H

#include "core/following/point_start.h"

enum { SIFTCU_MOMENT = 3 }; /* in frames: for so long after it was seen, a point may just have been jolted or struck */

/* In radii: how much further than its range it may be within that moment, and after it. */
#define SIFTCU_LEAP 6.0f
#define SIFTCU_LATE_LEAP 2.0f

#define SIFTCU_EXIT_MARGIN 1.5f /* in radii: a point that was lost so near the border may have left */

/* In radii: how far from its prediction a point may be that must keep to it, beyond its slack and so many standard
 * deviations of its steps; and the most, if it has a twin. */
#define SIFTCU_PREDICTION_MARGIN 0.5f
#define SIFTCU_STEP_DEVIATIONS 2.0f
#define SIFTCU_MAX_TWINS_MARGIN 4.0f

/* As the camera has carried that place since. */
SIFTCU_STEP siftcu_affine siftcu_last_seen(const siftcu_point_state *point, siftcu_affine expected)
{
    const siftcu_point back = {-point->coasted.x - point->course.velocity.x,
                               -point->coasted.y - point->course.velocity.y};
    return siftcu_shift_patch(expected, back);
}

/* What has left the picture comes back by the border that is nearest to where it is expected. */
SIFTCU_STEP bool siftcu_is_in_range(const siftcu_patch_source *source, const siftcu_point_state *point,
                                    siftcu_affine expected, siftcu_affine place)
{
    const float radius = siftcu_patch_radius(expected),
                leap = point->course.misses > SIFTCU_MOMENT ? SIFTCU_LATE_LEAP : SIFTCU_LEAP;
    const siftcu_affine last_seen = siftcu_last_seen(point, expected);
    const siftcu_point entry = {fminf(fmaxf(expected.x, 0.0f), (float)source->width),
                                fminf(fmaxf(expected.y, 0.0f), (float)source->height)};
    const bool has_left = !siftcu_is_clear_of_border(source, last_seen, SIFTCU_EXIT_MARGIN) &&
                          !siftcu_is_in_picture(source, expected.x, expected.y);
    return siftcu_radii_between(last_seen, place) < leap + point->range / radius &&
           (!has_left || siftcu_radii_between(siftcu_move_patch(expected, entry), place) <
                             SIFTCU_LEAP + point->course.slack / radius);
}

/* In radii, from where it is expected. A hidden point must keep to its prediction if it has a twin, and so must a still
 * one that no landmark vouches for. Once that could be off by half the way to a twin, it is good for nothing. */
SIFTCU_STEP float siftcu_identity_limit(const siftcu_point_state *point, bool is_vouched)
{
    const siftcu_course *course = &point->course;
    const float radius = siftcu_patch_radius(course->warp), halfway = 0.5f * point->clearance,
                slack = course->slack / radius;
    const float margin =
        SIFTCU_PREDICTION_MARGIN + slack + SIFTCU_STEP_DEVIATIONS * sqrtf(point->unsteadiness) / radius;
    if (point->has_twin && course->misses)
        return slack < halfway ? fminf(fminf(margin, halfway), SIFTCU_MAX_TWINS_MARGIN) : 0.0f;
    return course->standing > 0 && course->misses > SIFTCU_MOMENT && !is_vouched ? margin : halfway;
}

/* Whether its landmark is seen where the point is not. `found` is where the point is, or NULL if it is hidden. */
SIFTCU_STEP bool siftcu_sees_twin(const siftcu_points_job *job, int slot, siftcu_affine expected,
                                  const siftcu_affine *found)
{
    const siftcu_point_state *point = &job->points.states[slot];
    siftcu_affine located;
    if (!siftcu_locate_by_landmark(&located, job, slot) ||
        job->points.matches[slot].distance > SIFTCU_LATER_TWIN_DISTANCE)
        return false;
    return found ? siftcu_radii_between(*found, located) > SIFTCU_LEAP
                 : !siftcu_is_in_range(&job->tracked.source, point, expected, located);
}

#endif
