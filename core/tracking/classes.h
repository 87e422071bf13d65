/* Sorting the candidates for a frame's points into classes: by what they have shown, and by how much room they have.
 *
 * A candidate's isolation is the number of spacing grids, the finest aside, in which it is the first of its cell. */
#ifndef SIFTCU_CORE_TRACKING_CLASSES_H
#define SIFTCU_CORE_TRACKING_CLASSES_H

#include "core/tracking/update.h"

/* The spacing grids whose cells are the least distance between tracks, and from a new track to any other. The second is
 * coarser, so that tracks can close in before the younger of two must end. A cell of the last but one would
 * hold about one of evenly spread points, and a cell of the last a few. */
enum { SIFTCU_TRACK_GRID, SIFTCU_NEW_TRACK_GRID, SIFTCU_POINT_GRID = SIFTCU_SPACING_GRIDS - 2, SIFTCU_REGION_GRID };

/* A new patch's radius, unless that is under the least: it takes in as many blobs of a soft or enlarged picture as of
 * a sharp one. Its own feature's scale does not count, since one large patch straddles more depths than its peers. */
#define SIFTCU_RADIUS_PER_TYPICAL_SCALE 6.0f
#define SIFTCU_MAX_RADIUS_FACTOR 3.0f /* over the least: a larger patch would straddle too much */

#define SIFTCU_LOOK_AHEAD 5.0f /* frames: a track that leaves the picture sooner is worth little */

/* In radii: the looseness below which a track on trial is firm, and fair. One that has been found only once counts
 * as looser by the factor. */
#define SIFTCU_FIRM_LOOSENESS 0.025f
#define SIFTCU_FAIR_LOOSENESS 0.06f
#define SIFTCU_UNPROVEN_FACTOR 1.3f

/* The patch that a track would begin with. */
SIFTCU_STEP siftcu_affine siftcu_first_patch(const siftcu_tracking *tracking, siftcu_keypoint feature)
{
    const float least = tracking->patch_radius;
    const float suited = SIFTCU_RADIUS_PER_TYPICAL_SCALE * tracking->state->survey.typical_scale;
    const float radius = fminf(fmaxf(suited, least), SIFTCU_MAX_RADIUS_FACTOR * least);
    const float ux = radius * cosf(feature.angle), uy = radius * sinf(feature.angle);
    const siftcu_affine warp = {feature.x, feature.y, ux, uy, -uy, ux};
    return warp;
}

/* Whether an earlier candidate shares this one's cell of a spacing grid, or is less than a cell's side away. */
SIFTCU_STEP bool siftcu_is_too_close(const siftcu_tracking *tracking, int spacing_grid, int index)
{
    const siftcu_grid *grid = &tracking->spacing_grids[spacing_grid];
    const siftcu_point own = tracking->positions[index];
    bool close = false;
    SIFTCU_UNROLL
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
        const int first = siftcu_min(siftcu_grid_lookup(grid, own.x, own.y, i), index);
        const siftcu_point other = tracking->positions[first];
        const float squared_cells =
            siftcu_square_distance(other.x - own.x, other.y - own.y) * grid->cells_per_pixel * grid->cells_per_pixel;
        close |= (first < index) & ((i == SIFTCU_OWN_CELL) | (squared_cells < 1.0f));
    }
    return close;
}

/* The first candidate in this one's cell. A track that was observed comes before any other. */
SIFTCU_STEP int siftcu_cell_leader(const siftcu_tracking *tracking, int spacing_grid, int index)
{
    const siftcu_point own = tracking->positions[index];
    return siftcu_grid_lookup(&tracking->spacing_grids[spacing_grid], own.x, own.y, SIFTCU_OWN_CELL);
}

/* Whether a patch would still be in view in a few frames, at the pace of its last step. */
SIFTCU_STEP bool siftcu_is_staying(const siftcu_tracking *tracking, siftcu_affine warp, siftcu_point from)
{
    const float steps = SIFTCU_LOOK_AHEAD / (float)siftcu_max(tracking->state->frames_back, 1);
    const siftcu_point ahead = {steps * (warp.x - from.x), steps * (warp.y - from.y)};
    return siftcu_is_in_view(tracking, siftcu_shift_patch(warp, ahead));
}

