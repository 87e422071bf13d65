/* Deciding how many of each class get a point in the frame, and how many go on without one.
 *
 * Most tracks that fail do so at once. So more are started than there is room for, and followed on trial, and the room
 * that opens goes to those that have done best. A feature gets a point straight away only if they run out. */
#ifndef SIFTCU_CORE_TRACKING_BUDGET_H
#define SIFTCU_CORE_TRACKING_BUDGET_H

#include "core/tracking/classes.h"
#include "core/tracking/ranks.h"

/* There are enough trials for the demand of so many frames, and never under a share of the most, for what may come into
 * view. The demand keeps this share of itself in each frame. */
#define SIFTCU_TRIAL_FRAMES 8.0f
#define SIFTCU_MIN_TRIAL_SHARE 0.25f
#define SIFTCU_DEMAND_MEMORY 0.75f

/* Adds as much of a class to its quota as is left of it and of the room. */
SIFTCU_STEP void siftcu_grant(int *quotas, int *room, siftcu_ranks *left, int kind)
{
    const int granted = siftcu_min(left->of[kind], *room);
    quotas[kind] += granted;
    left->of[kind] -= granted;
    *room -= granted;
}

/* A proven track in an empty part of the picture comes before the youngest in the crowded parts, which end. */
SIFTCU_STEP void siftcu_share_points(int *shown, siftcu_ranks *left, int room)
{
    const int order[] = {SIFTCU_SPACED,        SIFTCU_LONE_TRIAL, SIFTCU_CROWDED,   SIFTCU_FIRM_TRIAL,
                         SIFTCU_CROWDED_TRIAL, SIFTCU_FAIR_TRIAL, SIFTCU_POOR_TRIAL};
    SIFTCU_UNROLL
    for (int i = 0; i < (int)(sizeof order / sizeof *order); i++)
        siftcu_grant(shown, &room, left, order[i]);
    for (int kind = SIFTCU_FIRST_FEATURE; kind < SIFTCU_CLASSES; kind++)
        siftcu_grant(shown, &room, left, kind);
}

/* The emptiest parts come first, or a still scene would keep the same tracks on trial for ever. */
SIFTCU_STEP void siftcu_share_trials(int *kept, siftcu_ranks *left, int room)
{
    const int order[] = {SIFTCU_LONE_TRIAL,        SIFTCU_FIRST_FEATURE, SIFTCU_FIRM_TRIAL,        SIFTCU_FAIR_TRIAL,
                         SIFTCU_FIRST_FEATURE + 1, SIFTCU_CROWDED_TRIAL, SIFTCU_FIRST_FEATURE + 2, SIFTCU_FAILED_TRIAL,
                         SIFTCU_FIRST_FEATURE + 3, SIFTCU_POOR_TRIAL};
    SIFTCU_UNROLL
    for (int i = 0; i < (int)(sizeof order / sizeof *order); i++)
        siftcu_grant(kept, &room, left, order[i]);
}

SIFTCU_STEP siftcu_quotas siftcu_share_out(const siftcu_tracking *tracking, siftcu_ranks left)
{
    siftcu_quotas quotas = {{0}, {0}};
    siftcu_share_points(quotas.shown, &left, tracking->budget);
    SIFTCU_UNROLL
    for (int kind = 0; kind < SIFTCU_CLASSES; kind++)
        quotas.kept[kind] = quotas.shown[kind];
    int dormant = tracking->budget;
    siftcu_grant(quotas.kept, &dormant, &left, SIFTCU_DORMANT);
    const int wanted = (int)(SIFTCU_TRIAL_FRAMES * tracking->state->demand), most = tracking->max_trials;
    siftcu_share_trials(quotas.kept, &left, siftcu_clamp(wanted, (int)(SIFTCU_MIN_TRIAL_SHARE * (float)most), most));
    return quotas;
}

/* Sums the classes, sets their quotas, and readies the state for the next frame.
 * Threads: one block. A thread sums a run of words, and then the first thread updates the state.
 * Memory:  reads the classes twice, and writes an int for each class and word. */
SIFTCU_STEP void siftcu_spend_budget(const siftcu_tracking_job *job)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_ranks totals = siftcu_sum_classes(tracking, siftcu_count_candidates(job));
    if (siftcu_block_thread() > 0)
        return;

    siftcu_tracking_state *state = tracking->state;
    const siftcu_quotas quotas = state->quotas = siftcu_share_out(tracking, totals);
    const int continued = siftcu_count_within(&totals, quotas.shown, 0, SIFTCU_FIRST_UNNAMED);
    const int named = siftcu_count_within(&totals, quotas.shown, SIFTCU_FIRST_UNNAMED, SIFTCU_CLASSES);
    state->continued = job->report->matched = continued;
    state->named = named;
    state->stale_count = 0;
    *job->point_count = job->report->count = continued + named;
    ++*tracking->generation;
    state->frames_back = state->is_next_reference ? 1 : siftcu_saturating_add(state->frames_back, 1);
    if (!state->is_next_reference)
        return;
    state->current_order = !state->current_order;
    state->track_count = siftcu_count_within(&totals, quotas.kept, 0, SIFTCU_CLASSES);
    state->next_id += named;
    state->demand = (float)named + SIFTCU_DEMAND_MEMORY * (state->demand - (float)named);
}

#endif
