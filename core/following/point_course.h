/* Moving a chosen point on to the new frame, whether or not it was found. All here is for one thread. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_COURSE_H
#define SIFTCU_CORE_FOLLOWING_POINT_COURSE_H

#include "core/following/camera_step.h"
#include "core/following/point_search.h"

/* The shares of the way to a new frame's that each running mean goes. */
#define SIFTCU_CRUISE_RATE 0.25f
#define SIFTCU_UNSTEADINESS_RATE 0.15f
#define SIFTCU_SPIN_RATE 0.3f
#define SIFTCU_MISFIT_RATE 0.1f

#define SIFTCU_LEAST_SPIN 0.03f /* in radians a frame: less is the error of its fits */

/* In each frame for which it is hidden, a point's slack and its range grow by these shares of its speed. Both also grow
 * by so many radii, since it may be moved meanwhile. */
#define SIFTCU_SLACK_PER_SPEED 0.3f
#define SIFTCU_RANGE_PER_SPEED 1.3f
#define SIFTCU_HIDDEN_CREEP 0.005f

/* The share of its spin that is left after such a frame. Likewise of a still point's velocity: that is parallax, which
 * lasts only as long as the camera keeps its course. */
#define SIFTCU_COASTING_MEMORY 0.9f

/* The camera's motion, which was measured in the picture, says nothing of what is more diagonals than this from it, or
 * of a patch that has shrunk to so few pixels. */
#define SIFTCU_FARTHEST_PREDICTION 4.0f
#define SIFTCU_LEAST_POINT_RADIUS 2.0f

SIFTCU_STEP siftcu_affine siftcu_predict_point(const siftcu_point_state *point, const siftcu_matrix *camera)
{
    const siftcu_affine predicted = siftcu_predict_patch(&point->course, camera, 1);
    return fabsf(point->spin) > SIFTCU_LEAST_SPIN ? siftcu_turn_patch(predicted, point->spin) : predicted;
}

SIFTCU_STEP bool siftcu_is_sound_prediction(const siftcu_patch_source *source, siftcu_affine warp)
{
    const float diagonal = hypotf((float)source->width, (float)source->height), area = siftcu_affine_determinant(warp);
    return hypotf(warp.x, warp.y) < SIFTCU_FARTHEST_PREDICTION * diagonal &&
           area > SIFTCU_LEAST_POINT_RADIUS * SIFTCU_LEAST_POINT_RADIUS && area < diagonal * diagonal;
}

/* Its first steps are all that it has to go by, so they count for more. */
SIFTCU_STEP void siftcu_update_cruise(siftcu_point_state *point)
{
    const siftcu_point departure = {point->course.velocity.x - point->cruise.x,
                                    point->course.velocity.y - point->cruise.y};
    const float rate = fmaxf(SIFTCU_CRUISE_RATE, 1.0f / (float)point->observations);
    point->cruise.x += rate * departure.x;
    point->cruise.y += rate * departure.y;
    point->unsteadiness += (point->observations > 2 ? SIFTCU_UNSTEADINESS_RATE : 1.0f) *
                           (siftcu_square_distance(departure.x, departure.y) - point->unsteadiness);
}

/* The mean takes in a share of each error, which so becomes drift. */
SIFTCU_STEP void siftcu_update_error(siftcu_point_state *point, siftcu_finding finding)
{
    const float squared = finding.looseness * finding.looseness;
    point->drift = finding.is_anchored ? 0.0f : point->drift + SIFTCU_MEAN_RATE * SIFTCU_MEAN_RATE * squared;
    point->error = hypotf(SIFTCU_LEAST_ERROR, SIFTCU_ERROR_PER_LOOSENESS * sqrtf(squared + point->drift) *
                                                  siftcu_patch_radius(finding.warp));
}

SIFTCU_STEP void siftcu_record_finding(siftcu_point_state *point, const siftcu_tracking *tracking,
                                       const siftcu_matrix *camera, siftcu_finding finding)
{
    siftcu_course *course = &point->course;
    const siftcu_pair pair = siftcu_pair_of(course->warp, finding.warp);
    const siftcu_affine carried = siftcu_project_patch(camera, course->warp);
    const siftcu_point still = {carried.x, carried.y}, none = {0.0f, 0.0f};
    if (tracking->state->is_measured)
        siftcu_update_standing(tracking, course, pair, still);
    siftcu_update_velocity(course, pair.x2 - still.x, pair.y2 - still.y, 1.0f, tracking->camera.ransac.threshold);
    siftcu_update_cruise(point);
    siftcu_update_error(point, finding);
    const float turn = remainderf(siftcu_patch_angle(finding.warp) - siftcu_patch_angle(carried), 2.0f * SIFTCU_PI);
    const siftcu_point step = {pair.x2 - pair.x1, pair.y2 - pair.y1};
    point->spin += SIFTCU_SPIN_RATE * (turn - point->spin);
    point->step = course->misses ? course->velocity : step;
    point->is_sure = siftcu_is_sure(finding);
    point->coasted = none;
    point->range = SIFTCU_RANGE_PER_SPEED * hypotf(course->velocity.x, course->velocity.y);
    point->observations = siftcu_saturating_add(point->observations, 1);
    point->sighting = SIFTCU_SIGHTING_SEEN;
    course->warp = finding.warp;
    course->slack = 0.0f;
    course->misses = 0;
}

/* It follows its prediction. */
SIFTCU_STEP void siftcu_record_absence(siftcu_point_state *point, const siftcu_tracking_job *job,
                                       const siftcu_matrix *camera, siftcu_affine expected)
{
    siftcu_course *course = &point->course;
    const siftcu_point still = siftcu_project(camera, course->warp.x, course->warp.y);
    const float camera_step = hypotf(still.x - course->warp.x, still.y - course->warp.y),
                speed = hypotf(point->cruise.x, point->cruise.y);
    const float slack = siftcu_camera_slack(job->tracking.state, &job->source, camera_step) +
                        SIFTCU_HIDDEN_CREEP * siftcu_patch_radius(course->warp);
    course->slack += slack + SIFTCU_SLACK_PER_SPEED * speed;
    point->range += slack + SIFTCU_RANGE_PER_SPEED * speed;
    point->coasted.x += course->velocity.x;
    point->coasted.y += course->velocity.y;
    const siftcu_point velocity = course->misses ? course->velocity : point->cruise;
    const float memory = course->standing > 0 ? SIFTCU_COASTING_MEMORY : 1.0f;
    course->velocity.x = memory * velocity.x;
    course->velocity.y = memory * velocity.y;
    point->spin *= SIFTCU_COASTING_MEMORY;
    course->warp = expected;
    course->misses = siftcu_saturating_add(course->misses, 1);
    point->sighting = SIFTCU_SIGHTING_HIDDEN;
}

/* For a point whose prediction is unsound: it stays where it was, and may be anywhere. */
SIFTCU_STEP void siftcu_lose_place(siftcu_point_state *point, const siftcu_patch_source *source)
{
    const siftcu_point none = {0.0f, 0.0f};
    point->course.velocity = point->cruise = point->coasted = none;
    point->course.slack = point->range =
        2.0f * SIFTCU_FARTHEST_PREDICTION * hypotf((float)source->width, (float)source->height);
}

#endif
