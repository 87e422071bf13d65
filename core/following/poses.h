/* Proposing a surface's poses in a new frame, and choosing among them once they are fitted. */
#ifndef SIFTCU_CORE_FOLLOWING_POSES_H
#define SIFTCU_CORE_FOLLOWING_POSES_H

#include "core/following/camera_step.h"
#include "core/following/pose_fit.h"
#include "core/geometry/homography.h"

enum {
    SIFTCU_MIN_POSE_INLIERS = 6,   /* since four fit any pose */
    SIFTCU_AMPLE_POSE_MATCHES = 6, /* that fit perfectly. With fewer, the hypothesis is better left unrefined */
};

/* Of the tiles in view, to go on with a surface where it was expected, and to believe it anywhere else. */
#define SIFTCU_MIN_SUPPORT 0.2f
#define SIFTCU_MIN_FRESH_SUPPORT 0.3f

#define SIFTCU_BETTER_SUPPORT 1.3f /* times that of a likelier pose, for another to take its place */
#define SIFTCU_MAX_UNCERTAINTY 0.01f

/* As shares of the surface's diagonal. Poses as close as the first converge to the same fit. One that is further than
 * the second from where the surface is expected, beyond its slack, is of something like it, such as the next window
 * along. The third is its slack until its speed is known. */
#define SIFTCU_SAME_POSE 0.01f
#define SIFTCU_MAX_LEAP 0.1f
#define SIFTCU_FIRST_SLACK 0.5f

#define SIFTCU_SLACK_PER_STEP 2.0f /* of its own, in each frame: it may turn right round */

#define SIFTCU_TREMOR 0.05f /* in pixels: a surface that seems to have moved less is still */

/* A pose is as loose as its surface has lately been lively, so that a still one does not tremble where it is partly
 * hidden. One that was not expected is as loose as the last. */
#define SIFTCU_LEAST_LOOSENESS 0.002f
#define SIFTCU_LOOSENESS_PER_LIVELINESS 2.0f
#define SIFTCU_LIVELINESS_RATE 0.3f
#define SIFTCU_FRESH_LOOSENESS 0.1f

/* The homography fits four matches by construction and the similarity two, so this is the latter's due. */
#define SIFTCU_SIMILARITY_BONUS 1.5f

SIFTCU_STEP float siftcu_pose_support(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    const float threshold = ((const siftcu_fitting *)data)->ransac.threshold;
    const bool is_similarity = hypothesis->parameters[6] == 0.0f && hypothesis->parameters[7] == 0.0f;
    const float support =
        siftcu_greater(1.0f - siftcu_homography_error(data, hypothesis, index) / (threshold * threshold), 0.0f);
    return is_similarity ? SIFTCU_SIMILARITY_BONUS * support : support;
}

SIFTCU_STEP siftcu_estimator siftcu_pose_estimator(void)
{
    const siftcu_estimator estimator = {SIFTCU_HOMOGRAPHY_SAMPLE,    SIFTCU_TWO_VIEW_PARAMETERS,
                                        siftcu_solve_similarity_too, siftcu_homography_error,
                                        siftcu_refine_homography,    siftcu_pose_support};
    return estimator;
}

SIFTCU_STEP siftcu_point siftcu_surface_centre(const siftcu_surface_state *state, const siftcu_mat3 *pose)
{
    const siftcu_matrix matrix = siftcu_narrow_matrix(pose->m);
    return siftcu_project(&matrix, state->centre.x, state->centre.y);
}

/* In pixels: how far apart two poses put a corner, at most. */
SIFTCU_STEP float siftcu_pose_distance(const siftcu_surface_state *state, const siftcu_mat3 *a, const siftcu_mat3 *b)
{
    float distance = 0.0f;
    for (int corner = 0; corner < 4; corner++) {
        const siftcu_point from = siftcu_surface_corner(state, a, corner), to = siftcu_surface_corner(state, b, corner);
        distance = fmaxf(distance, hypotf(to.x - from.x, to.y - from.y));
    }
    return distance;
}

SIFTCU_STEP float siftcu_surface_diagonal(const siftcu_surface_state *state, const siftcu_mat3 *pose)
{
    const siftcu_point from = siftcu_surface_corner(state, pose, 0), to = siftcu_surface_corner(state, pose, 2);
    return hypotf(to.x - from.x, to.y - from.y);
}

SIFTCU_STEP bool siftcu_is_sound_pose(const siftcu_surface_state *state, const siftcu_mat3 *pose)
{
    const siftcu_matrix matrix = siftcu_narrow_matrix(pose->m);
    bool is_sound = true;
    for (int corner = 0; corner < 4; corner++)
        is_sound &= siftcu_projects_soundly(&matrix, state->corners[corner].x, state->corners[corner].y);
    return is_sound;
}

SIFTCU_STEP bool siftcu_is_expected(const siftcu_surface_state *state, int kind)
{
    return kind != SIFTCU_MATCHED_POSE && state->sighting == SIFTCU_SIGHTING_SEEN;
}

/* For one thread. The pose is `motion` after `from`. It is left out if it is no view, or is much like an earlier one.
 */
