/* How far a track may be from its point of the scene, and when that is too far.
 *
 * An alignment's looseness bounds its error. Renewing the template makes that error part of the track for good, so the
 * errors of its renewals are summed: in squares for its estimated error, since most are chance, and plainly over the
 * last few for its slippage, since at the edge of a shadow or of a nearer object they all lead one way. */
#ifndef SIFTCU_CORE_TRACKING_DRIFT_H
#define SIFTCU_CORE_TRACKING_DRIFT_H

#include "core/tracking/course.h"

/* A template is renewed once its residual is this share of the largest, before it can fail. */
#define SIFTCU_STALE_SHARE 0.4f

/* The shares that are left after a frame. */
#define SIFTCU_LOOSENESS_MEMORY 0.5f
#define SIFTCU_SLIPPAGE_MEMORY 0.9f

/* An alignment's true error is this share of its looseness, as measured against known motion. */
#define SIFTCU_ERROR_PER_LOOSENESS 0.32f
#define SIFTCU_LEAST_ERROR 0.02f /* in pixels: that of reading between samples, which no residual shows */

/* In radii. Past either, a track ends, and a new one takes its place. */
#define SIFTCU_MAX_SLIPPAGE 0.3f
#define SIFTCU_MAX_DRIFT_ERROR 0.2f

/* In blur or a quick turn all tracks slip, and to end them all would leave nothing. So a track must also have slipped
 * so many times more than is usual in the frame; or, if it has just left the background, the second. */
#define SIFTCU_UNUSUAL_SLIPPAGE 4.5f
#define SIFTCU_SUSPECT_SLIPPAGE 2.0f

/* Of the inlier threshold: a track that leaves the background and may have slipped so far has not begun to move. */
#define SIFTCU_EXPLAINING_SLIPPAGE 0.3f

/* Nor has one whose template has this variance. It is little more than an edge, as a shadow's is. */
#define SIFTCU_EDGE_VARIANCE 0.6f

SIFTCU_STEP void siftcu_record_observation(siftcu_track *track, const siftcu_template *templ,
                                           siftcu_alignment alignment)
{
    const float renewed = track->template_is_stale ? track->looseness : 0.0f;
    const float memory = track->observations > 1 ? SIFTCU_LOOSENESS_MEMORY : 0.0f;
    track->slippage = SIFTCU_SLIPPAGE_MEMORY * track->slippage + renewed;
    track->drift += renewed * renewed;
    track->looseness = alignment.looseness;
    track->usual_looseness = alignment.looseness + memory * (track->usual_looseness - alignment.looseness);
    track->observations = siftcu_saturating_add(track->observations, 1);
    track->template_is_stale = alignment.residual > SIFTCU_STALE_SHARE * templ->max_residual;
}

/* In pixels. */
SIFTCU_STEP float siftcu_slippage_of(const siftcu_track *track)
{
    return track->slippage * siftcu_patch_radius(track->course.warp);
}

/* For a track that has just left the background. */
SIFTCU_STEP bool siftcu_was_dragged(const siftcu_tracking *tracking, const siftcu_track *track,
                                    const siftcu_template *templ)
{
    const float reach = (track->slippage + track->looseness) * siftcu_patch_radius(track->course.warp);
    return templ->variance > SIFTCU_EDGE_VARIANCE ||
           reach > fmaxf(SIFTCU_EXPLAINING_SLIPPAGE * tracking->camera.ransac.threshold,
                         SIFTCU_SUSPECT_SLIPPAGE * tracking->state->survey.slippage);
}

SIFTCU_STEP bool siftcu_has_slid(const siftcu_tracking *tracking, const siftcu_track *track)
{
    const bool is_unusual = siftcu_slippage_of(track) > SIFTCU_UNUSUAL_SLIPPAGE * tracking->state->survey.slippage;
    return (track->slippage > SIFTCU_MAX_SLIPPAGE && is_unusual && !siftcu_moves_by_itself(&track->course)) ||
           SIFTCU_ERROR_PER_LOOSENESS * sqrtf(track->drift) > SIFTCU_MAX_DRIFT_ERROR;
}

/* In pixels: the expected root-mean-square distance from its point. */
SIFTCU_STEP float siftcu_estimate_error(const siftcu_track *track)
{
    const float in_radii = SIFTCU_ERROR_PER_LOOSENESS * sqrtf(track->looseness * track->looseness + track->drift);
    return sqrtf(siftcu_square_distance(SIFTCU_LEAST_ERROR, in_radii * siftcu_patch_radius(track->course.warp)));
}

#endif
