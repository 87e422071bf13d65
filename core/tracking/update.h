/* Updating each track and probe with the result of its search. A track is then observed, is dormant, or ends. */
#ifndef SIFTCU_CORE_TRACKING_UPDATE_H
#define SIFTCU_CORE_TRACKING_UPDATE_H

#include "core/tracking/drift.h"
#include "core/tracking/probes.h"

enum {
    SIFTCU_MISSES_PER_OBSERVATION = 10, /* so that a short track, which may be worthless, ends sooner */
    SIFTCU_CONFIRMED_OBSERVATIONS = 10, /* with fewer, a track may have begun at water, leaves or noise */
    SIFTCU_MAX_TRIAL_MISSES = 4,        /* for which a failed trial keeps others from its place */
    SIFTCU_FIRST_COARSE_GRID = 2,       /* the finer spacing grids forbid new tracks; these only rank them */
};

#define SIFTCU_MAX_EXTRAPOLATION 3.0f /* in radii: how far a dormant track's velocity can be trusted to carry it */

SIFTCU_STEP bool siftcu_may_return(const siftcu_tracking *tracking, const siftcu_track *track)
{
    const siftcu_course *course = &track->course;
    if (track->id == SIFTCU_NO_ID)
        return course->misses <= SIFTCU_MAX_TRIAL_MISSES && siftcu_is_in_view(tracking, course->warp);
    const int credit = siftcu_min(track->observations, SIFTCU_CONFIRMED_OBSERVATIONS);
    const float extrapolation =
        (float)course->misses * sqrtf(siftcu_square_distance(course->velocity.x, course->velocity.y));
    return course->misses <= siftcu_min(SIFTCU_MAX_HIDDEN_FRAMES, SIFTCU_MISSES_PER_OBSERVATION * credit) &&
           extrapolation < SIFTCU_MAX_EXTRAPOLATION * siftcu_patch_radius(course->warp);
}

/* Moves the track into the new frame, whether or not it was found. False if it ends. */
SIFTCU_STEP bool siftcu_advance_track(const siftcu_tracking_job *job, siftcu_track *track, const siftcu_template *templ,
                                      siftcu_alignment alignment)
{
    const siftcu_tracking *tracking = &job->tracking;
    const siftcu_affine *warp = &track->course.warp;
    if (!siftcu_projects_soundly(&tracking->state->motion, warp->x, warp->y))
        return false;
    track->previous.x = warp->x;
    track->previous.y = warp->y;
    track->age = siftcu_saturating_add(track->age, tracking->state->frames_back);
    const bool was_background = track->course.standing > 0;
    siftcu_advance_course(tracking, &track->course, alignment);
    if (siftcu_is_in_view(tracking, *warp) && !siftcu_mask_allows(*job->frame.mask, warp->x, warp->y))
        return false;
    if (!alignment.found)
        return siftcu_may_return(tracking, track);
    siftcu_record_observation(track, templ, alignment);
    const bool left_background = was_background && track->course.standing < 0;
    return !siftcu_has_slid(tracking, track) && !(left_background && siftcu_was_dragged(tracking, track, templ));
}

SIFTCU_STEP void siftcu_insert_candidate(const siftcu_tracking *tracking, float x, float y, int index, int first_grid,
                                         bool is_observed)
{
    tracking->positions[index].x = x;
    tracking->positions[index].y = y;
    for (int grid = first_grid; grid < SIFTCU_SPACING_GRIDS; grid++)
        siftcu_grid_insert(&tracking->spacing_grids[grid], x, y, is_observed, index);
}

/* A track that was missed before it was confirmed stays in the coarse grids, so that other parts of the picture get new
 * tracks before its own. Its class says no more yet than whether it goes on. */
SIFTCU_STEP void siftcu_update_track(const siftcu_tracking_job *job, int index)
{
    const siftcu_tracking *tracking = &job->tracking;
    const int slot = siftcu_slot_of(tracking, index);
    siftcu_track track = tracking->tracks[slot];
    const bool goes_on = siftcu_advance_track(job, &track, &tracking->templates[slot], tracking->alignments[index]);
    const siftcu_affine warp = track.course.warp;
    tracking->tracks[slot] = track;
    tracking->classes[index] = goes_on ? SIFTCU_DORMANT : SIFTCU_NO_CLASS;
    if (goes_on && !track.course.misses)
        siftcu_insert_candidate(tracking, warp.x, warp.y, index, 0, true);
    else if (goes_on && track.observations < SIFTCU_CONFIRMED_OBSERVATIONS && siftcu_is_in_view(tracking, warp))
        siftcu_insert_candidate(tracking, warp.x, warp.y, index, SIFTCU_FIRST_COARSE_GRID, false);
}

/* Updates the tracks and the probes, and enters all the candidates in the spacing grids.
 * Threads: wide. A thread to a track, a feature or a probe.
 * Memory:  tracks are read and written by slot, and so scattered. A candidate's cells are five atomic maxima. */
SIFTCU_STEP void siftcu_update_tracks(const siftcu_tracking_job *job, siftcu_part part)
{
    const siftcu_tracking *tracking = &job->tracking;
    if (!tracking->state->is_next_reference)
        return;
    const int tracks = tracking->state->carried_count, candidates = tracks + *job->frame.feature_count;
    const siftcu_keypoint *features = job->frame.features;
    SIFTCU_FOR_EACH (i, candidates + siftcu_count_probes(tracking), part) {
        if (i < tracks)
            siftcu_update_track(job, i);
        else if (i < candidates)
            siftcu_insert_candidate(tracking, features[i - tracks].x, features[i - tracks].y, i, 0, false);
        else
            siftcu_update_probe(tracking, i - candidates);
    }
}

#endif
