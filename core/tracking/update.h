/* Updating each track with the result of its search: it is observed, is dormant, or ends. */
#ifndef SIFTCU_CORE_TRACKING_UPDATE_H
#define SIFTCU_CORE_TRACKING_UPDATE_H

#include "core/tracking/search.h"

/* As a candidate's flags. */
typedef enum siftcu_track_status {
    SIFTCU_TRACK_ENDED = 0,
    SIFTCU_TRACK_DORMANT = 1 << SIFTCU_FLAG_ALIVE,
    SIFTCU_TRACK_OBSERVED = 1 << SIFTCU_FLAG_ALIVE | 1 << SIFTCU_FLAG_OBSERVED,
} siftcu_track_status;

enum {
    SIFTCU_MISSES_PER_OBSERVATION = 10, /* so that a short track, which may be worthless, ends sooner */
    SIFTCU_CONFIRMED_OBSERVATIONS = 10, /* with fewer, a track may have begun at water, leaves or noise */
    SIFTCU_NOISE_OBSERVATIONS = 2,      /* in so few frames the view has not changed, so a residual is noise */
    SIFTCU_FIRST_COARSE_GRID = 2,       /* the finer spacing grids forbid new tracks; these only rank them */
};

#define SIFTCU_MAX_EXTRAPOLATION 3.0f /* in radii: how far a dormant track's velocity can be trusted to carry it */

/* A template may be stale once its residual is this share of the largest, since it will then soon fail. */
#define SIFTCU_STALE_SHARE 0.5f

/* A slow change of view leaves a residual many times the noise, which has grown little since the last frame. */
#define SIFTCU_STALE_OVER_NOISE 4.0f
#define SIFTCU_SLOW_GROWTH 1.3f

/* A share of the squared inlier threshold. A velocity below it is only the error of two measurements. */
#define SIFTCU_JITTER_SHARE 0.1f

SIFTCU_STEP siftcu_track_status siftcu_record_miss(const siftcu_tracking_job *job, siftcu_track *track,
                                                   siftcu_affine predicted)
{
    track->warp = predicted;
    track->misses++;
    const int credit = siftcu_min(track->observations, SIFTCU_CONFIRMED_OBSERVATIONS);
    const int max_misses = siftcu_min(SIFTCU_MAX_HIDDEN_FRAMES, SIFTCU_MISSES_PER_OBSERVATION * credit);
    const float extrapolation =
        (float)track->misses * sqrtf(siftcu_square_distance(track->velocity.x, track->velocity.y));
    const bool may_return =
        track->misses <= max_misses && extrapolation < SIFTCU_MAX_EXTRAPOLATION * siftcu_patch_radius(predicted);
    const bool masked =
        siftcu_is_in_view(&job->tracking, predicted) && !siftcu_mask_allows(*job->frame.mask, predicted.x, predicted.y);
    return may_return && !masked ? SIFTCU_TRACK_DORMANT : SIFTCU_TRACK_ENDED;
}

/* Renewing a template brings a little drift, so it is done only when the view has changed enough that it will soon
 * fail, and has changed slowly: a quick change is something passing in front. What moves by itself may well change
 * quickly, as a walker does. */
SIFTCU_STEP void siftcu_update_staleness(siftcu_track *track, float residual, float max_residual)
{
    if (track->observations <= SIFTCU_NOISE_OBSERVATIONS)
        track->noise_residual = fmaxf(track->noise_residual, residual);
    const bool changed_slowly = !track->misses && residual > SIFTCU_STALE_OVER_NOISE * track->noise_residual &&
                                residual < SIFTCU_SLOW_GROWTH * track->last_residual;
    track->template_is_stale = residual > SIFTCU_STALE_SHARE * max_residual && (changed_slowly || !track->background);
    track->last_residual = residual;
}

/* (dx, dy) is how far the track has come in so many frames, beyond the camera's motion. A dormant track has been
 * extrapolated, so the innovation is spread over all the frames that it missed. Jitter would add up during such frames,
 * and so counts as no velocity. */
SIFTCU_STEP void siftcu_update_velocity(siftcu_track *track, float dx, float dy, float frames, float threshold)
{
    const float span = frames + (float)track->misses;
    const float vx = track->velocity.x + (dx - track->velocity.x * frames) / span;
    const float vy = track->velocity.y + (dy - track->velocity.y * frames) / span;
    const bool is_jitter = siftcu_square_distance(vx, vy) < SIFTCU_JITTER_SHARE * threshold * threshold;
    track->velocity.x = is_jitter ? 0.0f : vx;
    track->velocity.y = is_jitter ? 0.0f : vy;
    track->background = siftcu_square_distance(dx, dy) < threshold * threshold;
}

