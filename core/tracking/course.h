/* Moving a patch's course on to the new frame: its velocity, and whether it belongs to the still scene.
 *
 * What the camera's motion and its parallax leave unexplained is summed into a departure. The errors of measurement
 * cancel in that sum and true motion adds up, so that a slow mover shows too. */
#ifndef SIFTCU_CORE_TRACKING_COURSE_H
#define SIFTCU_CORE_TRACKING_COURSE_H

#include "core/tracking/parallax.h"
#include "core/tracking/search.h"
#include "core/tracking/witnesses.h"

/* Shares of a step that a still point may have left over: of the camera's, for its lens and a rolling shutter, and of
 * its parallax, for the error in the epipolar geometry. */
#define SIFTCU_LENS_ALLOWANCE 0.08f
#define SIFTCU_PARALLAX_ALLOWANCE 0.1f

#define SIFTCU_DEPARTURE_TOLERANCE 0.7f /* of the inlier threshold */
#define SIFTCU_MAX_DEPARTURE 2.0f   /* in tolerances, so that what has come to rest is background again before long */
#define SIFTCU_MOVER_DEPARTURE 1.9f /* which a track that only creeps has not reached when it leaves the background */

#define SIFTCU_SURE_STEP 0.3f /* in pixels: more than the errors of two measurements */

/* The shares that are left after a frame: of a departure within the tolerance, so that the slowest creep shows; of one
 * beyond it; and of restlessness, which keeps a swing from being background as it passes its rest. */
#define SIFTCU_CREEP_MEMORY 0.998f
#define SIFTCU_DEPARTURE_MEMORY 0.97f
#define SIFTCU_RESTLESS_MEMORY 0.85f

#define SIFTCU_DORMANT_ALLOWANCE 0.3f /* the share of a predicted step by which it may be wrong */

/* A share of the squared inlier threshold. A velocity below it is only the error of two measurements. */
#define SIFTCU_JITTER_SHARE 0.1f

/* In pixels. */
SIFTCU_STEP float siftcu_departure_tolerance(const siftcu_tracking *tracking)
{
    return SIFTCU_DEPARTURE_TOLERANCE * tracking->camera.ransac.threshold;
}

/* Plainly so. A walker changes shape as it goes, so its tracks must be allowed to be loose. */
SIFTCU_MATH bool siftcu_moves_by_itself(const siftcu_course *course)
{
    return course->restlessness > SIFTCU_MOVER_DEPARTURE;
}

/* From the nearest point of its epipolar line to the second of a pair. */
SIFTCU_MATH siftcu_point siftcu_step_off_line(const float *f, siftcu_pair pair)
{
    const float a = SIFTCU_ROW_TIMES(f, 0, pair.x1, pair.y1, 1.0f), b = SIFTCU_ROW_TIMES(f, 1, pair.x1, pair.y1, 1.0f);
    const float off = (a * pair.x2 + b * pair.y2 + SIFTCU_ROW_TIMES(f, 2, pair.x1, pair.y1, 1.0f)) /
                      (siftcu_square_distance(a, b) + SIFTCU_TINY);
    const siftcu_point step = {a * off, b * off};
    return step;
}

