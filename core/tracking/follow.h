/* Moving each track into the new frame: it is seen, sleeps or ends. */
#ifndef SIFTCU_CORE_TRACKING_FOLLOW_H
#define SIFTCU_CORE_TRACKING_FOLLOW_H

#include "core/tracking/seek.h"

/* As marks. */
typedef enum siftcu_fate {
    SIFTCU_FATE_ENDED = 0,
    SIFTCU_FATE_ASLEEP = 1 << SIFTCU_MARK_ALIVE,
    SIFTCU_FATE_SEEN = 1 << SIFTCU_MARK_ALIVE | 1 << SIFTCU_MARK_SEEN,
} siftcu_fate;

enum {
    SIFTCU_LONGEST_SLEEP = 60, /* frames */
    SIFTCU_PROBATION = 10,     /* sightings, before which a track may have begun at water, leaves or noise */
};

#define SIFTCU_LONGEST_FLIGHT 3.0f /* in radii: how far a sleeper's own motion can be trusted to carry it */

SIFTCU_STEP siftcu_fate siftcu_miss(const siftcu_tracking_job *job, siftcu_track *track, siftcu_warp expected)
{
    track->warp = expected;
    track->unseen++;
    const float flight = (float)track->unseen * sqrtf(siftcu_square_distance(track->own_dx, track->own_dy));
    const bool hopeful =
        track->unseen <=
            siftcu_min(SIFTCU_LONGEST_SLEEP, SIFTCU_PROBATION * siftcu_min(track->sightings, SIFTCU_PROBATION)) &&
        flight < SIFTCU_LONGEST_FLIGHT * siftcu_warp_radius(expected);
    const bool masked =
        siftcu_is_in_view(&job->tracking, expected) && !siftcu_mask_allows(*job->frame.mask, expected.x, expected.y);
    return hopeful && !masked ? SIFTCU_FATE_ASLEEP : SIFTCU_FATE_ENDED;
}

/* Renewing an anchor brings a little drift, so it is done only when the view has changed enough that it will soon fail,
 * and has changed slowly: a quick change is something passing in front. What moves by itself may well change quickly,
 * as a walker does. */
SIFTCU_STEP void siftcu_note_wear(siftcu_track *track, float mismatch, float tolerance)
{
    if (track->sightings <= 2)
        track->early_mismatch = fmaxf(track->early_mismatch, mismatch);
    const bool crept =
        !track->unseen && mismatch > 4.0f * track->early_mismatch && mismatch < 1.3f * track->last_mismatch;
    track->anchor_worn = mismatch > 0.5f * tolerance && (crept || !track->background);
    track->last_mismatch = mismatch;
}

/* (dx, dy) is how far the track has come beyond the camera's motion. A sleeper has been carried along, so a surprise is
 * spread over all its sleep. Motion that is only jitter would add up while a track sleeps, and so counts as none. */
SIFTCU_STEP void siftcu_note_motion(siftcu_track *track, float dx, float dy, float frames, float threshold)
{
    const float span = frames + (float)track->unseen;
    const float own_dx = track->own_dx + (dx - track->own_dx * frames) / span;
    const float own_dy = track->own_dy + (dy - track->own_dy * frames) / span;
    const bool jitter = siftcu_square_distance(own_dx, own_dy) < 0.1f * threshold * threshold;
    track->own_dx = jitter ? 0.0f : own_dx, track->own_dy = jitter ? 0.0f : own_dy;
    track->background = siftcu_square_distance(dx, dy) < threshold * threshold;
}

/* Moves the track into the new frame, measured or not. */
SIFTCU_STEP siftcu_fate siftcu_advance(const siftcu_tracking_job *job, siftcu_track *track, siftcu_alignment found,
                                       float tolerance)
{
    const siftcu_tracking_state *state = job->tracking.state;
    if (!siftcu_projects_soundly(&state->motion, track->warp.x, track->warp.y))
        return SIFTCU_FATE_ENDED;
    const siftcu_warp carried = siftcu_carry_warp(&state->motion, track->warp);
    track->previous_x = track->warp.x, track->previous_y = track->warp.y;
    track->age = siftcu_count_on(track->age, state->frames_back);
    if (found.mismatch == 1.0f)
        return siftcu_miss(job, track, siftcu_shift_warp(carried, siftcu_own_shift(track, state)));
    siftcu_note_motion(track, found.warp.x - carried.x, found.warp.y - carried.y, (float)state->frames_back,
                       job->tracking.reference.fitting.ransac.threshold);
    siftcu_note_wear(track, found.mismatch, tolerance);
    track->warp = found.warp;
    track->sightings = siftcu_count_on(track->sightings, 1);
    track->unseen = 0;
    return siftcu_mask_allows(*job->frame.mask, found.warp.x, found.warp.y) ? SIFTCU_FATE_SEEN : SIFTCU_FATE_ENDED;
}

SIFTCU_STEP void siftcu_stake_claim(const siftcu_tracking *tracking, float x, float y, int place, int first_tier)
{
    const uint64_t generation = tracking->state->generation;
    tracking->positions[place].x = x, tracking->positions[place].y = y;
    for (int tier = first_tier; tier < SIFTCU_TIERS; tier++)
        siftcu_grid_insert(&tracking->tiers[tier], x, y, generation, place);
}

/* A track that is seen claims its place in the picture. One that failed its probation holds on to the coarse tiers, so
 * that other places get new tracks before its own. */
SIFTCU_STEP void siftcu_follow(const siftcu_tracking_job *job, int place, int seat, siftcu_alignment found)
{
    const siftcu_tracking *tracking = &job->tracking;
    siftcu_track track = tracking->tracks[seat];
    const siftcu_fate fate = siftcu_advance(job, &track, found, tracking->anchors[seat].tolerance);
    tracking->tracks[seat] = track;
    tracking->marks[place] = (uint8_t)fate;
    if (fate == SIFTCU_FATE_SEEN)
        siftcu_stake_claim(tracking, track.warp.x, track.warp.y, place, 0);
    else if (fate == SIFTCU_FATE_ASLEEP && track.sightings < SIFTCU_PROBATION &&
             siftcu_is_in_view(tracking, track.warp))
        siftcu_stake_claim(tracking, track.warp.x, track.warp.y, place, 2);
}

/* The frame's features queue behind the tracks for their places in the picture. */
SIFTCU_STEP void siftcu_follow_tracks(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    if (!state->is_next_reference)
        return;
    SIFTCU_FOR_WARPS (place, state->carried_count, part) {
        const int seat = tracking->lines[state->line][place];
        const siftcu_alignment found = siftcu_search_for(job, &tracking->tracks[seat], &tracking->anchors[seat]);
        siftcu_warp_sync();
        if (siftcu_lane() == 0)
            siftcu_follow(job, place, seat, found);
    }
    SIFTCU_FOR_EACH (i, *job->frame.feature_count, part)
        siftcu_stake_claim(tracking, job->frame.features[i].x, job->frame.features[i].y, state->carried_count + i, 0);
}

#endif
