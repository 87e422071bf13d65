/* Searching the new frame for a track. Every step here is for a CUDA warp.
 *
 * A track is predicted by the camera's motion and its own velocity. If it is not there, the SIFT matches around it tell
 * how that part of the picture moved. Only the alignment of its own template decides, so nothing assumes that the world
 * is flat or still. */
#ifndef SIFTCU_CORE_TRACKING_SEARCH_H
#define SIFTCU_CORE_TRACKING_SEARCH_H

#include "core/tracking/alignment.h"
#include "core/tracking/grid.h"

/* In radii. An alignment that travels further has left the basin of convergence, and found something else. */
#define SIFTCU_MAX_TRAVEL 0.4f

/* The ratio of a patch's axes. Beyond it, the pyramid's round blur no longer suits the patch. */
#define SIFTCU_MAX_ANISOTROPY 2.0f

#define SIFTCU_SAME_START 0.2f /* in radii: starts this close converge to the same point, so only one is tried */
#define SIFTCU_SAME_SHIFT 0.4f /* in radii: matches whose shifts are this close bear each other out */

/* The shares of a template's largest residual below which no other start is tried. A new track has no velocity yet, so
 * its prediction needs more proof. */
#define SIFTCU_SURE_SHARE 0.5f
#define SIFTCU_SURE_SHARE_IF_NEW 0.1f

/* A later start is less likely to be the right one, so it must cut the residual to this share. */
#define SIFTCU_BETTER_SHARE 0.5f

/* A dormant track's prediction has drifted, and may lie on a similar patch, so it is allowed less. */
#define SIFTCU_MAX_DORMANT_RESIDUAL (0.5f * SIFTCU_MAX_RESIDUAL)

/* How far a track's own velocity takes it from the reference to this frame. */
SIFTCU_STEP siftcu_point siftcu_predict_shift(const siftcu_track *track, const siftcu_tracking_state *state)
{
    const float frames = (float)state->frames_back;
    const siftcu_point shift = {track->velocity.x * frames, track->velocity.y * frames};
    return shift;
}

/* The result is found only if it converged, and is plausible. */
SIFTCU_STEP siftcu_alignment siftcu_try_start(const siftcu_tracking_job *job, const siftcu_template *templ,
                                              siftcu_affine start)
{
    siftcu_alignment result = {false, start, 0.0f};
    if (!siftcu_is_in_view(&job->tracking, start))
        return result;
    result = siftcu_align(templ, job, start);
    const siftcu_affine warp = result.warp;
    /* With the warp's singular values a and b, these are a b and a^2 + b^2. A mirrored patch fails both tests. */
    const float area = siftcu_affine_determinant(warp);
    const float axes = siftcu_square_distance(warp.ux, warp.uy) + siftcu_square_distance(warp.vx, warp.vy);
    result.found =
        result.found && result.residual < templ->max_residual &&
        siftcu_square_distance(warp.x - start.x, warp.y - start.y) < SIFTCU_MAX_TRAVEL * SIFTCU_MAX_TRAVEL * area &&
        axes < (SIFTCU_MAX_ANISOTROPY + 1.0f / SIFTCU_MAX_ANISOTROPY) * area && siftcu_is_in_view(&job->tracking, warp);
    return result;
}

/* How the matches in the cells around a point moved, beyond the camera's motion. A set of cells has a bit for each. */
typedef struct siftcu_local_flow {
    unsigned found; /* the cells that have a match; the others' shifts mean nothing */
    siftcu_point shifts[SIFTCU_NEIGHBOURS];
} siftcu_local_flow;

SIFTCU_STEP siftcu_local_flow siftcu_read_local_flow(const siftcu_tracking *tracking, float x, float y)
{
    siftcu_local_flow flow;
    flow.found = 0;
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
        const int index = siftcu_grid_lookup(&tracking->pair_grid, x, y, i, tracking->state->generation);
        const bool found = index != SIFTCU_EMPTY_CELL;
        /* Without a branch, the loads of all the cells overlap. */
        const siftcu_pair pair = tracking->reference.fitting.pairs[found ? index : 0];
        const siftcu_point projected = siftcu_project(&tracking->state->motion, pair.x1, pair.y1);
        flow.shifts[i].x = found ? pair.x2 - projected.x : 0.0f;
        flow.shifts[i].y = pair.y2 - projected.y;
        flow.found |= (unsigned)found << i;
    }
    return flow;
}

/* The cells whose shift is within a distance of this one. */
SIFTCU_MATH unsigned siftcu_cells_moving_by(const siftcu_local_flow *flow, siftcu_point shift, float distance)
{
    unsigned cells = 0;
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
        const siftcu_point other = flow->shifts[i];
        cells |= (unsigned)(siftcu_square_distance(other.x - shift.x, other.y - shift.y) < distance * distance) << i;
    }
    return cells & flow->found;
}

/* Tries the prediction and then, unless that is sure, each different way that the matches around the track moved. A
 * lone match may be false, and lead to a similar patch, so it counts only in the track's own cell. */
SIFTCU_STEP siftcu_alignment siftcu_search_for(const siftcu_tracking_job *job, const siftcu_track *track,
                                               const siftcu_template *templ)
{
    const siftcu_affine projected = siftcu_project_patch(&job->tracking.state->motion, track->warp);
    const float radius = siftcu_patch_radius(projected);
    const float sure_residual =
        templ->max_residual * (track->observations > 1 ? SIFTCU_SURE_SHARE : SIFTCU_SURE_SHARE_IF_NEW);
    const bool is_dormant = track->misses > 0;
    siftcu_alignment best = {false, projected, 0.0f};
    siftcu_point shift = siftcu_predict_shift(track, job->tracking.state);
    for (unsigned tried = 0;;) {
        const siftcu_alignment result = siftcu_try_start(job, templ, siftcu_shift_patch(projected, shift));
        const bool is_better = result.found && (!best.found || result.residual < SIFTCU_BETTER_SHARE * best.residual);
        if (is_better && (!is_dormant || result.residual < SIFTCU_MAX_DORMANT_RESIDUAL))
            best = result;
        if (is_dormant || (best.found && best.residual < sure_residual))
            return best;

        const siftcu_local_flow flow = siftcu_read_local_flow(&job->tracking, track->warp.x, track->warp.y);
        tried |= siftcu_cells_moving_by(&flow, shift, SIFTCU_SAME_START * radius);
        unsigned next = 0;
        for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
            const unsigned cell = 1u << i;
            const unsigned agreeing = siftcu_cells_moving_by(&flow, flow.shifts[i], SIFTCU_SAME_SHIFT * radius);
            if ((cell & agreeing & ~tried) && (agreeing != cell || i == SIFTCU_OWN_CELL)) {
                next = cell;
                shift = flow.shifts[i];
            }
        }
        if (!next)
            return best;
        tried |= next;
    }
}

#endif
