/* The last steps of tracking a frame: starting tracks, writing the points and the new order of the slots, and making
 * templates.
 *
 * The new order lists, one after another:
 *     the tracks that have had a point before, and are kept
 *     those that get their first
 *     those on trial
 *     the slots of the tracks that have just ended
 *     the free slots of the old order, but for its first ones, which the new tracks take */
#ifndef SIFTCU_CORE_TRACKING_PUBLISH_H
#define SIFTCU_CORE_TRACKING_PUBLISH_H

#include "core/tracking/budget.h"

SIFTCU_STEP void siftcu_write_point(const siftcu_tracking_job *job, const siftcu_track *track, int point_index)
{
    const siftcu_affine warp = track->course.warp;
    const siftcu_keypoint keypoint = {warp.x, warp.y, track->scale_per_radius * siftcu_patch_radius(warp),
                                      siftcu_patch_angle(warp), track->response};
    const bool linked = track->point_index >= 0;
    const int age = track->age - track->trial_frames;
    const siftcu_track_point point = {track->id,
                                      keypoint,
                                      age,
                                      track->point_index,
                                      linked ? track->previous.x : warp.x,
                                      linked ? track->previous.y : warp.y,
                                      age > 0 && track->course.standing > 0};
    job->points[point_index] = point;
    job->point_errors[point_index] = siftcu_estimate_error(track);
    job->point_keypoints[point_index] = keypoint;
}

SIFTCU_STEP siftcu_track siftcu_start_track(const siftcu_tracking *tracking, siftcu_keypoint feature)
{
    siftcu_track track;
    memset(&track, 0, sizeof track);
    track.id = SIFTCU_NO_ID;
    track.course.warp = siftcu_first_patch(tracking, feature);
    track.scale_per_radius = feature.scale / siftcu_patch_radius(track.course.warp);
    track.response = feature.response;
    track.observations = 1;
    track.point_index = -1;
    track.template_is_stale = true;
    return track;
}

/* When no tracks are carried over, any order will do, so the first frame needs none. */
SIFTCU_STEP int siftcu_slot_in_old_order(const siftcu_tracking *tracking, int index)
{
    return tracking->state->carried_count ? tracking->orders[!tracking->state->current_order][index] : index;
}

SIFTCU_STEP int siftcu_sum_quotas(const int *quotas, int first, int end)
{
    int sum = 0;
    for (int kind = first; kind < end; kind++)
        sum += quotas[kind];
    return sum;
}

/* Where a candidate goes. An index is -1 if it has none. */
typedef struct siftcu_placing {
    int slot, order_index, point_index;
    bool is_kept;
} siftcu_placing;

SIFTCU_STEP siftcu_placing siftcu_place_candidate(const siftcu_tracking *tracking, int index)
{
    const siftcu_tracking_state *state = tracking->state;
    const int *shown = state->quotas.shown, *kept = state->quotas.kept, kind = tracking->classes[index];
    const siftcu_ranks ranks = siftcu_ranks_before(tracking, index);
    bool is_shown = false, is_kept = false;
    for (int k = 0; k < SIFTCU_CLASSES; k++) { /* an index that is not constant would put the ranks in memory */
        is_shown |= k == kind && ranks.of[k] < shown[k];
        is_kept |= k == kind && ranks.of[k] < kept[k];
    }
    const int old_before = siftcu_count_within(&ranks, kept, 0, SIFTCU_FIRST_UNNAMED);
    const int trials_before = siftcu_count_within(&ranks, kept, SIFTCU_FIRST_UNNAMED, SIFTCU_FIRST_FEATURE);
    const int started_before = siftcu_count_within(&ranks, kept, SIFTCU_FIRST_FEATURE, SIFTCU_CLASSES);
    const int named_before = siftcu_count_within(&ranks, shown, SIFTCU_FIRST_UNNAMED, SIFTCU_CLASSES);
    const int old_tracks = siftcu_sum_quotas(kept, 0, SIFTCU_FIRST_UNNAMED);
    const bool is_feature = index >= state->carried_count;

    siftcu_placing placing = {-1, -1, -1, is_kept};
    if (is_feature && !is_kept)
        return placing;
    placing.slot = siftcu_slot_in_old_order(tracking, is_feature ? state->carried_count + started_before : index);
    if (!is_kept) {
        placing.order_index = state->track_count + index - old_before - trials_before;
    } else if (kind < SIFTCU_FIRST_UNNAMED) {
        placing.order_index = old_before;
        placing.point_index = is_shown ? siftcu_count_within(&ranks, shown, 0, SIFTCU_FIRST_UNNAMED) : -1;
    } else if (is_shown) {
        placing.order_index = old_tracks + named_before;
        placing.point_index = state->continued + named_before;
    } else {
        placing.order_index = old_tracks + state->named + trials_before + started_before - named_before;
    }
    return placing;
}