/* Moves the track into the new frame, whether or not it was found. */
SIFTCU_STEP siftcu_track_status siftcu_advance_track(const siftcu_tracking_job *job, siftcu_track *track,
                                                     siftcu_alignment alignment, float max_residual)
{
    const siftcu_tracking_state *state = job->tracking.state;
    if (track->hidden_frames++ > SIFTCU_MAX_HIDDEN_FRAMES ||
        !siftcu_projects_soundly(&state->motion, track->warp.x, track->warp.y))
        return SIFTCU_TRACK_ENDED;
    const siftcu_affine projected = siftcu_project_patch(&state->motion, track->warp), measured = alignment.warp;
    track->previous.x = track->warp.x;
    track->previous.y = track->warp.y;
    track->age = siftcu_saturating_add(track->age, state->frames_back);
    if (!alignment.found)
        return siftcu_record_miss(job, track, siftcu_shift_patch(projected, siftcu_predict_shift(track, state)));

    siftcu_update_velocity(track, measured.x - projected.x, measured.y - projected.y, (float)state->frames_back,
                           job->tracking.reference.fitting.ransac.threshold);
    siftcu_update_staleness(track, alignment.residual, max_residual);
    track->warp = measured;
    track->observations = siftcu_saturating_add(track->observations, 1);
    track->misses = 0;
    return siftcu_mask_allows(*job->frame.mask, measured.x, measured.y) ? SIFTCU_TRACK_OBSERVED : SIFTCU_TRACK_ENDED;
}

SIFTCU_STEP void siftcu_insert_candidate(const siftcu_tracking *tracking, float x, float y, int index, int first_grid)
{
    const uint64_t generation = tracking->state->generation;
    tracking->positions[index].x = x;
    tracking->positions[index].y = y;
    for (int grid = first_grid; grid < SIFTCU_SPACING_GRIDS; grid++)
        siftcu_grid_insert(&tracking->spacing_grids[grid], x, y, generation, index);
}

/* A track that was missed before it was confirmed stays in the coarse grids, so that other parts of the picture get new
 * tracks before its own. */
SIFTCU_STEP void siftcu_update_track(const siftcu_tracking_job *job, int index, int slot, siftcu_alignment alignment)
{
    const siftcu_tracking *tracking = &job->tracking;
    siftcu_track track = tracking->tracks[slot];
    const siftcu_track_status status =
        siftcu_advance_track(job, &track, alignment, tracking->templates[slot].max_residual);
    tracking->tracks[slot] = track;
    tracking->flags[index] = (uint8_t)status;
    if (status == SIFTCU_TRACK_OBSERVED)
        siftcu_insert_candidate(tracking, track.warp.x, track.warp.y, index, 0);
    else if (status == SIFTCU_TRACK_DORMANT && track.observations < SIFTCU_CONFIRMED_OBSERVATIONS &&
             siftcu_is_in_view(tracking, track.warp))
        siftcu_insert_candidate(tracking, track.warp.x, track.warp.y, index, SIFTCU_FIRST_COARSE_GRID);
}

/* Searches for each track and updates it, and enters all the candidates in the spacing grids.
 * Threads: wide. A CUDA warp to a track, whose first lane does the update; then a thread to a feature.
 * Memory:  an iteration reads the track's template, of 1.8 KiB, and 129 samples of the pyramid. */
SIFTCU_STEP void siftcu_follow_tracks(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_tracking_state *state = tracking->state;
    if (!state->is_next_reference)
        return;
    SIFTCU_FOR_WARPS (index, state->carried_count, part) {
        const int slot = tracking->orders[state->current_order][index];
        const siftcu_alignment alignment = siftcu_search_for(job, &tracking->tracks[slot], &tracking->templates[slot]);
        siftcu_warp_sync();
        if (siftcu_lane() == 0)
            siftcu_update_track(job, index, slot, alignment);
    }
    const siftcu_keypoint *features = job->frame.features;
    SIFTCU_FOR_EACH (i, *job->frame.feature_count, part)
        siftcu_insert_candidate(tracking, features[i].x, features[i].y, state->carried_count + i, 0);
}

#endif
