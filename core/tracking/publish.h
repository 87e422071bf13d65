/* The last steps of a turn: making the new line, starting tracks, writing the points, and making the frame the
 * reference. The new line has the tracks that are kept, then the new ones, in the first of the old line's free seats,
 * then the seats just given up, and then the other free ones. */
#ifndef SIFTCU_CORE_TRACKING_PUBLISH_H
#define SIFTCU_CORE_TRACKING_PUBLISH_H

#include "core/tracking/budget.h"

SIFTCU_STEP void siftcu_publish(const siftcu_tracking_job *job, int seat, int index)
{
    siftcu_track *track = &job->tracking.tracks[seat];
    const siftcu_warp warp = track->warp;
    const siftcu_keypoint keypoint = {warp.x, warp.y, track->scale_per_radius * siftcu_warp_radius(warp),
                                      atan2f(warp.uy - warp.vx, warp.ux + warp.vy), track->response};
    const bool linked = track->point_index >= 0;
    const siftcu_track_point point = {track->id,
                                      keypoint,
                                      track->age,
                                      track->point_index,
                                      linked ? track->previous_x : warp.x,
                                      linked ? track->previous_y : warp.y,
                                      track->background};
    job->points[index] = point;
    job->point_keypoints[index] = keypoint;
    track->point_index = index;
    if (track->anchor_worn)
        job->tracking.anchor_jobs[siftcu_atomic_increment(&job->tracking.state->anchor_jobs)] = seat;
}

/* With no tracks to keep, any order of the seats will do, and the first line is made so. */
SIFTCU_STEP int siftcu_old_seat(const siftcu_tracking *tracking, int place)
{
    return tracking->state->carried_count ? tracking->lines[!tracking->state->line][place] : place;
}

/* Past the budget, a track that was seen sleeps. Past as many sleepers again, it ends. */
SIFTCU_STEP void siftcu_pass_on_track(const siftcu_tracking_job *job, int place)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    const int fate = tracking->marks[place], seat = siftcu_old_seat(tracking, place), budget = tracking->budget;
    const int points = siftcu_min(siftcu_marks_before(tracking, place, SIFTCU_MARK_SEEN), budget);
    const int kept = siftcu_min(siftcu_marks_before(tracking, place, SIFTCU_MARK_ALIVE), points + budget);
    const bool has_point = fate == SIFTCU_FATE_SEEN && points < budget;
    const bool stays = has_point || (fate != SIFTCU_FATE_ENDED && kept - points < budget);
    tracking->lines[state->line][stays ? kept : state->track_count + place - kept] = seat;
    if (has_point)
        siftcu_publish(job, seat, points);
    else
        tracking->tracks[seat].point_index = -1;
}

SIFTCU_STEP void siftcu_offer_feature(const siftcu_tracking_job *job, int place)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    int tier = 0;
    for (int marks = tracking->marks[place]; marks > 1; marks >>= 1)
        tier++;
    const int number = tier ? state->tier_starts[tier] + siftcu_marks_before(tracking, place, tier) : state->started;
    if (number >= state->started)
        return;

    const siftcu_keypoint feature = job->frame.features[place - state->carried_count];
    const int seat = siftcu_old_seat(tracking, state->carried_count + number);
    siftcu_track track;
    memset(&track, 0, sizeof track);
    track.id = state->next_id - state->started + number;
    track.warp = siftcu_first_warp(tracking, feature);
    track.scale_per_radius = feature.scale / tracking->patch_radius;
    track.response = feature.response;
    track.sightings = 1;
    track.point_index = -1;
    track.anchor_worn = true;
    tracking->tracks[seat] = track;
    tracking->lines[state->line][state->kept + number] = seat;
    siftcu_publish(job, seat, state->continued + number);
}

SIFTCU_STEP void siftcu_publish_points(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    if (!state->is_next_reference)
        return;
    const int places = siftcu_count_places(job), used_seats = state->carried_count + state->started;
    SIFTCU_FOR_EACH (i, places + SIFTCU_SEATS_PER_POINT * tracking->budget - used_seats, part) {
        if (i < state->carried_count)
            siftcu_pass_on_track(job, i);
        else if (i < places)
            siftcu_offer_feature(job, i);
        else
            tracking->lines[state->line][used_seats + i - places] = siftcu_old_seat(tracking, used_seats + i - places);
    }
}

/* Neighbouring threads copy neighbouring words, which matters most across the bus. */
SIFTCU_STEP void siftcu_copy_words(void *to, const void *from, size_t bytes, siftcu_part part)
{
    SIFTCU_FOR_EACH (i, (int)(bytes / sizeof(uint32_t)), part)
        ((uint32_t *)to)[i] = ((const uint32_t *)from)[i];
}

SIFTCU_STEP void siftcu_end_turn(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_registration *reference = &tracking->reference;
    if (!tracking->state->is_next_reference)
        return;
    const size_t features = *reference->count, points = *job->point_count;
    siftcu_copy_words(job->delivery->records, job->points, points * sizeof *job->points, part);
    siftcu_copy_words(reference->keypoints, job->frame.features, features * sizeof *job->frame.features, part);
    siftcu_copy_words(reference->descriptors, job->frame.descriptors, features * SIFTCU_DESCRIPTOR_BYTES, part);
    SIFTCU_FOR_WARPS (i, tracking->state->anchor_jobs, part) {
        const int seat = tracking->anchor_jobs[i];
        siftcu_make_anchor(&tracking->anchors[seat], job, &tracking->tracks[seat]);
    }
}

#endif
