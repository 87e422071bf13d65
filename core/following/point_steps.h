/* The steps that follow chosen points: see points.h. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_STEPS_H
#define SIFTCU_CORE_FOLLOWING_POINT_STEPS_H

#include "core/following/point_course.h"

/* For a CUDA warp: what a point that was found has learnt of its look. */
SIFTCU_STEP void siftcu_learn_look(const siftcu_points_job *job, int slot, siftcu_affine warp)
{
    const siftcu_patch_source *source = &job->tracked.source;
    siftcu_point_state *point = &job->points.states[slot];
    const float misfit = siftcu_update_appearance(&job->points.appearances[slot], source, warp, point->contrast);
    const siftcu_affine anchor_warp = siftcu_scale_patch(warp, point->anchor_share);
    const bool gets_anchor = !point->has_anchor && siftcu_is_clear_of_border(source, anchor_warp, SIFTCU_ANCHOR_MARGIN);
    siftcu_warp_sync();
    if (gets_anchor)
        siftcu_make_anchor(&job->points.anchors[slot], source, anchor_warp);
    if (siftcu_lane() > 0)
        return;
    point->has_anchor |= gets_anchor;
    point->usual_misfit += SIFTCU_MISFIT_RATE * (misfit - point->usual_misfit);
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
    if (finding.found)
        siftcu_learn_look(job, slot, finding.warp);
    siftcu_warp_sync();
    if (siftcu_lane() > 0)
        return;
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

/* Starts the points that are new in this frame, and ends the others if it begins a shot.
 * Threads: wide. A CUDA warp to a point.
 * Memory:  a new point makes up to 9 templates, and reads all the frame's features. */
SIFTCU_STEP void siftcu_start_points(const siftcu_points_job *job, siftcu_part part)
{
    SIFTCU_FOR_WARPS (i, job->points.counts->entries, part) {
        const siftcu_point_entry entry = job->points.entries[i];
        siftcu_point_state *point = &job->points.states[entry.slot];
        if (entry.is_new) {
            const siftcu_point_state started = siftcu_start_point(job, entry.choice, entry.slot);
            if (siftcu_lane() == 0)
                *point = started;
        } else if (siftcu_lane() == 0 && job->tracked.tracking.state->starts_afresh && siftcu_is_followed(point)) {
            point->sighting = SIFTCU_SIGHTING_ENDED;
        }
    }
}

/* Follows the others into it, and writes the results of all.
 * Threads: wide. A CUDA warp to a point, whose first lane writes.
 * Memory:  reads a point's anchor, 3 KiB, and reads and writes its appearance, 2 KiB. */
SIFTCU_STEP void siftcu_follow_points(const siftcu_points_job *job, siftcu_part part)
{
    const siftcu_points *points = &job->points;
    SIFTCU_FOR_WARPS (i, points->counts->entries, part) {
        const siftcu_point_entry entry = points->entries[i];
        if (!entry.is_new && siftcu_is_followed(&points->states[entry.slot]))
            siftcu_follow_point(job, entry.slot);
        siftcu_warp_sync();
        if (siftcu_lane() > 0)
            continue;
        points->entries[i].is_new = false;
        points->results[i] = siftcu_describe_point(&job->tracked, &points->states[entry.slot], entry.choice.id);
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
