/* Choosing which candidates get a point in the frame.
 *
 * Tracks that were observed come first, the oldest first. What is left of the budget goes to new tracks, at the most
 * isolated features first, so that the emptiest parts of the picture fill. A feature's isolation is the number of
 * spacing grids, the finest aside, in which it is the first candidate of its cell. */
#ifndef SIFTCU_CORE_TRACKING_BUDGET_H
#define SIFTCU_CORE_TRACKING_BUDGET_H

#include "core/tracking/flags.h"
#include "core/tracking/motion.h"
#include "core/tracking/update.h"

/* The spacing grids whose cells are the least distance between tracks, and from a new track to any other. The second is
 * coarser, so that tracks can close in before the younger of two must end. */
enum { SIFTCU_TRACK_GRID, SIFTCU_NEW_TRACK_GRID };

/* The patch that a track would begin with. */
SIFTCU_STEP siftcu_affine siftcu_first_patch(const siftcu_tracking *tracking, siftcu_keypoint feature)
{
    const float ux = tracking->patch_radius * cosf(feature.angle), uy = tracking->patch_radius * sinf(feature.angle);
    const siftcu_affine warp = {feature.x, feature.y, ux, uy, -uy, ux};
    return warp;
}

/* Whether an earlier candidate shares this one's cell of a spacing grid, or is less than a cell's side away. */
SIFTCU_STEP bool siftcu_is_crowded(const siftcu_tracking *tracking, int spacing_grid, int index)
{
    const siftcu_grid *grid = &tracking->spacing_grids[spacing_grid];
    const siftcu_point own = tracking->positions[index];
    bool crowded = false;
    SIFTCU_UNROLL
    for (int i = 0; i < SIFTCU_NEIGHBOURS; i++) {
        const int first = siftcu_min(siftcu_grid_lookup(grid, own.x, own.y, i, tracking->state->generation), index);
        const siftcu_point other = tracking->positions[first];
        const float squared_cells =
            siftcu_square_distance(other.x - own.x, other.y - own.y) * grid->cells_per_pixel * grid->cells_per_pixel;
        crowded |= (first < index) & ((i == SIFTCU_OWN_CELL) | (squared_cells < 1.0f));
    }
    return crowded;
}

/* The flag of the feature's isolation, or none if it cannot start a track. */
SIFTCU_STEP uint8_t siftcu_flag_feature(const siftcu_tracking *tracking, siftcu_keypoint feature, int index)
{
    const uint64_t generation = tracking->state->generation;
    int isolation = 0;
    for (int i = SIFTCU_NEW_TRACK_GRID; i < SIFTCU_SPACING_GRIDS; i++)
        isolation +=
            siftcu_grid_lookup(&tracking->spacing_grids[i], feature.x, feature.y, SIFTCU_OWN_CELL, generation) == index;
    const bool crowded = siftcu_is_crowded(tracking, SIFTCU_NEW_TRACK_GRID, index);
    const bool can_start = isolation && !crowded && siftcu_is_in_view(tracking, siftcu_first_patch(tracking, feature));
    return (uint8_t)(can_start ? 1 << isolation : 0);
}

SIFTCU_STEP int siftcu_count_candidates(const siftcu_tracking_job *job)
{
    const siftcu_tracking_state *state = job->tracking.state;
    return state->is_next_reference ? state->carried_count + *job->frame.feature_count : 0;
}

/* Ends the younger of two tracks that have met, and flags the features that could start one.
 * Threads: wide. A thread to a candidate, out to a whole word of flags.
 * Memory:  9 cells and positions for a track, and 4 cells more for a feature, all scattered. */
SIFTCU_STEP void siftcu_flag_candidates(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const int tracks = tracking->state->carried_count, candidates = siftcu_count_candidates(job);
    const int padded = SIFTCU_WORD_CANDIDATES * siftcu_divide_up(candidates, SIFTCU_WORD_CANDIDATES);
    SIFTCU_FOR_EACH (i, padded, part) {
        if (i >= candidates)
            tracking->flags[i] = 0;
        else if (i >= tracks)
            tracking->flags[i] = siftcu_flag_feature(tracking, job->frame.features[i - tracks], i);
        else if (tracking->flags[i] == SIFTCU_TRACK_OBSERVED && siftcu_is_crowded(tracking, SIFTCU_TRACK_GRID, i))
            tracking->flags[i] = SIFTCU_TRACK_ENDED;
    }
}

/* Sums the flags, and decides how many tracks go on and how many start.
 * Threads: one block. A thread sums a run of words, and then the first thread updates the state.
 * Memory:  reads the flags twice, and writes an int for each flag and word. */
SIFTCU_STEP void siftcu_spend_budget(const siftcu_tracking_job *job)
{
    const siftcu_tracking *tracking = &job->tracking;
    int totals[SIFTCU_FLAG_COUNT];
    siftcu_sum_flags(totals, tracking, siftcu_count_candidates(job));
    if (siftcu_block_thread() > 0)
        return;

    siftcu_tracking_state *state = tracking->state;
    const int continued = siftcu_min(totals[SIFTCU_FLAG_OBSERVED], tracking->budget);
    const int kept = siftcu_min(totals[SIFTCU_FLAG_ALIVE], continued + tracking->budget);
    int eligible = 0;
    for (int isolation = SIFTCU_SPACING_GRIDS - 1; isolation > 0; isolation--) {
        state->first_ranks[isolation] = eligible;
        eligible += totals[isolation];
    }
    const int started = siftcu_min(eligible, tracking->budget - continued);
    state->continued = job->report->matched = continued;
    state->started = started;
    state->kept = kept;
    state->stale_count = 0;
    *job->point_count = job->report->count = continued + started;
    if (state->is_next_reference) {
        state->current_order = !state->current_order;
        state->track_count = kept + started;
        state->next_id += started;
        *tracking->reference.count = siftcu_count_matched(job, &tracking->reference);
    }
}

#endif
