/* Starting a chosen point: the sizes of its patches, and what it remembers. Every step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_START_H
#define SIFTCU_CORE_FOLLOWING_POINT_START_H

#include "core/following/landmark.h"
#include "core/following/scan.h"
#include "core/tracking/drift.h"

enum { SIFTCU_PATCH_SIZES = 7 }; /* a level of the pyramid apart, and so up to four times a track's */

/* A patch's slip is how far, in radii, it would move for a residual of the first, and for noise of the second, where
 * white is 1. Its variance counts as at least the third: less comes only from the tail of an edge that lies outside. */
#define SIFTCU_USUAL_RESIDUAL 0.05f
#define SIFTCU_USUAL_NOISE 0.004f
#define SIFTCU_LEAST_PATCH_VARIANCE 0.07f

/* The slips that are good enough. An appearance must hold while its object bends, so it takes in more than an anchor. A
 * spot whose every patch has more than the third is plain. */
#define SIFTCU_APPEARANCE_SLIP 0.15f
#define SIFTCU_ANCHOR_SLIP 0.2f
#define SIFTCU_MAX_SLIP 0.4f

#define SIFTCU_SIZE_PENALTY 1.07f /* on each larger patch's slip, since it is the likelier to take in other objects */
#define SIFTCU_ANCHOR_MARGIN 0.6f /* in its radii, from the border: unlike an appearance, it needs all its samples */

/* In radii: where a patch is sought that could be taken for the point, if it has no more than this residual. */
#define SIFTCU_NEAREST_TWIN 0.75f
#define SIFTCU_FARTHEST_TWIN 5.0f
#define SIFTCU_TWIN_RESIDUAL 0.1f

#define SIFTCU_LEAST_TWIN_CLEARANCE                                                                                    \
    3.0f /* in radii. A landmark's nearer twin is of the same object, or the scan finds it */

/* In radii: its first step's standard deviation, and the most that it can be. */
#define SIFTCU_FIRST_STEP 2.0f
#define SIFTCU_FIRST_RANGE 7.0f

SIFTCU_MATH siftcu_affine siftcu_upright_patch(siftcu_choice choice, float radius)
{
    const siftcu_affine warp = {choice.x, choice.y, radius, 0.0f, 0.0f, radius};
    return warp;
}

/* It uses `templ` to work in. */
SIFTCU_STEP float siftcu_measure_slip(siftcu_template *templ, const siftcu_patch_source *source, siftcu_affine warp)
{
    siftcu_make_template(templ, source, warp, siftcu_free_damping(), true);
    const float noise = SIFTCU_USUAL_NOISE / siftcu_patch_contrast(source, warp);
    const float variance = templ->max_residual > 0.0f ? fmaxf(templ->variance, SIFTCU_LEAST_PATCH_VARIANCE) : INFINITY;
    return sqrtf(variance * (SIFTCU_USUAL_RESIDUAL + noise * noise));
}

typedef struct siftcu_patch_radii {
    float anchor, appearance; /* 0 if the spot is plain */
} siftcu_patch_radii;

/* For each, the smallest that is good enough or, failing that, the best. */
SIFTCU_STEP siftcu_patch_radii siftcu_choose_radii(siftcu_template *templ, const siftcu_tracking_job *job,
                                                   siftcu_choice choice)
{
    siftcu_patch_radii radii = {0.0f, 0.0f};
    float best = SIFTCU_MAX_SLIP, slip_of_best = INFINITY, penalty = 1.0f;
    for (int size = 0; size < SIFTCU_PATCH_SIZES && slip_of_best > SIFTCU_APPEARANCE_SLIP; size++) {
        const float radius = job->tracking.patch_radius * exp2f((float)size / SIFTCU_LEVELS);
        const float slip = siftcu_measure_slip(templ, &job->source, siftcu_upright_patch(choice, radius));
        if (slip * penalty < best) {
            radii.anchor = slip_of_best > SIFTCU_ANCHOR_SLIP ? radius : radii.anchor;
            radii.appearance = radius;
            best = slip * penalty;
            slip_of_best = slip;
        }
        penalty *= SIFTCU_SIZE_PENALTY;
    }
    return radii;
}

