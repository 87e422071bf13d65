/* Looking for each track in the new frame.
 *
 * A track is expected where the camera's motion and its own would take it. If it is not there, the SIFT matches around
 * it tell how that part of the picture moved. Only the alignment of its own patch decides, so nothing assumes that the
 * world is flat or still. */
#ifndef SIFTCU_CORE_TRACKING_FOLLOW_H
#define SIFTCU_CORE_TRACKING_FOLLOW_H

#include "core/geometry/model.h"
#include "core/tracking/alignment.h"
#include "core/tracking/grid.h"

typedef enum siftcu_fate { SIFTCU_FATE_ENDED, SIFTCU_FATE_ASLEEP, SIFTCU_FATE_SEEN } siftcu_fate;

enum {
    SIFTCU_LONGEST_SLEEP = 60, /* frames */
    SIFTCU_PROBATION = 10,     /* sightings, before which a track may have begun at water, leaves or noise */
};

#define SIFTCU_LONGEST_FLIGHT 3.0f /* in radii: how far a sleeper's own motion can be trusted to carry it */
#define SIFTCU_MAX_STRAY 0.4f      /* from where it was expected, in radii */
#define SIFTCU_MAX_STRETCH 2.0f
#define SIFTCU_BORDER_RADII 0.7f

SIFTCU_MATH float siftcu_square_distance(float dx, float dy)
{
    return dx * dx + dy * dy;
}

SIFTCU_STEP bool siftcu_is_in_view(const siftcu_tracking *tracking, siftcu_warp warp)
{
    const float margin = SIFTCU_BORDER_RADII * siftcu_warp_radius(warp);
    return warp.x >= margin && warp.x <= (float)(tracking->width - 1) - margin && warp.y >= margin &&
           warp.y <= (float)(tracking->height - 1) - margin;
}

SIFTCU_MATH siftcu_warp siftcu_carry_warp(const siftcu_matrix *motion, siftcu_warp warp)
{
    const float *m = motion->m, inverse = siftcu_inverse_depth(motion, warp.x, warp.y);
    const siftcu_point to = siftcu_project(motion, warp.x, warp.y);
    const float xx = (m[0] - m[6] * to.x) * inverse, xy = (m[1] - m[7] * to.x) * inverse;
    const float yx = (m[3] - m[6] * to.y) * inverse, yy = (m[4] - m[7] * to.y) * inverse;
    const siftcu_warp carried = {to.x,
                                 to.y,
                                 xx * warp.ux + xy * warp.uy,
                                 yx * warp.ux + yy * warp.uy,
                                 xx * warp.vx + xy * warp.vy,
                                 yx * warp.vx + yy * warp.vy};
    return carried;
}

SIFTCU_MATH siftcu_warp siftcu_shift_warp(siftcu_warp warp, siftcu_point shift)
{
    warp.x += shift.x, warp.y += shift.y;
    return warp;
}

/* Aligns from `start`. The mismatch is 1 unless the result can be believed. */
SIFTCU_STEP siftcu_alignment siftcu_look(const siftcu_turn *turn, const siftcu_anchor *anchor, siftcu_warp start)
{
    const siftcu_alignment missed = {start, 1.0f};
    if (!siftcu_is_in_view(&turn->tracking, start))
        return missed;
    const siftcu_alignment found = siftcu_align(anchor, turn, start);
    const siftcu_warp warp = found.warp;
    const float area = warp.ux * warp.vy - warp.vx * warp.uy;
    const float axes = siftcu_square_distance(warp.ux, warp.uy) + siftcu_square_distance(warp.vx, warp.vy);
    const bool believable =
        found.mismatch < anchor->tolerance &&
        siftcu_square_distance(warp.x - start.x, warp.y - start.y) < SIFTCU_MAX_STRAY * SIFTCU_MAX_STRAY * area &&
        axes < (SIFTCU_MAX_STRETCH + 1.0f / SIFTCU_MAX_STRETCH) * area && siftcu_is_in_view(&turn->tracking, warp);
    return believable ? found : missed;
}