/* Also lists the track's slot if it needs a new template. */
SIFTCU_STEP void siftcu_publish_candidate(const siftcu_tracking_job *job, int index)
{
    const siftcu_tracking *tracking = &job->tracking;
    siftcu_tracking_state *state = tracking->state;
    const siftcu_placing placing = siftcu_place_candidate(tracking, index);
    if (placing.slot >= 0)
        tracking->orders[state->current_order][placing.order_index] = placing.slot;
    if (!placing.is_kept)
        return;

    const int feature = index - state->carried_count;
    siftcu_track track =
        feature >= 0 ? siftcu_start_track(tracking, job->frame.features[feature]) : tracking->tracks[placing.slot];
    if (placing.point_index >= state->continued) {
        track.id = state->next_id - state->named + placing.point_index - state->continued;
        track.trial_frames = track.age;
        track.is_pioneer = tracking->classes[index] == SIFTCU_LONE_TRIAL;
        track.drift = 0.0f; /* its point of the scene is the one that it is on now */
    }
    if (placing.point_index >= 0)
        siftcu_write_point(job, &track, placing.point_index);
    track.point_index = placing.point_index;
    tracking->tracks[placing.slot] = track;
    if (track.template_is_stale && !track.course.misses)
        tracking->stale_slots[siftcu_atomic_increment(&state->stale_count)] = placing.slot;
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
    const int candidates = siftcu_count_candidates(job);
    const int used_slots =
        state->carried_count + siftcu_sum_quotas(state->quotas.kept, SIFTCU_FIRST_FEATURE, SIFTCU_CLASSES);
    SIFTCU_FOR_EACH (i, candidates + tracking->slot_count - used_slots, part) {
        const int free_index = used_slots + i - candidates;
        if (i < candidates)
            siftcu_publish_candidate(job, i);
        else
            tracking->orders[state->current_order][free_index] = siftcu_slot_in_old_order(tracking, free_index);
    }
}

/* For a CUDA warp. The probes come first, and then the stale tracks. */
SIFTCU_STEP void siftcu_renew_patch(const siftcu_tracking_job *job, int item, int probes)
{
    const siftcu_tracking *tracking = &job->tracking;
    const bool is_probe = item < probes;
    const int slot = is_probe ? item : tracking->stale_slots[item - probes];
    if (is_probe && !tracking->probes[slot].is_due)
        return;
    siftcu_template *templ = is_probe ? &tracking->probes[slot].templ : &tracking->templates[slot];
    const siftcu_affine warp = is_probe ? tracking->probes[slot].course.warp : tracking->tracks[slot].course.warp;
    siftcu_make_template(templ, &job->source, warp, siftcu_free_damping(),
                         is_probe || tracking->tracks[slot].observations == 1);
}

/* Copies the state for later stages and the points for the caller, and makes the templates that are new or stale.
 * Threads: wide. A thread to a word of each copy; then a CUDA warp to a template.
 * Memory:  a template takes 7 reads of the pyramid for each sample. */
SIFTCU_STEP void siftcu_make_templates(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    siftcu_copy_words(job->final_state, tracking->state, sizeof *job->final_state, part);
    if (!tracking->state->is_next_reference)
        return;
    const size_t points = *job->point_count;
    siftcu_copy_words(job->destination->records, job->points, points * sizeof *job->points, part);
    siftcu_copy_words(job->destination->errors, job->point_errors, points * sizeof *job->point_errors, part);
    const int probes = siftcu_count_probes(tracking);
    SIFTCU_FOR_WARPS (i, probes + tracking->state->stale_count, part)
        siftcu_renew_patch(job, i, probes);
}

#endif
