/* The last steps of tracking a frame: starting tracks, writing the points and the new order of the slots, and making
 * the frame the reference.
 *
 * The new order lists, one after another:
 *     the tracks that are kept
 *     the new tracks, which take the first free slots of the old order
 *     the slots of the tracks that have just ended
 *     the other free slots */
#ifndef SIFTCU_CORE_TRACKING_PUBLISH_H
#define SIFTCU_CORE_TRACKING_PUBLISH_H

#include "core/tracking/budget.h"

/* Also lists the track's slot if it needs a new template. */
SIFTCU_STEP void siftcu_write_point(const siftcu_tracking_job *job, int slot, int point_index)
{
    siftcu_track *track = &job->tracking.tracks[slot];
    const siftcu_affine warp = track->warp;
    const siftcu_keypoint keypoint = {warp.x, warp.y, track->scale_per_radius * siftcu_patch_radius(warp),
                                      atan2f(warp.uy - warp.vx, warp.ux + warp.vy), track->response};
    const bool linked = track->point_index >= 0;
    const siftcu_track_point point = {track->id,
                                      keypoint,
                                      track->age,
                                      track->point_index,
                                      linked ? track->previous.x : warp.x,
                                      linked ? track->previous.y : warp.y,
                                      track->background};
    job->points[point_index] = point;
    job->point_errors[point_index] = sqrtf(fmaxf(track->last_residual, 1e-4f));
    job->point_keypoints[point_index] = keypoint;
    track->point_index = point_index;
    track->hidden_frames = 0;
    if (track->template_is_stale)
        job->tracking.stale_slots[siftcu_atomic_increment(&job->tracking.state->stale_count)] = slot;
}

/* When no tracks are carried over, any order will do, so the first frame needs none. */
SIFTCU_STEP int siftcu_slot_in_old_order(const siftcu_tracking *tracking, int index)
{
    return tracking->state->carried_count ? tracking->orders[!tracking->state->current_order][index] : index;
}

/* Past the budget, a track that was observed has no point. Past as many such tracks again, it ends. */
SIFTCU_STEP void siftcu_keep_or_end_track(const siftcu_tracking_job *job, int index)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    const int status = tracking->flags[index], slot = siftcu_slot_in_old_order(tracking, index);
    const int budget = tracking->budget;
    const int points_before = siftcu_min(siftcu_flags_before(tracking, index, SIFTCU_FLAG_OBSERVED), budget);
    const int kept_before = siftcu_min(siftcu_flags_before(tracking, index, SIFTCU_FLAG_ALIVE), points_before + budget);
    const bool has_point = status == SIFTCU_TRACK_OBSERVED && points_before < budget;
    const bool is_kept = has_point || (status != SIFTCU_TRACK_ENDED && kept_before - points_before < budget);
    tracking->orders[state->current_order][is_kept ? kept_before : state->track_count + index - kept_before] = slot;
    if (has_point)
        siftcu_write_point(job, slot, points_before);
    else
        tracking->tracks[slot].point_index = -1;
}

/* Starts a track at a feature, if the budget reaches it. */
SIFTCU_STEP void siftcu_start_track(const siftcu_tracking_job *job, int index)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    int isolation = 0;
    for (int flags = tracking->flags[index]; flags > 1; flags >>= 1)
        isolation++;
    if (!isolation)
        return;
    const int rank = state->first_ranks[isolation] + siftcu_flags_before(tracking, index, isolation);
    if (rank >= state->started)
        return;

    const siftcu_keypoint feature = job->frame.features[index - state->carried_count];
    const int slot = siftcu_slot_in_old_order(tracking, state->carried_count + rank);
    siftcu_track track;
    memset(&track, 0, sizeof track);
    track.id = state->next_id - state->started + rank;
    track.warp = siftcu_first_patch(tracking, feature);
    track.scale_per_radius = feature.scale / tracking->patch_radius;
    track.response = feature.response;
    track.observations = 1;
    track.point_index = -1;
    track.template_is_stale = true;
    tracking->tracks[slot] = track;
    tracking->orders[state->current_order][state->kept + rank] = slot;
    siftcu_write_point(job, slot, state->continued + rank);
}

/* Writes the points and the new order, and starts the new tracks.
 * Threads: wide. A thread to a candidate, and then to each slot that stays free.
 * Memory:  tracks are read and written by slot, and so scattered. Neighbouring threads write neighbouring points. */
SIFTCU_STEP void siftcu_publish_points(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    if (!state->is_next_reference)
        return;
    const int candidates = siftcu_count_candidates(job), used_slots = state->carried_count + state->started;
    SIFTCU_FOR_EACH (i, candidates + SIFTCU_SLOTS_PER_POINT * tracking->budget - used_slots, part) {
        if (i < state->carried_count) {
            siftcu_keep_or_end_track(job, i);
        } else if (i < candidates) {
            siftcu_start_track(job, i);
        } else {
            const int free_index = used_slots + i - candidates;
            tracking->orders[state->current_order][free_index] = siftcu_slot_in_old_order(tracking, free_index);
        }
    }
}

/* Neighbouring threads copy neighbouring words, which matters most across the bus. */
SIFTCU_STEP void siftcu_copy_words(void *to, const void *from, size_t bytes, siftcu_part part)
{
    SIFTCU_FOR_EACH (i, (int)(bytes / sizeof(uint32_t)), part)
        ((uint32_t *)to)[i] = ((const uint32_t *)from)[i];
}

/* Copies the points to the caller and the features to the reference, and makes the templates that are new or stale.
 * Threads: wide. A thread to a word of each copy; then a CUDA warp to a template.
 * Memory:  a template takes 5 reads of the pyramid for each sample. */
SIFTCU_STEP void siftcu_make_reference(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_registration *reference = &tracking->reference;
    if (!tracking->state->is_next_reference)
        return;
    const size_t features = *reference->count, points = *job->point_count;
    siftcu_copy_words(job->destination->records, job->points, points * sizeof *job->points, part);
    siftcu_copy_words(job->destination->errors, job->point_errors, points * sizeof *job->point_errors, part);
    siftcu_copy_words(reference->keypoints, job->frame.features, features * sizeof *job->frame.features, part);
    siftcu_copy_words(reference->descriptors, job->frame.descriptors, features * SIFTCU_DESCRIPTOR_BYTES, part);
    SIFTCU_FOR_WARPS (i, tracking->state->stale_count, part) {
        const int slot = tracking->stale_slots[i];
        siftcu_make_template(&tracking->templates[slot], job, &tracking->tracks[slot]);
    }
}

#endif