/* How a match near (x, y) moved beyond the camera's motion; NaN if that cell has none. */
SIFTCU_STEP siftcu_point siftcu_nearby_shift(const siftcu_tracking *tracking, float x, float y, int neighbour)
{
    const int index = siftcu_holder(&tracking->pair_grid, x, y, neighbour, tracking->state->stamp);
    const siftcu_pair pair = tracking->reference.fitting.pairs[index == SIFTCU_NOBODY ? 0 : index];
    const siftcu_point carried = siftcu_project(&tracking->state->motion, pair.x1, pair.y1);
    const siftcu_point shift = {index == SIFTCU_NOBODY ? NAN : pair.x2 - carried.x, pair.y2 - carried.y};
    return shift;
}

/* Which of the shifts are within `reach` of one, as a set of bits. */
SIFTCU_MATH unsigned siftcu_shifts_near(const siftcu_point *shifts, siftcu_point one, float reach)
{
    unsigned near = 0;
    for (int i = 0; i < SIFTCU_CELLS_AROUND; i++)
        near |= (unsigned)(siftcu_square_distance(shifts[i].x - one.x, shifts[i].y - one.y) < reach * reach) << i;
    return near;
}

/* Tries where the track is expected and then, if that leaves doubt, each different way that the matches around it
 * moved. A lone match may be false, and lead to a lookalike, so it counts only in the track's own cell. */
SIFTCU_STEP siftcu_alignment siftcu_search_for(const siftcu_turn *turn, const siftcu_track *track,
                                               const siftcu_anchor *anchor, siftcu_warp carried, siftcu_point own_shift)
{
    const float reach = 0.2f * siftcu_warp_radius(carried);
    const float beyond_doubt = anchor->tolerance * (track->sightings > 1 ? 0.5f : 0.1f);
    siftcu_alignment best = {carried, 1.0f};
    siftcu_point shift = own_shift;
    for (unsigned tried = 0;;) {
        const siftcu_alignment found = siftcu_look(turn, anchor, siftcu_shift_warp(carried, shift));
        if (found.mismatch < 0.5f * best.mismatch && (!track->unseen || found.mismatch < 0.5f * SIFTCU_MAX_MISMATCH))
            best = found;
        if (track->unseen || best.mismatch < beyond_doubt)
            return best;

        siftcu_point shifts[SIFTCU_CELLS_AROUND];
        for (int i = 0; i < SIFTCU_CELLS_AROUND; i++)
            shifts[i] = siftcu_nearby_shift(&turn->tracking, track->warp.x, track->warp.y, i);
        tried |= siftcu_shifts_near(shifts, shift, reach);
        unsigned next = 0;
        for (int i = 0; i < SIFTCU_CELLS_AROUND; i++) {
            const unsigned bit = 1u << i, alike = siftcu_shifts_near(shifts, shifts[i], 2.0f * reach);
            if (!(tried & bit) && alike && (alike != bit || i == SIFTCU_OWN_CELL))
                next = bit, shift = shifts[i];
        }
        if (!next)
            return best;
        tried |= next;
    }
}

SIFTCU_STEP siftcu_fate siftcu_miss(const siftcu_turn *turn, siftcu_track *track, siftcu_warp expected)
{
    track->warp = expected;
    track->unseen++;
    const float flight = (float)track->unseen * sqrtf(siftcu_square_distance(track->own_dx, track->own_dy));
    const bool hopeful = track->unseen <= siftcu_min(SIFTCU_LONGEST_SLEEP, SIFTCU_PROBATION * track->sightings) &&
                         flight < SIFTCU_LONGEST_FLIGHT * siftcu_warp_radius(expected);
    const bool masked =
        siftcu_is_in_view(&turn->tracking, expected) && !siftcu_mask_allows(*turn->mask, expected.x, expected.y);
    return hopeful && !masked ? SIFTCU_FATE_ASLEEP : SIFTCU_FATE_ENDED;
}

