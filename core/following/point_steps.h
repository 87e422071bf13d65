/* The steps that follow chosen points: see points.h. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_STEPS_H
#define SIFTCU_CORE_FOLLOWING_POINT_STEPS_H

#include "core/following/point_course.h"

#define SIFTCU_STILL_STEP 0.03f /* in radii */

/* What stays put in the frame has no cause to change its look. If it does, something is creeping over it. */
SIFTCU_STEP bool siftcu_may_learn(const siftcu_point_state *point, siftcu_finding finding)
{
    return siftcu_is_sure(finding) || siftcu_radii_between(point->course.warp, finding.warp) > SIFTCU_STILL_STEP;
}

/* For a CUDA warp. Every lane reads the point's state, and only then does the first write it. */
SIFTCU_STEP void siftcu_follow_point(const siftcu_points_job *job, int slot)
{
    const siftcu_tracking_job *tracked = &job->tracked;
    siftcu_point_state *point = &job->points.states[slot];
    const siftcu_matrix camera = siftcu_camera_step(tracked->tracking.state);
    const siftcu_affine predicted = siftcu_predict_point(point, &camera);
    const bool is_sound = siftcu_is_sound_prediction(&tracked->source, predicted);
    const siftcu_affine expected = is_sound ? predicted : point->course.warp;
    const siftcu_finding finding = siftcu_search_for_point(job, slot, expected);
    float misfit = point->usual_misfit;
    if (finding.found && siftcu_may_learn(point, finding))
        misfit =
            siftcu_update_appearance(&job->points.appearances[slot], &tracked->source, finding.warp, point->contrast);
    siftcu_warp_sync();
    if (siftcu_lane() > 0)
        return;
    point->has_twin |= siftcu_sees_twin(job, slot, expected, finding.found ? &finding.warp : NULL);
    point->usual_misfit += SIFTCU_MISFIT_RATE * (misfit - point->usual_misfit);
    if (finding.found)
        siftcu_record_finding(point, &tracked->tracking, &camera, finding);
    else
        siftcu_record_absence(point, tracked, &camera, expected);
    if (!is_sound && !finding.found)
        siftcu_lose_place(point, &tracked->source);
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

SIFTCU_STEP bool siftcu_is_followed(const siftcu_point_state *point)
{
    return point->sighting == SIFTCU_SIGHTING_SEEN || point->sighting == SIFTCU_SIGHTING_HIDDEN;
}

/* Lists the points that go on into the frame, and decides whether to match their landmarks.
 * Threads: wide. A thread to a point. The agenda's order makes no difference to any result.
 * Memory:  states are read by slot, and so may be scattered. */
SIFTCU_STEP void siftcu_plan_points(const siftcu_points_job *job, siftcu_part part)
{
    const siftcu_points *points = &job->points;
    siftcu_point_schedule *schedule = points->schedule;
    const siftcu_point_counts counts = *points->counts;
    SIFTCU_FOR_EACH (i, counts.entries, part) {
        const siftcu_point_entry entry = points->entries[i];
        siftcu_point_state *point = &points->states[entry.slot];
        if (entry.is_new || !siftcu_is_followed(point))
            continue;
        if (job->tracked.tracking.state->starts_afresh)
            point->sighting = SIFTCU_SIGHTING_ENDED;
        else if (point->course.standing <= 0 || point->course.misses)
            points->agenda[siftcu_atomic_increment(&schedule->slow)] = entry.slot;
        else
            points->agenda[counts.entries - 1 - siftcu_atomic_increment(&schedule->quick)] = entry.slot;
    }
    SIFTCU_FOR_EACH (only, 1, part) {
        const bool is_due = ++schedule->frames_unmatched * SIFTCU_LANDMARKS_PER_FRAME >= counts.slots;
        schedule->matched = is_due ? counts.slots : 0;
        schedule->frames_unmatched *= !is_due;
    }
}

/* For a CUDA warp: the next place in the agenda that no other has taken. */
SIFTCU_STEP int siftcu_take_next(siftcu_point_schedule *schedule)
{
    return (int)siftcu_warp_least(siftcu_lane() ? UINT32_MAX : (uint32_t)siftcu_atomic_increment(&schedule->taken));
}

/* Follows those points.
 * Threads: wide. A CUDA warp to a point.
 * Memory:  reads a point's anchor, 3 KiB, and reads and writes its appearance, 2 KiB. */
SIFTCU_STEP void siftcu_follow_points(const siftcu_points_job *job, siftcu_part part)
{
    (void)part;
    const siftcu_points *points = &job->points;
    const int slow = points->schedule->slow, count = slow + points->schedule->quick,
              gap = points->counts->entries - count;
    for (int i = siftcu_take_next(points->schedule); i < count; i = siftcu_take_next(points->schedule))
        siftcu_follow_point(job, points->agenda[i < slow ? i : i + gap]);
}

/* For a CUDA warp. A point that was chosen at the border gets its anchor once it has come clear. */
SIFTCU_STEP void siftcu_complete_start(const siftcu_points_job *job, int slot)
{
    siftcu_point_state *point = &job->points.states[slot];
    const siftcu_affine warp = siftcu_scale_patch(point->course.warp, point->anchor_share);
    if (point->has_anchor || point->sighting != SIFTCU_SIGHTING_SEEN ||
        !siftcu_is_clear_of_border(&job->tracked.source, warp, SIFTCU_ANCHOR_MARGIN))
        return;
    point->has_anchor = siftcu_make_anchor(&job->points.anchors[slot], &job->tracked.source, warp);
}

/* Starts the points that are new in this frame.
 * Threads: wide. A CUDA warp to a point.
 * Memory:  a new point makes up to 8 templates, and reads all the frame's features. */
SIFTCU_STEP void siftcu_start_points(const siftcu_points_job *job, siftcu_part part)
{
    const siftcu_points *points = &job->points;
    SIFTCU_FOR_WARPS (i, points->counts->entries, part) {
        const siftcu_point_entry entry = points->entries[i];
        if (!entry.is_new) {
            siftcu_complete_start(job, entry.slot);
            continue;
        }
        const siftcu_point_state started = siftcu_start_point(job, entry.choice, entry.slot);
        if (siftcu_lane() == 0)
            points->states[entry.slot] = started;
    }
}

/* Writes the results of all, and clears the agenda.
 * Threads: wide. A thread to a point.
 * Memory:  states are read by slot, and so may be scattered. */
SIFTCU_STEP void siftcu_conclude_points(const siftcu_points_job *job, siftcu_part part)
{
    const siftcu_points *points = &job->points;
    SIFTCU_FOR_EACH (i, points->counts->entries, part) {
        const siftcu_point_entry entry = points->entries[i];
        points->entries[i].is_new = false;
        points->results[i] = siftcu_describe_point(&job->tracked, &points->states[entry.slot], entry.choice.id);
    }
    SIFTCU_FOR_EACH (only, 1, part)
        points->schedule->slow = points->schedule->quick = points->schedule->taken = 0;
}

/* Copies the results to the caller.
 * Threads: wide. A thread to a word.
 * Memory:  across the bus. */
SIFTCU_STEP void siftcu_report_points(const siftcu_points_job *job, siftcu_part part)
{
    siftcu_copy_words(job->report, job->points.results, job->points.counts->entries * sizeof *job->report, part);
}

#endif