SIFTCU_STEP void siftcu_propose_pose(const siftcu_surface_data *surface, int kind, bool exists, siftcu_mat3 motion,
                                     siftcu_mat3 from)
{
    const siftcu_surface_state *state = surface->state;
    siftcu_pose *pose = &surface->poses[kind];
    pose->proposed = pose->fitted = siftcu_normalise_pose(siftcu_multiply_3x3(motion, from), state);
    for (int k = 0; k < SIFTCU_POSE_PARAMETERS; k++)
        pose->parameters[k] = 0.0f;
    pose->is_alive = exists && siftcu_is_sound_pose(state, &pose->proposed);
    pose->tiles_in_view = 0;
    pose->looseness = siftcu_is_expected(state, kind)
                          ? SIFTCU_LEAST_LOOSENESS + SIFTCU_LOOSENESS_PER_LIVELINESS * state->liveliness
                          : SIFTCU_FRESH_LOOSENESS;
    const float same = SIFTCU_SAME_POSE * siftcu_surface_diagonal(state, &pose->proposed);
    for (const siftcu_pose *earlier = surface->poses; earlier < pose; earlier++)
        pose->is_alive &= !earlier->is_alive || siftcu_pose_distance(state, &earlier->proposed, &pose->proposed) > same;
}

SIFTCU_STEP siftcu_mat3 siftcu_widen_matrix(const float *entries)
{
    siftcu_mat3 matrix;
    for (int i = 0; i < 9; i++)
        matrix.m[i] = entries[i];
    return matrix;
}

/* Adds a frame's slack. */
SIFTCU_STEP void siftcu_loosen_place(siftcu_surface_state *state, const siftcu_surfaces_job *job,
                                     const siftcu_mat3 *camera)
{
    const siftcu_mat3 carried = siftcu_multiply_3x3(*camera, state->pose);
    const siftcu_point from = siftcu_surface_centre(state, &state->pose), to = siftcu_surface_centre(state, &carried);
    state->slack += SIFTCU_SLACK_PER_STEP * state->speed +
                    siftcu_camera_slack(job->camera, &job->source, hypotf(to.x - from.x, to.y - from.y));
}

/* For a block. A region begins where it was chosen. */
SIFTCU_STEP void siftcu_propose_surface_poses(const siftcu_surfaces_job *job, const siftcu_surface_data *surface)
{
    const siftcu_fitting *fitting = &surface->registration.fitting;
    const float score = siftcu_best_score(&fitting->ransac);
    siftcu_mat3 matched = siftcu_widen_matrix(siftcu_best_hypothesis(&fitting->ransac)->parameters);
    if (score > SIFTCU_SIMILARITY_BONUS * SIFTCU_AMPLE_POSE_MATCHES)
        matched = siftcu_load_3x3(siftcu_ransac_refine(&fitting->ransac, siftcu_pose_estimator(), fitting).parameters);
    if (siftcu_block_thread() > 0)
        return;
    siftcu_surface_state *state = surface->state;
    const siftcu_mat3 unmoved = SIFTCU_MAT3_IDENTITY, camera = siftcu_widen_matrix(siftcu_camera_step(job->camera).m);
    const bool begins = !state->is_learnt && !state->is_target, was_seen = state->sighting == SIFTCU_SIGHTING_SEEN;
    state->has_place &= !job->camera->starts_afresh;
    if (state->has_place)
        siftcu_loosen_place(state, job, &camera);
    if (begins)
        siftcu_propose_pose(surface, SIFTCU_CARRIED_POSE, true, unmoved, unmoved);
    else
        siftcu_propose_pose(surface, SIFTCU_CARRIED_POSE, state->has_place,
                            was_seen ? siftcu_multiply_3x3(state->own_step, camera) : camera, state->pose);
    siftcu_propose_pose(surface, SIFTCU_REPEATED_POSE, state->has_place, was_seen ? state->whole_step : unmoved,
                        state->pose);
    siftcu_propose_pose(surface, SIFTCU_MATCHED_POSE,
                        !begins && score > 0.0f && state->sighting != SIFTCU_SIGHTING_PLAIN, matched, unmoved);
}

/* A target is its picture wherever that is, but it never goes from one copy straight to another. */
SIFTCU_STEP bool siftcu_is_within_reach(const siftcu_surface_data *surface, const siftcu_pose *pose)
{
    const siftcu_surface_state *state = surface->state;
    if (!state->has_place || (state->is_target && state->sighting != SIFTCU_SIGHTING_SEEN))
        return true;
    const siftcu_mat3 *expected = &surface->poses[SIFTCU_CARRIED_POSE].proposed;
    return siftcu_pose_distance(state, expected, &pose->fitted) <
           SIFTCU_MAX_LEAP * siftcu_surface_diagonal(state, expected) + state->slack;
}

