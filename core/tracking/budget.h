/* Who gets a point in the frame.
 *
 * Tracks that were seen come first, the oldest first. What is left goes to new tracks, by tier: a feature's tier is the
 * coarsest grid in which it has a cell to itself, so the emptiest parts of the picture fill first. */
#ifndef SIFTCU_CORE_TRACKING_BUDGET_H
#define SIFTCU_CORE_TRACKING_BUDGET_H

#include "core/tracking/follow.h"
#include "core/tracking/motion.h"

/* The patch that a track would begin with. */
SIFTCU_STEP siftcu_warp siftcu_first_warp(const siftcu_tracking *tracking, siftcu_keypoint feature)
{
    const float ux = tracking->patch_radius * cosf(feature.angle), uy = tracking->patch_radius * sinf(feature.angle);
    const siftcu_warp warp = {feature.x, feature.y, ux, uy, -uy, ux};
    return warp;
}

/* Whether someone earlier in line shares this one's cell of a tier, or is less than a cell's side away. */
SIFTCU_STEP bool siftcu_is_crowded(const siftcu_tracking *tracking, int tier, int place)
{
    const siftcu_grid *grid = &tracking->tiers[tier];
    const siftcu_point own = tracking->positions[place];
    bool crowded = false;
    SIFTCU_UNROLL
    for (int i = 0; i < SIFTCU_CELLS_AROUND; i++) {
        const int rival = siftcu_min(siftcu_grid_lookup(grid, own.x, own.y, i, tracking->state->generation), place);
        const siftcu_point other = tracking->positions[rival];
        const float cells =
            siftcu_square_distance(other.x - own.x, other.y - own.y) * grid->per_pixel * grid->per_pixel;
        crowded |= (rival < place) & ((i == SIFTCU_OWN_CELL) | (cells < 1.0f));
    }
    return crowded;
}

/* Tier 0 starts no track, which leaves new tracks room to close in before the younger of two must end. */
SIFTCU_STEP int siftcu_mark_feature(const siftcu_tracking *tracking, siftcu_keypoint feature, int place)
{
    int tier = 0;
    for (int i = 1; i < SIFTCU_TIERS; i++)
        tier += siftcu_grid_lookup(&tracking->tiers[i], feature.x, feature.y, SIFTCU_OWN_CELL,
                                   tracking->state->generation) == place;
    const bool crowded = siftcu_is_crowded(tracking, 1, place);
    return tier && !crowded && siftcu_is_in_view(tracking, siftcu_first_warp(tracking, feature)) ? 1 << tier : 0;
}

SIFTCU_STEP int siftcu_count_places(const siftcu_tracking_job *job)
{
    return job->tracking.state->is_next_reference ? job->tracking.state->carried_count + *job->frame.feature_count : 0;
}

/* Finishes the marks, out to a whole word. */
SIFTCU_STEP void siftcu_decide_fates(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const int tracks = tracking->state->carried_count, places = siftcu_count_places(job);
    SIFTCU_FOR_EACH (place, 8 * siftcu_divide_up(places, 8), part) {
        if (place >= tracks)
            tracking->marks[place] =
                place < places ? (uint8_t)siftcu_mark_feature(tracking, job->frame.features[place - tracks], place) : 0;
        else if (tracking->marks[place] == SIFTCU_FATE_SEEN && siftcu_is_crowded(tracking, 0, place))
            tracking->marks[place] = SIFTCU_FATE_ENDED;
    }
}

SIFTCU_STEP uint64_t siftcu_mark_word(const siftcu_tracking *tracking, int word)
{
    return ((const uint64_t *)tracking->marks)[word];
}

/* How many of a little-endian word's first `places` have a mark. The product sums each byte with those below it. */
SIFTCU_MATH int siftcu_count_marks(uint64_t word, int places, int mark)
{
    const uint64_t each = 0x0101010101010101u;
    return places ? (int)((word >> mark & each) * each >> 8 * (places - 1) & 0xff) : 0;
}

/* How many places before this one have a mark, once the budget has been spent. */
SIFTCU_STEP int siftcu_marks_before(const siftcu_tracking *tracking, int place, int mark)
{
    return tracking->tallies[mark][place / 8] +
           siftcu_count_marks(siftcu_mark_word(tracking, place / 8), place % 8, mark);
}

/* For a block: fills the tallies, and gives the totals. */
SIFTCU_STEP void siftcu_tally_marks(int *totals, const siftcu_tracking *tracking, int words)
{
    int before[SIFTCU_MARKS] = {0};
    SIFTCU_FOR_CHUNK (i, words)
        for (int mark = 0; mark < SIFTCU_MARKS; mark++)
            before[mark] += siftcu_count_marks(siftcu_mark_word(tracking, i), 8, mark);
    for (int mark = 0; mark < SIFTCU_MARKS; mark++)
        before[mark] = siftcu_block_exclusive_sum(before[mark], &totals[mark]);
    SIFTCU_FOR_CHUNK (i, words) {
        const uint64_t word = siftcu_mark_word(tracking, i);
        for (int mark = 0; mark < SIFTCU_MARKS; mark++) {
            tracking->tallies[mark][i] = before[mark];
            before[mark] += siftcu_count_marks(word, 8, mark);
        }
    }
}

/* Settles how many of each kind there are. From the tallies, each place can then work out its own lot. */
SIFTCU_STEP void siftcu_spend_budget(const siftcu_tracking_job *job)
{
    const siftcu_tracking *tracking = &job->tracking;
    int totals[SIFTCU_MARKS];
    siftcu_tally_marks(totals, tracking, siftcu_divide_up(siftcu_count_places(job), 8));
    if (siftcu_block_thread() > 0)
        return;

    siftcu_tracking_state *state = tracking->state;
    const int continued = siftcu_min(totals[SIFTCU_MARK_SEEN], tracking->budget);
    const int kept = siftcu_min(totals[SIFTCU_MARK_ALIVE], continued + tracking->budget);
    int offers = 0;
    for (int tier = SIFTCU_TIERS - 1; tier > 0; offers += totals[tier--])
        state->tier_starts[tier] = offers;
    const int started = siftcu_min(offers, tracking->budget - continued);
    state->continued = job->report->matched = continued;
    state->started = started, state->kept = kept, state->anchor_jobs = 0;
    *job->point_count = job->report->count = continued + started;
    if (state->is_next_reference) {
        state->line = !state->line;
        state->track_count = kept + started;
        state->next_id += started;
        *tracking->reference.count = siftcu_count_matched(job, &tracking->reference);
    }
}

#endif
