/* The steps that follow chosen points: see points.h. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_STEPS_H
#define SIFTCU_CORE_FOLLOWING_POINT_STEPS_H

#include "core/following/point_search.h"

SIFTCU_STEP void siftcu_record_finding(siftcu_point_state *point, const siftcu_tracking *tracking,
                                       const siftcu_matrix *camera, siftcu_finding finding)
{
    siftcu_course *course = &point->course;
    const siftcu_pair pair = siftcu_pair_of(course->warp, finding.warp);
    const siftcu_point carried = siftcu_project(camera, pair.x1, pair.y1);
    if (tracking->state->is_measured)
        siftcu_update_standing(tracking, course, pair, carried);
    siftcu_update_velocity(course, pair.x2 - carried.x, pair.y2 - carried.y, 1.0f, tracking->camera.ransac.threshold);
    const float rate = fmaxf(0.25f, 1.0f / (float)point->observations);
    point->cruise.x += rate * (course->velocity.x - point->cruise.x);
    point->cruise.y += rate * (course->velocity.y - point->cruise.y);
    point->step.x = course->misses ? course->velocity.x : pair.x2 - pair.x1;
    point->step.y = course->misses ? course->velocity.y : pair.y2 - pair.y1;
    point->drift = finding.is_anchored ? 0.0f : point->drift + 0.1f * 0.1f * finding.looseness * finding.looseness;
    const float in_radii = SIFTCU_ERROR_PER_LOOSENESS * sqrtf(finding.looseness * finding.looseness + point->drift);
    point->error = hypotf(SIFTCU_LEAST_ERROR, in_radii * siftcu_patch_radius(finding.warp));
    point->observations = siftcu_saturating_add(point->observations, 1);
    point->sighting = SIFTCU_SIGHTING_SEEN;
    course->warp = finding.warp;
    course->slack = 0.0f;
    course->misses = 0;
}

/* It follows its prediction. A still point's velocity is parallax, which lasts only as long as the camera's motion. */
SIFTCU_STEP void siftcu_record_absence(siftcu_point_state *point, const siftcu_tracking *tracking,
                                       const siftcu_matrix *camera, siftcu_affine expected)
{
    siftcu_course *course = &point->course;
    const siftcu_point carried = siftcu_project(camera, course->warp.x, course->warp.y);
    const float camera_step = hypotf(carried.x - course->warp.x, carried.y - course->warp.y);
    course->slack += siftcu_camera_slack(tracking->state, camera_step, tracking->width, tracking->height) +
                     0.3f * hypotf(point->cruise.x, point->cruise.y) + 0.01f * siftcu_patch_radius(course->warp);
    const float kept = course->standing > 0 ? 0.9f : 1.0f;
    course->velocity.x = kept * (course->misses ? course->velocity.x : point->cruise.x);
    course->velocity.y = kept * (course->misses ? course->velocity.y : point->cruise.y);
    if (siftcu_projects_soundly(camera, course->warp.x, course->warp.y))
        course->warp = expected;
    course->misses = siftcu_saturating_add(course->misses, 1);
    point->sighting = SIFTCU_SIGHTING_HIDDEN;
}

/* For a CUDA warp. */
SIFTCU_STEP void siftcu_follow_point(const siftcu_points_job *job, siftcu_point_state *point, int slot)
{
    const siftcu_tracking *tracking = &job->tracked.tracking;
    if (point->sighting == SIFTCU_SIGHTING_PLAIN || point->sighting == SIFTCU_SIGHTING_ENDED)
        return;
    if (tracking->state->starts_afresh) {
        point->sighting = SIFTCU_SIGHTING_ENDED;
        return;
    }
    siftcu_appearance *appearance = &job->points.appearances[slot];
    const siftcu_point_memory memory = {point, &job->points.anchors[slot], appearance, job->points.matches[slot]};
    const siftcu_matrix camera = siftcu_camera_step(tracking->state);
    const siftcu_affine expected = siftcu_predict_patch(&point->course, &camera, 1);
    const siftcu_finding finding = siftcu_search_for_point(&job->tracked, &memory, expected);
    if (!finding.found) {
        siftcu_record_absence(point, tracking, &camera, expected);
        return;
    }
    siftcu_update_appearance(appearance, &job->tracked.source, finding.warp, point->contrast,
                             finding.is_anchored ? 0.2f : 0.1f);
    siftcu_record_finding(point, tracking, &camera, finding);
}

SIFTCU_STEP siftcu_chosen_point siftcu_describe_point(const siftcu_tracking_job *job, const siftcu_point_state *point,
                                                      int64_t id)
{
    siftcu_chosen_point result = {id, point->sighting, 0, {0.0f, 0.0f, 0.0f, 0.0f, 0.0f}, 0.0f};
    if (point->sighting != SIFTCU_SIGHTING_SEEN)
        return result;
    const siftcu_affine warp = point->course.warp;
    const float x = fminf(fmaxf(warp.x, 0.0f), (float)(job->tracking.width - 1)),
                y = fminf(fmaxf(warp.y, 0.0f), (float)(job->tracking.height - 1));
    if (!siftcu_mask_allows(*job->frame.mask, x, y)) {
        result.sighting = SIFTCU_SIGHTING_HIDDEN;
        return result;
    }
    const siftcu_keypoint keypoint = {warp.x, warp.y, siftcu_patch_radius(warp) / SIFTCU_PATCH_SIGMAS,
                                      siftcu_patch_angle(warp), point->contrast};
    result.background = point->course.standing > 0;
    result.keypoint = keypoint;
    result.error = point->error;
    return result;
}

/* Starts the points that are new in this frame.
 * Threads: wide. A CUDA warp to a point.
 * Memory:  a point makes up to 8 templates and reads all the frame's features, but only once. */
SIFTCU_STEP void siftcu_start_points(const siftcu_points_job *job, siftcu_part part)
{
    SIFTCU_FOR_WARPS (i, job->points.counts->entries, part) {
        const siftcu_point_entry entry = job->points.entries[i];
        if (!entry.is_new)
            continue;
        const siftcu_point_state point = siftcu_start_point(job, entry);
        if (siftcu_lane() == 0)
            job->points.states[entry.slot] = point;
    }
}

/* Follows the others into it, and writes the results of all.
 * Threads: wide. A CUDA warp to a point, whose first lane writes.
 * Memory:  reads a point's anchor, 2 KiB, and reads and writes its appearance, 2 KiB. */
SIFTCU_STEP void siftcu_follow_points(const siftcu_points_job *job, siftcu_part part)
{
    const siftcu_points *points = &job->points;
    SIFTCU_FOR_WARPS (i, points->counts->entries, part) {
        const siftcu_point_entry entry = points->entries[i];
        siftcu_point_state point = points->states[entry.slot];
        if (!entry.is_new)
            siftcu_follow_point(job, &point, entry.slot);
        siftcu_warp_sync();
        if (siftcu_lane() > 0)
            continue;
        points->states[entry.slot] = point;
        points->entries[i].is_new = false;
        points->results[i] = siftcu_describe_point(&job->tracked, &point, entry.choice.id);
    }
}

/* Copies the results to the caller.
 * Threads: wide. A thread to a word.
 * Memory:  across the bus. */
SIFTCU_STEP void siftcu_report_points(const siftcu_points_job *job, siftcu_part part)
{
    siftcu_copy_words(job->report, job->points.results, job->points.counts->entries * sizeof *job->report, part);
}

#endif
