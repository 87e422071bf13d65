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
SIFTCU_STEP bool siftcu_is_crowded(const siftcu_turn *turn, int tier, float x, float y, int place)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const siftcu_grid *grid = &tracking->tiers[tier];
    int rivals[SIFTCU_CELLS_AROUND];
    for (int i = 0; i < SIFTCU_CELLS_AROUND; i++)
        rivals[i] = siftcu_holder(grid, x, y, i, tracking->state->stamp);
    bool crowded = rivals[SIFTCU_OWN_CELL] < place;
    for (int i = 0; i < SIFTCU_CELLS_AROUND && !crowded; i++) {
        if (rivals[i] >= place)
            continue;
        const int feature = rivals[i] - tracking->track_capacity;
        const siftcu_warp *warp =
            feature < 0 ? &tracking->tracks[tracking->lines[tracking->state->line][rivals[i]]].warp : NULL;
        const float dx = (warp ? warp->x : turn->features[feature].x) - x;
        const float dy = (warp ? warp->y : turn->features[feature].y) - y;
        crowded = siftcu_square_distance(dx, dy) < grid->cell * grid->cell;
    }
    return crowded;
}

/* Tier 0 starts no track, which leaves new tracks room to close in before the younger of two must end. */
SIFTCU_STEP int siftcu_feature_tier(const siftcu_turn *turn, int index)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const siftcu_keypoint feature = turn->features[index];
    const int place = tracking->track_capacity + index;
    int tier = 0;
    for (int i = 1; i < SIFTCU_TIERS; i++)
        tier +=
            siftcu_holder(&tracking->tiers[i], feature.x, feature.y, SIFTCU_OWN_CELL, tracking->state->stamp) == place;
    const bool usable = tier && siftcu_is_in_view(tracking, siftcu_first_warp(tracking, feature));
    return usable && !siftcu_is_crowded(turn, 1, feature.x, feature.y, place) ? tier : 0;
}

SIFTCU_STEP void siftcu_decide_fates(const siftcu_turn *turn, siftcu_part part)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const siftcu_tracking_state *state = tracking->state;
    SIFTCU_FOR_EACH (i, state->adopted ? state->track_count + *turn->feature_count : 0, part) {
        if (i >= state->track_count) {
            tracking->feature_tiers[i - state->track_count] =
                (uint8_t)siftcu_feature_tier(turn, i - state->track_count);
        } else if (tracking->fates[i] == SIFTCU_FATE_SEEN) {
            const siftcu_warp *warp = &tracking->tracks[tracking->lines[state->line][i]].warp;
            if (siftcu_is_crowded(turn, 0, warp->x, warp->y, i))
                tracking->fates[i] = SIFTCU_FATE_ENDED;
        }
    }
}

/* For a crew. Makes the new line, in which the tracks that are kept stay in order, and gives points to those seen.
 * Past the budget, a track that was seen sleeps. Past the seats for sleepers, it ends. */
SIFTCU_STEP void siftcu_renew_line(const siftcu_tracking *tracking, const siftcu_tracking_state *state, int *continued,
                                   int *kept)
{
    const int budget = tracking->budget, beds = tracking->track_capacity - budget, count = state->track_count;
    int seen = 0, alive = 0, all_seen, all_alive;
    SIFTCU_FOR_STRETCH (place, count) {
        seen += tracking->fates[place] == SIFTCU_FATE_SEEN;
        alive += tracking->fates[place] != SIFTCU_FATE_ENDED;
    }
    seen = siftcu_crew_sum_below(seen, &all_seen);
    alive = siftcu_crew_sum_below(alive, &all_alive);
    *continued = siftcu_min(all_seen, budget);
    *kept = *continued + siftcu_min(all_alive - *continued, beds);

    const int *__restrict line = tracking->lines[state->line];
    int *__restrict next = tracking->lines[!state->line], *__restrict sources = tracking->point_sources;
    SIFTCU_FOR_STRETCH (place, count) {
        const int fate = tracking->fates[place], seat = line[place];
        const int points = siftcu_min(seen, budget), sleepers = siftcu_min(alive - points, beds);
        const bool has_point = fate == SIFTCU_FATE_SEEN && points < budget;
        const bool stays = has_point || (fate != SIFTCU_FATE_ENDED && sleepers < beds);
        next[stays ? points + sleepers : *kept + place - points - sleepers] = seat;
        if (has_point)
            sources[points] = seat;
        else
            tracking->tracks[seat].point_index = -1;
        seen += fate == SIFTCU_FATE_SEEN, alive += fate != SIFTCU_FATE_ENDED;
    }
    SIFTCU_FOR_CREW (free_seat, tracking->track_capacity - count)
        next[count + free_seat] = count ? line[count + free_seat] : free_seat;
}

/* For a crew. Gives the points from `first` on to features, by tier and then by rank, and returns their number. */
SIFTCU_STEP int siftcu_choose_starters(const siftcu_turn *turn, int first)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const int features = *turn->feature_count;
    int end = first;
    for (int tier = SIFTCU_TIERS - 1; tier > 0 && end < tracking->budget; tier--) {
        int own = 0, all;
        SIFTCU_FOR_STRETCH (i, features)
            own += tracking->feature_tiers[i] == tier;
        int point = end + siftcu_crew_sum_below(own, &all);
        SIFTCU_FOR_STRETCH (i, own ? features : 0)
            if (tracking->feature_tiers[i] == tier && point < tracking->budget)
                tracking->point_sources[point++] = i;
        end += all;
    }
    return siftcu_min(end, tracking->budget) - first;
}

SIFTCU_STEP void siftcu_spend_budget(const siftcu_turn *turn)
{
    siftcu_tracking_state *state = turn->tracking.state;
    int continued = 0, started = 0, kept = 0;
    if (state->adopted) {
        siftcu_renew_line(&turn->tracking, state, &continued, &kept);
        started = siftcu_choose_starters(turn, continued);
    }
    siftcu_crew_wait();
    if (siftcu_crew_member() > 0)
        return;
    state->continued = turn->report->matched = continued;
    state->started = started;
    *turn->point_count = turn->report->count = continued + started;
    if (state->adopted) {
        state->line = !state->line;
        state->track_count = kept + started;
        state->next_id += started;
        *turn->tracking.reference.count = siftcu_count_matched(turn, &turn->tracking.reference);
    }
}

#endif