/* Gives whether the patch is clear of the border. If not, the anchor is to be made again. */
SIFTCU_STEP bool siftcu_make_anchor(siftcu_template *anchor, const siftcu_patch_source *source, siftcu_affine warp)
{
    siftcu_make_template(anchor, source, warp, siftcu_free_damping(), true);
    return siftcu_is_clear_of_border(source, warp, SIFTCU_ANCHOR_MARGIN);
}

/* In radii, to the likest patch nearby if that could be taken for the point, as in a pattern; otherwise infinity. */
SIFTCU_STEP float siftcu_measure_clearance(const siftcu_points_job *job, const siftcu_point_state *point, int slot)
{
    const siftcu_window around = {
        point->course.warp, SIFTCU_NEAREST_TWIN, SIFTCU_FARTHEST_TWIN, 1.0f, {0.0f, 0.0f}, 0, 1};
    const siftcu_affine likest = siftcu_scan(&job->points.appearances[slot], &job->tracked, &around).place;
    const siftcu_alignment twin =
        siftcu_align(&job->points.anchors[slot], &job->tracked.source, siftcu_scale_patch(likest, point->anchor_share));
    const float distance = siftcu_radii_between(point->course.warp, twin.warp);
    return twin.found && twin.residual < SIFTCU_TWIN_RESIDUAL && distance > SIFTCU_MAX_TRAVEL ? distance : INFINITY;
}

SIFTCU_STEP bool siftcu_is_in_picture(const siftcu_patch_source *source, float x, float y)
{
    return x >= -0.5f && x <= (float)source->width - 0.5f && y >= -0.5f && y <= (float)source->height - 0.5f;
}

SIFTCU_STEP siftcu_point_state siftcu_start_point(const siftcu_points_job *job, siftcu_choice choice, int slot)
{
    const siftcu_patch_source *source = &job->tracked.source;
    siftcu_template *anchor = &job->points.anchors[slot];
    siftcu_point_state point;
    memset(&point, 0, sizeof point);
    point.sighting = SIFTCU_SIGHTING_PLAIN;
    if (!siftcu_is_in_picture(source, choice.x, choice.y) ||
        (float)siftcu_min(source->width, source->height) < SIFTCU_PATCH_SIGMAS)
        return point;
    const siftcu_patch_radii radii = siftcu_choose_radii(anchor, &job->tracked, choice);
    if (radii.appearance == 0.0f)
        return point;

    const float radius = radii.appearance;
    const siftcu_affine warp = point.course.warp = siftcu_upright_patch(choice, radius);
    point.sighting = SIFTCU_SIGHTING_SEEN;
    point.observations = 1;
    point.contrast = siftcu_patch_contrast(source, warp);
    point.anchor_share = radii.anchor / radius;
    point.has_anchor = siftcu_make_anchor(anchor, source, siftcu_upright_patch(choice, radii.anchor));
    siftcu_begin_appearance(&job->points.appearances[slot], source, warp, point.contrast);
    uint8_t *descriptor = job->points.descriptors + (size_t)slot * SIFTCU_DESCRIPTOR_BYTES;
    const float twin_distance = siftcu_choose_landmark(&point.landmark, descriptor, &job->tracked.frame, warp);
    point.clearance =
        fminf(siftcu_measure_clearance(job, &point, slot), fmaxf(twin_distance / radius, SIFTCU_LEAST_TWIN_CLEARANCE));
    point.has_twin = point.clearance < INFINITY;
    point.unsteadiness = SIFTCU_FIRST_STEP * SIFTCU_FIRST_STEP * radius * radius;
    point.range = SIFTCU_FIRST_RANGE * radius;
    point.is_sure = true;
    point.usual_misfit = 1.0f;
    point.error = SIFTCU_LEAST_ERROR;
    return point;
}

#endif
