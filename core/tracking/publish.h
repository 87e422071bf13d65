/* The last step of a turn: starting tracks, writing the points, and making the frame the reference. */
#ifndef SIFTCU_CORE_TRACKING_PUBLISH_H
#define SIFTCU_CORE_TRACKING_PUBLISH_H

#include "core/tracking/budget.h"

SIFTCU_STEP void siftcu_publish(const siftcu_turn *turn, siftcu_track *track, int index)
{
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
    turn->points[index] = point;
    turn->point_keypoints[index] = keypoint;
    track->point_index = index;
}

/* `number` counts the tracks that start in this frame. */
SIFTCU_STEP siftcu_track *siftcu_starter_seat(const siftcu_tracking *tracking, int number)
{
    const siftcu_tracking_state *state = tracking->state;
    return &tracking->tracks[tracking->lines[state->line][state->track_count - state->started + number]];
}

SIFTCU_STEP siftcu_track *siftcu_start_track(const siftcu_turn *turn, int number, siftcu_keypoint feature)
{
    const siftcu_tracking *tracking = &turn->tracking;
    siftcu_track *track = siftcu_starter_seat(tracking, number);
    memset(track, 0, sizeof *track);
    track->id = tracking->state->next_id - tracking->state->started + number;
    track->warp = siftcu_first_warp(tracking, feature);
    track->scale_per_radius = feature.scale / tracking->patch_radius;
    track->response = feature.response;
    track->sightings = 1;
    track->point_index = -1;
    return track;
}

/* For a team: gives a point's track an anchor if it is new, or its own is worn. */
SIFTCU_STEP void siftcu_tend_anchor(const siftcu_turn *turn, int index)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const int source = tracking->point_sources[index], number = index - tracking->state->continued;
    siftcu_track *track = number < 0 ? &tracking->tracks[source] : siftcu_starter_seat(tracking, number);
    if (number < 0 && !track->anchor_worn)
        return;
    siftcu_make_anchor(&tracking->anchors[track - tracking->tracks], turn,
                       number < 0 ? track->warp : siftcu_first_warp(tracking, turn->features[source]));
    if (number < 0)
        track->anchor_uses = 0, track->early_mismatch = 0.0f;
}

SIFTCU_STEP void siftcu_publish_points(const siftcu_turn *turn, siftcu_part part)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const siftcu_counterpart *reference = &tracking->reference;
    if (!tracking->state->adopted)
        return;
    const int continued = tracking->state->continued, count = continued + tracking->state->started;
    SIFTCU_FOR_EACH (index, count, part) {
        const int source = tracking->point_sources[index];
        siftcu_publish(turn,
                       index < continued ? &tracking->tracks[source]
                                         : siftcu_start_track(turn, index - continued, turn->features[source]),
                       index);
    }
    SIFTCU_FOR_EACH (i, *reference->count, part)
        reference->keypoints[i] = turn->features[i];
    SIFTCU_FOR_EACH (i, *reference->count * (int)(SIFTCU_DESCRIPTOR_BYTES / sizeof(uint64_t)), part)
        ((uint64_t *)reference->descriptors)[i] = ((const uint64_t *)turn->descriptors)[i];
    SIFTCU_FOR_TEAMS (from_last, count, part) /* new tracks first, since each of them has work */
        siftcu_tend_anchor(turn, count - 1 - from_last);
}

#endif