SIFTCU_STEP bool siftcu_is_borne_out(const siftcu_surface_data *surface, int kind)
{
    const siftcu_surface_state *state = surface->state;
    const siftcu_pose *pose = &surface->poses[kind];
    return pose->is_alive &&
           pose->support > (siftcu_is_expected(state, kind) ? SIFTCU_MIN_SUPPORT : SIFTCU_MIN_FRESH_SUPPORT) &&
           pose->inliers >= SIFTCU_MIN_POSE_INLIERS && pose->uncertainty < SIFTCU_MAX_UNCERTAINTY &&
           siftcu_is_sound_pose(state, &pose->fitted) &&
           (kind == SIFTCU_CARRIED_POSE || siftcu_is_within_reach(surface, pose));
}

/* NULL if the surface is hidden. */
SIFTCU_STEP const siftcu_pose *siftcu_choose_pose(const siftcu_surface_data *surface)
{
    const siftcu_pose *best = NULL;
    for (int kind = 0; kind < SIFTCU_POSES; kind++)
        if (siftcu_is_borne_out(surface, kind) &&
            (!best || surface->poses[kind].support > SIFTCU_BETTER_SUPPORT * best->support))
            best = &surface->poses[kind];
    return best;
}

/* The similarity of the frame that best takes one pose to another. The rest of a step is mostly noise. */
SIFTCU_STEP siftcu_mat3 siftcu_step_between(const siftcu_surface_state *state, const siftcu_mat3 *from,
                                            const siftcu_mat3 *to)
{
    siftcu_pair diagonal[2];
    for (int i = 0; i < 2; i++) {
        const siftcu_point before = siftcu_surface_corner(state, from, 2 * i),
                           after = siftcu_surface_corner(state, to, 2 * i);
        const siftcu_pair pair = {before.x, before.y, after.x, after.y};
        diagonal[i] = pair;
    }
    return siftcu_solve_two_point(diagonal[0], diagonal[1]);
}

SIFTCU_STEP void siftcu_record_pose(siftcu_surface_state *state, const siftcu_pose *chosen, const siftcu_mat3 *camera)
{
    const siftcu_mat3 *pose = &chosen->fitted;
    const float *p = chosen->parameters, departure = fmaxf(hypotf(p[0], p[3]), hypotf(p[1], p[4]));
    state->liveliness += SIFTCU_LIVELINESS_RATE * (departure - state->liveliness);
    const siftcu_mat3 unmoved = SIFTCU_MAT3_IDENTITY, carried = siftcu_multiply_3x3(*camera, state->pose);
    const bool has_step = state->has_place && state->sighting == SIFTCU_SIGHTING_SEEN;
    state->own_step = has_step ? siftcu_step_between(state, &carried, pose) : unmoved;
    state->whole_step = has_step ? siftcu_step_between(state, &state->pose, pose) : unmoved;
    if (!has_step || siftcu_pose_distance(state, &state->pose, pose) > SIFTCU_TREMOR)
        state->pose = *pose;
    const siftcu_point from = siftcu_surface_centre(state, &carried), to = siftcu_surface_centre(state, pose);
    state->speed = has_step ? fmaxf(hypotf(to.x - from.x, to.y - from.y) - SIFTCU_SURE_STEP, 0.0f) : 0.0f;
    state->slack = has_step ? 0.0f : SIFTCU_FIRST_SLACK * siftcu_surface_diagonal(state, pose);
    state->has_place = true;
    state->sighting = SIFTCU_SIGHTING_SEEN;
}

/* A hidden surface goes with the camera. */
SIFTCU_STEP void siftcu_record_miss(siftcu_surface_state *state, const siftcu_mat3 *camera)
{
    if (state->sighting != SIFTCU_SIGHTING_PLAIN)
        state->sighting = state->is_learnt || state->is_target ? SIFTCU_SIGHTING_HIDDEN : SIFTCU_SIGHTING_PLAIN;
    const siftcu_mat3 carried = siftcu_normalise_pose(siftcu_multiply_3x3(*camera, state->pose), state);
    state->has_place = state->has_place && siftcu_is_sound_pose(state, &carried);
    if (state->has_place)
        state->pose = carried;
}

/* For one thread. */
SIFTCU_STEP void siftcu_conclude_surface(const siftcu_surfaces_job *job, const siftcu_surface_data *surface,
                                         siftcu_surface *out)
{
    siftcu_surface_state *state = surface->state;
    const siftcu_mat3 camera = siftcu_widen_matrix(siftcu_camera_step(job->camera).m);
    const siftcu_pose *pose = siftcu_choose_pose(surface);
    if (pose)
        siftcu_record_pose(state, pose, &camera);
    else
        siftcu_record_miss(state, &camera);
    state->is_learnt = true;
    state->chosen_pose = pose ? (int)(pose - surface->poses) : 0;

    siftcu_surface report = {state->id, state->sighting, siftcu_no_fit(0), {{0}}};
    if (pose) {
        const siftcu_fit fit = {true, pose->tiles_in_view, pose->inliers, pose->error, {0}};
        report.fit = fit;
        for (int i = 0; i < 9; i++)
            report.fit.matrix[i] = state->pose.m[i];
        siftcu_normalise_matrix(report.fit.matrix);
        for (int i = 0; i < 4; i++) {
            const siftcu_point corner = siftcu_surface_corner(state, &state->pose, i);
            report.corners[i][0] = corner.x;
            report.corners[i][1] = corner.y;
        }
    }
    *out = report;
}

#endif
