/* Looking for each track in the new frame.
 *
 * A track is expected where the camera's motion and its own would take it. If it is not there, the SIFT matches around
 * it tell how that part of the picture moved. Only the alignment of its own patch decides, so nothing assumes that the
 * world is flat or still. */
#ifndef SIFTCU_CORE_TRACKING_SEEK_H
#define SIFTCU_CORE_TRACKING_SEEK_H

#include "core/geometry/matrix.h"
#include "core/tracking/alignment.h"
#include "core/tracking/grid.h"

#define SIFTCU_MAX_STRAY 0.4f /* from where it was expected, in radii */
#define SIFTCU_MAX_STRETCH 2.0f
#define SIFTCU_BORDER_RADII 0.7f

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

SIFTCU_STEP siftcu_point siftcu_own_shift(const siftcu_track *track, const siftcu_tracking_state *state)
{
    const siftcu_point shift = {track->own_dx * (float)state->frames_back, track->own_dy * (float)state->frames_back};
    return shift;
}

/* Aligns from `start`. The mismatch is 1 unless the result can be believed. */
SIFTCU_STEP siftcu_alignment siftcu_look(const siftcu_tracking_job *job, const siftcu_anchor *anchor, siftcu_warp start)
{
    const siftcu_alignment missed = {start, 1.0f};
    if (!siftcu_is_in_view(&job->tracking, start))
        return missed;
    const siftcu_alignment found = siftcu_align(anchor, job, start);
    const siftcu_warp warp = found.warp;
    const float area = warp.ux * warp.vy - warp.vx * warp.uy;
    const float axes = siftcu_square_distance(warp.ux, warp.uy) + siftcu_square_distance(warp.vx, warp.vy);
    const bool believable =
        found.mismatch < anchor->tolerance &&
        siftcu_square_distance(warp.x - start.x, warp.y - start.y) < SIFTCU_MAX_STRAY * SIFTCU_MAX_STRAY * area &&
        axes < (SIFTCU_MAX_STRETCH + 1.0f / SIFTCU_MAX_STRETCH) * area && siftcu_is_in_view(&job->tracking, warp);
    return believable ? found : missed;
}

/* How a match near (x, y) moved beyond the camera's motion; NaN if that cell has none. */
SIFTCU_STEP siftcu_point siftcu_nearby_shift(const siftcu_tracking *tracking, float x, float y, int neighbour)
{
    const int index = siftcu_grid_lookup(&tracking->pair_grid, x, y, neighbour, tracking->state->generation);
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
SIFTCU_STEP siftcu_alignment siftcu_search_for(const siftcu_tracking_job *job, const siftcu_track *track,
                                               const siftcu_anchor *anchor)
{
    const siftcu_warp carried = siftcu_carry_warp(&job->tracking.state->motion, track->warp);
    const float reach = 0.2f * siftcu_warp_radius(carried);
    const float beyond_doubt = anchor->tolerance * (track->sightings > 1 ? 0.5f : 0.1f);
    siftcu_alignment best = {carried, 1.0f};
    siftcu_point shift = siftcu_own_shift(track, job->tracking.state);
    for (unsigned tried = 0;;) {
        const siftcu_alignment found = siftcu_look(job, anchor, siftcu_shift_warp(carried, shift));
        if (found.mismatch < 0.5f * best.mismatch && (!track->unseen || found.mismatch < 0.5f * SIFTCU_MAX_MISMATCH))
            best = found;
        if (track->unseen || best.mismatch < beyond_doubt)
            return best;

        siftcu_point shifts[SIFTCU_CELLS_AROUND];
        for (int i = 0; i < SIFTCU_CELLS_AROUND; i++)
            shifts[i] = siftcu_nearby_shift(&job->tracking, track->warp.x, track->warp.y, i);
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

#endif
