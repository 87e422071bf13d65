/* Starting a chosen point: the size of its patch, and what it remembers. Every step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_START_H
#define SIFTCU_CORE_FOLLOWING_POINT_START_H

#include "core/following/landmark.h"
#include "core/following/scan.h"
#include "core/tracking/drift.h"

enum { SIFTCU_PATCH_SIZES = 7 }; /* a level of the pyramid apart, and so up to four times a track's */

SIFTCU_MATH siftcu_affine siftcu_upright_patch(siftcu_choice choice, float radius)
{
    const siftcu_affine warp = {choice.x, choice.y, radius, 0.0f, 0.0f, radius};
    return warp;
}

/* In radii: how far a patch would slip for noise and a change of look that are usual. */
SIFTCU_STEP float siftcu_expected_slip(const siftcu_template *templ, float contrast)
{
    const float noise = 0.004f / contrast;
    return templ->max_residual > 0.0f ? sqrtf(templ->variance * (0.05f + noise * noise)) : INFINITY;
}

/* The smallest that holds its place well, since a larger one is likelier to take in other objects. Failing that, the
 * one that holds it best, or 0 if none will do. It uses `templ` to work in. */
SIFTCU_STEP float siftcu_choose_radius(siftcu_template *templ, const siftcu_tracking_job *job, siftcu_choice choice)
{
    float best_radius = 0.0f, least_slip = 0.35f;
    for (int size = 0; size < SIFTCU_PATCH_SIZES && least_slip > 0.15f; size++) {
        const siftcu_affine warp =
            siftcu_upright_patch(choice, 1.0f * job->tracking.patch_radius * exp2f((float)size / SIFTCU_LEVELS));
        siftcu_make_template(templ, &job->source, warp, siftcu_free_damping(), true);
        const float slip = siftcu_expected_slip(templ, siftcu_patch_contrast(&job->source, warp));
        if (slip < least_slip) {
            least_slip = slip;
            best_radius = warp.ux;
        }
    }
    return best_radius;
}

/* In radii, to the likest patch nearby if that could be taken for this one, as in a pattern; otherwise infinity. */
SIFTCU_STEP float siftcu_measure_clearance(const siftcu_template *anchor, const siftcu_appearance *appearance,
                                           const siftcu_patch_source *source, siftcu_affine warp)
{
    const siftcu_alignment rival =
        siftcu_align(anchor, source, siftcu_scan(appearance, source, warp, 0.75f, 5.0f, 1.0f));
    const float distance = hypotf(rival.warp.x - warp.x, rival.warp.y - warp.y) / siftcu_patch_radius(warp);
    return rival.found && rival.residual < 0.1f && distance > 0.5f ? distance : INFINITY;
}

SIFTCU_STEP bool siftcu_is_in_picture(const siftcu_tracking *tracking, float x, float y)
{
    return x >= -0.5f && x <= (float)tracking->width - 0.5f && y >= -0.5f && y <= (float)tracking->height - 0.5f;
}

SIFTCU_STEP siftcu_point_state siftcu_start_point(const siftcu_points_job *job, siftcu_point_entry entry)
{
    const siftcu_tracking_job *tracked = &job->tracked;
    siftcu_template *anchor = &job->points.anchors[entry.slot];
    siftcu_appearance *appearance = &job->points.appearances[entry.slot];
    siftcu_point_state point;
    memset(&point, 0, sizeof point);
    point.sighting = SIFTCU_SIGHTING_PLAIN;
    if (!siftcu_is_in_picture(&tracked->tracking, entry.choice.x, entry.choice.y))
        return point;
    const float radius = siftcu_choose_radius(anchor, tracked, entry.choice);
    if (radius == 0.0f)
        return point;

    const siftcu_affine warp = point.course.warp = siftcu_upright_patch(entry.choice, radius);
    siftcu_make_template(anchor, &tracked->source, warp, siftcu_free_damping(), true);
    point.sighting = SIFTCU_SIGHTING_SEEN;
    point.contrast = siftcu_patch_contrast(&tracked->source, warp);
    point.error = SIFTCU_LEAST_ERROR;
    point.observations = 1;
    siftcu_begin_appearance(appearance, &tracked->source, warp, point.contrast);
    point.clearance = siftcu_measure_clearance(anchor, appearance, &tracked->source, warp);
    point.landmark = siftcu_choose_landmark(job->points.descriptors + (size_t)entry.slot * SIFTCU_DESCRIPTOR_BYTES,
                                            &tracked->frame, warp);
    return point;
}

#endif