/* A new anchor brings a little drift, so one is replaced only when the view has changed enough that it will soon fail,
 * and has changed slowly: a quick change is something passing in front. */
SIFTCU_STEP void siftcu_note_wear(siftcu_track *track, float mismatch, float tolerance)
{
    if (track->anchor_uses++ < 2)
        track->early_mismatch = fmaxf(track->early_mismatch, mismatch);
    track->anchor_worn = !track->unseen && mismatch > 0.5f * tolerance && mismatch > 3.0f * track->early_mismatch &&
                         mismatch < 1.3f * track->last_mismatch;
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

/* For a team. Moves the track into the new frame, measured or not. */
SIFTCU_STEP siftcu_fate siftcu_follow(const siftcu_turn *turn, siftcu_track *track, const siftcu_anchor *anchor)
{
    const siftcu_tracking_state *state = turn->tracking.state;
    if (!siftcu_projects_soundly(&state->motion, track->warp.x, track->warp.y))
        return SIFTCU_FATE_ENDED;
    const float frames = (float)state->frames_back;
    const siftcu_warp carried = siftcu_carry_warp(&state->motion, track->warp);
    const siftcu_point own_shift = {track->own_dx * frames, track->own_dy * frames};
    const siftcu_alignment found = siftcu_search_for(turn, track, anchor, carried, own_shift);

    track->previous_x = track->warp.x, track->previous_y = track->warp.y;
    track->age += state->frames_back;
    if (found.mismatch == 1.0f)
        return siftcu_miss(turn, track, siftcu_shift_warp(carried, own_shift));
    siftcu_note_motion(track, found.warp.x - carried.x, found.warp.y - carried.y, frames,
                       turn->tracking.reference.fitting.threshold);
    siftcu_note_wear(track, found.mismatch, anchor->tolerance);
    track->warp = found.warp;
    track->sightings++;
    track->unseen = 0;
    return siftcu_mask_allows(*turn->mask, found.warp.x, found.warp.y) ? SIFTCU_FATE_SEEN : SIFTCU_FATE_ENDED;
}

SIFTCU_STEP void siftcu_claim_tiers(const siftcu_tracking *tracking, float x, float y, int place, int first_tier)
{
    for (int tier = first_tier; tier < SIFTCU_TIERS; tier++)
        siftcu_claim(&tracking->tiers[tier], x, y, tracking->state->stamp, place);
}

/* The tracks that are seen claim their places in the picture, and the frame's features queue behind them. A track
 * that failed its probation holds on to the coarse tiers, so that other places get new tracks before its own. */
SIFTCU_STEP void siftcu_follow_tracks(const siftcu_turn *turn, siftcu_part part)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const siftcu_tracking_state *state = tracking->state;
    if (!state->adopted)
        return;
    SIFTCU_FOR_EACH (i, *turn->feature_count, part)
        siftcu_claim_tiers(tracking, turn->features[i].x, turn->features[i].y, tracking->track_capacity + i, 0);
    SIFTCU_FOR_TEAMS (place, state->track_count, part) {
        const int seat = tracking->lines[state->line][place];
        siftcu_track track = tracking->tracks[seat];
        const siftcu_fate fate = siftcu_follow(turn, &track, &tracking->anchors[seat]);
        siftcu_team_wait();
        if (siftcu_member() > 0)
            continue;
        tracking->tracks[seat] = track;
        tracking->fates[place] = (uint8_t)fate;
        if (fate == SIFTCU_FATE_SEEN)
            siftcu_claim_tiers(tracking, track.warp.x, track.warp.y, place, 0);
        else if (fate == SIFTCU_FATE_ASLEEP && track.sightings < SIFTCU_PROBATION &&
                 siftcu_is_in_view(tracking, track.warp))
            siftcu_claim_tiers(tracking, track.warp.x, track.warp.y, place, 2);
    }
}

#endif