/* Adds a step to the departure, and takes from that as much as a still point could have had. Gives its length. */
SIFTCU_STEP float siftcu_update_departure(const siftcu_tracking *tracking, siftcu_course *course, siftcu_pair pair,
                                          siftcu_point expected)
{
    const siftcu_parallax *parallax = &tracking->state->parallax;
    siftcu_point rest = {pair.x2 - expected.x, pair.y2 - expected.y};
    const float camera_step = sqrtf(siftcu_square_distance(expected.x - pair.x1, expected.y - pair.y1));
    float allowance = course->slack + SIFTCU_LENS_ALLOWANCE * siftcu_greater(camera_step - SIFTCU_SURE_STEP, 0.0f);
    if (parallax->found && !course->is_overlay) {
        allowance += SIFTCU_PARALLAX_ALLOWANCE * sqrtf(siftcu_square_distance(rest.x, rest.y));
        rest = siftcu_step_off_line(parallax->fundamental.parameters, pair);
    }
    const float per_pixel = 1.0f / siftcu_departure_tolerance(tracking);
    const float x = course->departure.x + rest.x * per_pixel, y = course->departure.y + rest.y * per_pixel;
    const float length = sqrtf(siftcu_square_distance(x, y));
    const float memory = course->standing < 0 ? SIFTCU_DEPARTURE_MEMORY : SIFTCU_CREEP_MEMORY;
    const float left = siftcu_lesser(memory * length - allowance * per_pixel, SIFTCU_MAX_DEPARTURE);
    const float share = left > 0.0f ? left / length : 0.0f;
    course->departure.x = share * x;
    course->departure.y = share * y;
    return left;
}

SIFTCU_STEP void siftcu_update_standing(const siftcu_tracking *tracking, siftcu_course *course, siftcu_pair pair,
                                        siftcu_point expected)
{
    const bool scene_moves =
        course->standing < 0 ||
        siftcu_square_distance(expected.x - pair.x1, expected.y - pair.y1) > SIFTCU_SURE_STEP * SIFTCU_SURE_STEP;
    course->is_overlay = scene_moves && siftcu_is_fixed_to_frame(pair, expected);
    const float departure = siftcu_update_departure(tracking, course, pair, expected);
    course->restlessness = siftcu_greater(departure, SIFTCU_RESTLESS_MEMORY * course->restlessness);
    if (course->standing < 0 && course->restlessness < 1.0f) /* it has come to rest, in a new place */
        course->departure.x = course->departure.y = 0.0f;
    course->standing = course->restlessness < 1.0f ? siftcu_clamp(course->standing + 1, 1, SIFTCU_FULL_STANDING) : -1;
}

/* (dx, dy) is how far it has come in so many frames, beyond the camera's motion. A dormant patch has been extrapolated,
 * so the innovation is spread over all the frames that it missed. Jitter would add up during such frames, and so counts
 * as no velocity. */
SIFTCU_STEP void siftcu_update_velocity(siftcu_course *course, float dx, float dy, float frames, float threshold)
{
    const float span = frames + (float)course->misses;
    const float vx = course->velocity.x + (dx - course->velocity.x * frames) / span;
    const float vy = course->velocity.y + (dy - course->velocity.y * frames) / span;
    const bool is_jitter = siftcu_square_distance(vx, vy) < SIFTCU_JITTER_SHARE * threshold * threshold;
    course->velocity.x = is_jitter ? 0.0f : vx;
    course->velocity.y = is_jitter ? 0.0f : vy;
}

/* A patch that was not found follows its prediction. */
SIFTCU_STEP void siftcu_advance_course(const siftcu_tracking *tracking, siftcu_course *course,
                                       siftcu_alignment alignment)
{
    const siftcu_tracking_state *state = tracking->state;
    if (!alignment.found) {
        const siftcu_affine predicted = siftcu_predict_patch(course, &state->motion, state->frames_back);
        const float step = sqrtf(siftcu_squared_step(siftcu_pair_of(course->warp, predicted)));
        course->slack += step > SIFTCU_SURE_STEP ? SIFTCU_DORMANT_ALLOWANCE * step : 0.0f;
        course->warp = predicted;
        course->misses++;
        return;
    }
    const siftcu_pair pair = siftcu_pair_of(course->warp, alignment.warp);
    const siftcu_point expected = siftcu_project(&state->motion, pair.x1, pair.y1);
    if (state->is_measured)
        siftcu_update_standing(tracking, course, pair, expected);
    siftcu_update_velocity(course, pair.x2 - expected.x, pair.y2 - expected.y, (float)state->frames_back,
                           tracking->camera.ransac.threshold);
    course->warp = alignment.warp;
    course->slack = 0.0f;
    course->misses = 0;
}

#endif
