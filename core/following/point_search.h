/* Searching the new frame for a chosen point. Every step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_SEARCH_H
#define SIFTCU_CORE_FOLLOWING_POINT_SEARCH_H

#include "core/following/camera_step.h"
#include "core/following/point_start.h"

/* All that a point knows of itself. */
typedef struct siftcu_point_memory {
    const siftcu_point_state *state;
    const siftcu_template *anchor;
    const siftcu_appearance *appearance;
    siftcu_match landmark_match;
} siftcu_point_memory;

typedef struct siftcu_finding {
    bool found;
    bool is_anchored; /* its first template holds there */
    siftcu_affine warp;
    float residual, looseness;
} siftcu_finding;

SIFTCU_MATH float siftcu_radii_between(siftcu_affine from, siftcu_affine to)
{
    return hypotf(to.x - from.x, to.y - from.y) / siftcu_patch_radius(from);
}

/* Near the border the patch is still half in view, which will do for a spot that the user wants. */
SIFTCU_STEP bool siftcu_is_plausible(const siftcu_tracking *tracking, siftcu_affine warp)
{
    const float margin = 0.15f * siftcu_patch_radius(warp), area = siftcu_affine_determinant(warp);
    const float axes = siftcu_square_distance(warp.ux, warp.uy) + siftcu_square_distance(warp.vx, warp.vy);
    return siftcu_is_in_picture(tracking, warp.x - margin, warp.y - margin) &&
           siftcu_is_in_picture(tracking, warp.x + margin, warp.y + margin) && axes < 5.0f * area;
}

SIFTCU_STEP siftcu_finding siftcu_try_anchor(const siftcu_tracking_job *job, const siftcu_template *anchor,
                                             siftcu_affine start, float travel, float share)
{
    const siftcu_alignment alignment = siftcu_align(anchor, &job->source, start);
    const bool holds = alignment.found && alignment.residual < share * anchor->max_residual &&
                       siftcu_radii_between(start, alignment.warp) < travel &&
                       siftcu_is_plausible(&job->tracking, alignment.warp);
    const siftcu_finding finding = {holds, holds, alignment.warp, alignment.residual, alignment.looseness};
    return finding;
}

/* Fits the appearance, and then the anchor from there, which takes away any drift if it holds. */
SIFTCU_STEP siftcu_finding siftcu_try_appearance(const siftcu_tracking_job *job, const siftcu_point_memory *memory,
                                                 siftcu_affine start)
{
    const siftcu_point_state *point = memory->state;
    const siftcu_resemblance fit = siftcu_fit_appearance(memory->appearance, &job->source, start);
    const bool is_back = point->course.misses > 0;
    const float allowed = is_back ? 0.3f : 0.6f;
    const bool resembles = fit.residual < allowed && fit.surprise < 0.4f && fit.looseness < 0.4f &&
                           siftcu_radii_between(start, fit.warp) < 0.7f &&
                           siftcu_is_plausible(&job->tracking, fit.warp);
    const siftcu_finding anchored = siftcu_try_anchor(job, memory->anchor, resembles ? fit.warp : start,
                                                      resembles ? 0.25f : 0.4f, resembles ? 0.7f : 0.4f);
    const siftcu_finding followed = {resembles, false, fit.warp, fit.residual, fit.looseness};
    return anchored.found ? anchored : followed;
}

/* In radii: how far from where it is expected a point may be. */
SIFTCU_STEP float siftcu_search_reach(const siftcu_point_state *point, siftcu_affine expected)
{
    const float usual = point->observations > 1 ? 1.2f : 3.0f;
    const float speed = hypotf(point->course.velocity.x, point->course.velocity.y);
    return fminf(usual + (point->course.slack + 0.5f * speed) / siftcu_patch_radius(expected), 0.5f * point->clearance);
}

SIFTCU_STEP siftcu_finding siftcu_search_for_point(const siftcu_tracking_job *job, const siftcu_point_memory *memory,
                                                   siftcu_affine expected)
{
    const siftcu_point_state *point = memory->state;
    const float reach = siftcu_search_reach(point, expected);
    siftcu_finding best = {false, false, expected, 0.0f, 0.0f};
    const bool in_view = siftcu_is_in_picture(&job->tracking, expected.x, expected.y);
    if (in_view) {
        best = siftcu_try_anchor(job, memory->anchor, expected, SIFTCU_MAX_TRAVEL, 0.3f);
        if (best.found)
            return best;
        best = siftcu_try_appearance(
            job, memory, siftcu_scan(memory->appearance, &job->source, expected, 0.0f, fminf(reach, 3.0f), 1.5f));
    }
    const siftcu_affine repeated = siftcu_shift_patch(point->course.warp, point->step);
    if (!best.found && !point->course.misses && siftcu_radii_between(expected, repeated) > 0.5f * reach)
        best = siftcu_try_appearance(
            job, memory, siftcu_scan(memory->appearance, &job->source, repeated, 0.0f, fminf(reach, 3.0f), 1.5f));
    siftcu_affine located;
    if (!best.found && 1 &&
        siftcu_locate_by_landmark(&located, &point->landmark, memory->landmark_match, &job->frame) &&
        siftcu_radii_between(expected, located) < fminf(reach + 6.0f, 0.5f * point->clearance))
        best = siftcu_try_appearance(job, memory, located);
    return best;
}

#endif