SIFTCU_STEP int siftcu_classify_feature(const siftcu_tracking *tracking, siftcu_keypoint feature, int index)
{
    int isolation = 0;
    for (int grid = SIFTCU_NEW_TRACK_GRID; grid < SIFTCU_SPACING_GRIDS; grid++)
        isolation += siftcu_cell_leader(tracking, grid, index) == index;
    const siftcu_affine patch = siftcu_first_patch(tracking, feature);
    if (siftcu_is_too_close(tracking, SIFTCU_NEW_TRACK_GRID, index) || !siftcu_is_in_view(tracking, patch))
        return SIFTCU_NO_CLASS;
    /* It has no step of its own yet, so the camera's is taken. */
    const siftcu_point next = siftcu_project(&tracking->state->motion, feature.x, feature.y);
    const siftcu_point from = {2.0f * feature.x - next.x, 2.0f * feature.y - next.y};
    return SIFTCU_CLASSES - (siftcu_is_staying(tracking, patch, from) ? isolation : 1);
}

SIFTCU_STEP int siftcu_classify_trial(const siftcu_tracking *tracking, const siftcu_track *track, int index)
{
    const bool is_proven = track->observations > 2;
    const float looseness = track->usual_looseness * (is_proven ? 1.0f : SIFTCU_UNPROVEN_FACTOR);
    const bool is_loose = looseness > SIFTCU_FAIR_LOOSENESS && !siftcu_moves_by_itself(&track->course);
    if (is_loose || !siftcu_is_staying(tracking, track->course.warp, track->previous))
        return SIFTCU_POOR_TRIAL;
    if (siftcu_cell_leader(tracking, SIFTCU_POINT_GRID, index) != index)
        return SIFTCU_CROWDED_TRIAL;
    const int leader = siftcu_cell_leader(tracking, SIFTCU_REGION_GRID, index);
    if (is_proven && tracking->tracks[siftcu_slot_of(tracking, leader)].id == SIFTCU_NO_ID)
        return SIFTCU_LONE_TRIAL;
    return looseness < SIFTCU_FIRM_LOOSENESS ? SIFTCU_FIRM_TRIAL : SIFTCU_FAIR_TRIAL;
}

/* Of a track that goes on, unless it has met an older one. */
SIFTCU_STEP int siftcu_classify_track(const siftcu_tracking *tracking, int index)
{
    const siftcu_track *track = &tracking->tracks[siftcu_slot_of(tracking, index)];
    const bool on_trial = track->id == SIFTCU_NO_ID;
    if (track->course.misses)
        return on_trial ? SIFTCU_FAILED_TRIAL : SIFTCU_DORMANT;
    if (siftcu_is_too_close(tracking, SIFTCU_TRACK_GRID, index))
        return SIFTCU_NO_CLASS;
    if (on_trial)
        return siftcu_classify_trial(tracking, track, index);
    /* A pioneer is among the youngest, so it needs less room, or the next pioneers would displace it.
     */
    const int grid = track->is_pioneer ? SIFTCU_POINT_GRID : SIFTCU_REGION_GRID;
    return siftcu_cell_leader(tracking, grid, index) == index ? SIFTCU_SPACED : SIFTCU_CROWDED;
}

SIFTCU_STEP int siftcu_count_candidates(const siftcu_tracking_job *job)
{
    const siftcu_tracking_state *state = job->tracking.state;
    return state->is_next_reference ? state->carried_count + *job->frame.feature_count : 0;
}

/* Gives each candidate its class.
 * Threads: wide. A thread to a candidate, out to a whole word of classes.
 * Memory:  10 cells and positions for a track, and 3 cells more for a feature, all scattered. */
SIFTCU_STEP void siftcu_classify_candidates(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const int tracks = tracking->state->carried_count, candidates = siftcu_count_candidates(job);
    const int padded = SIFTCU_WORD_CANDIDATES * siftcu_divide_up(candidates, SIFTCU_WORD_CANDIDATES);
    SIFTCU_FOR_EACH (i, padded, part) {
        if (i >= candidates)
            tracking->classes[i] = SIFTCU_NO_CLASS;
        else if (i >= tracks)
            tracking->classes[i] = (uint8_t)siftcu_classify_feature(tracking, job->frame.features[i - tracks], i);
        else if (tracking->classes[i] != SIFTCU_NO_CLASS)
            tracking->classes[i] = (uint8_t)siftcu_classify_track(tracking, i);
    }
}

#endif
