/* Searching the new frame for a chosen point, and deciding whether what is found is the point. Every step here is for a
 * CUDA warp. */
#ifndef SIFTCU_CORE_FOLLOWING_POINT_SEARCH_H
#define SIFTCU_CORE_FOLLOWING_POINT_SEARCH_H

#include "core/following/leads.h"
#include "core/following/resemblance.h"

/* Shares of an anchor's largest residual, within which it holds: where the point is expected, so surely that nothing
 * else is tried; where the appearance fits; where that does not; and for a stranger. */
#define SIFTCU_SURE_ANCHOR 0.3f
#define SIFTCU_SECONDED_ANCHOR 0.7f
#define SIFTCU_LONE_ANCHOR 0.4f
#define SIFTCU_STRANGERS_ANCHOR 0.25f

/* A find that is doubted so much, after so many frames, is a stranger: one walker is much like another, so both the
 * appearance and the anchor must know it. */
#define SIFTCU_STRANGERS_DOUBT 3.0f
enum { SIFTCU_STRANGERS_MISSES = 20 };

/* In radii: how far an appearance's fit may travel, and an anchor's from there. */
#define SIFTCU_MAX_FIT_TRAVEL 0.7f
#define SIFTCU_MAX_CORRECTION 0.25f

#define SIFTCU_MAX_SLIP_BACK 1.5f /* in radii: how far a landmark may move a point that has been found */
#define SIFTCU_ANCHOR_VIEW 0.85f  /* in its radii, from the border. Nearer, what is missing would bias an anchor */

/* The most that a resemblance may have. Its misfit may be the second and so many times its usual one, up to the first.
 */
#define SIFTCU_MAX_MISFIT 3.0f
#define SIFTCU_BASE_MISFIT 1.5f
#define SIFTCU_USUAL_MISFITS 4.0f
#define SIFTCU_MAX_FIT_RESIDUAL 0.7f
#define SIFTCU_MAX_SURPRISE 0.4f
#define SIFTCU_MAX_FIT_LOOSENESS 0.33f /* in radii, of a patch up to twice a track's */

#define SIFTCU_RETURN_SHARE 0.5f /* of that misfit and residual, for a point that has been hidden */

/* Where two things cross, or one passes something like it, only its momentum tells which to stay with. So a find is
 * doubted by this much for each squared standard deviation that it has swerved. That is at least so many radii, and
 * this share of the slack. */
#define SIFTCU_DOUBT_PER_SWERVE 0.2f
#define SIFTCU_LEAST_SWERVE 0.05f
#define SIFTCU_SWERVE_PER_SLACK 0.5f

#define SIFTCU_POINT_MARGIN 0.15f     /* in radii, from the border: over half of the patch is then in view */
#define SIFTCU_MAX_POINT_STRETCH 5.0f /* the ratio of a patch's axes, about */

typedef struct siftcu_finding {
    bool found;
    bool is_anchored;
    siftcu_affine warp;   /* of the appearance's patch */
    float looseness;      /* in its radii */
    float residual_share; /* of the anchor's largest, if it is anchored */
} siftcu_finding;

SIFTCU_MATH bool siftcu_is_sure(siftcu_finding finding)
{
    return finding.is_anchored && finding.residual_share < SIFTCU_SURE_ANCHOR;
}

SIFTCU_STEP bool siftcu_is_plausible(const siftcu_patch_source *source, siftcu_affine warp)
{
    const float axes = siftcu_square_distance(warp.ux, warp.uy) + siftcu_square_distance(warp.vx, warp.vy);
    return siftcu_is_clear_of_border(source, warp, SIFTCU_POINT_MARGIN) &&
           axes < SIFTCU_MAX_POINT_STRETCH * siftcu_affine_determinant(warp);
}

/* `travel` is in the anchor's radii, and `share` is of its largest residual. */
SIFTCU_STEP siftcu_finding siftcu_try_anchor(const siftcu_points_job *job, int slot, siftcu_affine start, float travel,
                                             float share)
{
    const siftcu_patch_source *source = &job->tracked.source;
    const siftcu_point_state *point = &job->points.states[slot];
    const siftcu_template *anchor = &job->points.anchors[slot];
    siftcu_finding finding = {false, false, start, 0.0f, 0.0f};
    start = siftcu_scale_patch(start, point->anchor_share);
    if (!point->has_anchor || !siftcu_is_clear_of_border(source, start, SIFTCU_ANCHOR_VIEW))
        return finding;
    const siftcu_alignment alignment = siftcu_align(anchor, source, start);
    finding.warp = siftcu_scale_patch(alignment.warp, 1.0f / point->anchor_share);
    finding.looseness = alignment.looseness * point->anchor_share;
    finding.residual_share = alignment.residual / anchor->max_residual;
    finding.found = finding.is_anchored = alignment.found && finding.residual_share < share &&
                                          siftcu_radii_between(start, alignment.warp) < travel &&
                                          siftcu_is_plausible(source, alignment.warp);
    return finding;
}

SIFTCU_STEP float siftcu_doubt_find(const siftcu_point_state *point, const siftcu_lead *lead, siftcu_affine warp)
{
    const float least = SIFTCU_LEAST_SWERVE * siftcu_patch_radius(warp) + SIFTCU_SWERVE_PER_SLACK * point->course.slack;
    const float swerve =
        siftcu_square_distance(warp.x - lead->due.x, warp.y - lead->due.y) / (point->unsteadiness + least * least);
    return fmaxf(fminf(1.0f + SIFTCU_DOUBT_PER_SWERVE * swerve, SIFTCU_MAX_DOUBT), lead->doubt);
}

SIFTCU_STEP bool siftcu_resembles(const siftcu_tracking_job *job, const siftcu_point_state *point,
                                  const siftcu_resemblance *fit, float doubt)
{
    const float share = point->course.misses ? SIFTCU_RETURN_SHARE : 1.0f;
    const float misfit = fminf(SIFTCU_BASE_MISFIT + SIFTCU_USUAL_MISFITS * point->usual_misfit, SIFTCU_MAX_MISFIT);
    const float size = fmaxf(0.5f * siftcu_patch_radius(fit->warp) / job->tracking.patch_radius, 1.0f);
    return fit->misfit * doubt < share * misfit && fit->residual < share * SIFTCU_MAX_FIT_RESIDUAL &&
           fit->surprise < SIFTCU_MAX_SURPRISE && fit->looseness * size < SIFTCU_MAX_FIT_LOOSENESS &&
           siftcu_is_plausible(&job->source, fit->warp);
}

/* Fits the appearance, and then the anchor from there, which takes away any drift if it holds. */
SIFTCU_STEP siftcu_finding siftcu_try_lead(const siftcu_points_job *job, int slot, const siftcu_lead *lead,
                                           siftcu_affine start)
{
    const siftcu_point_state *point = &job->points.states[slot];
    const siftcu_resemblance fit = siftcu_fit_appearance(&job->points.appearances[slot], &job->tracked.source, start);
    const float doubt = siftcu_doubt_find(point, lead, fit.warp);
    const bool resembles = siftcu_resembles(&job->tracked, point, &fit, doubt) &&
                           siftcu_radii_between(start, fit.warp) < SIFTCU_MAX_FIT_TRAVEL;
    siftcu_finding finding = siftcu_try_anchor(job, slot, resembles ? fit.warp : start,
                                               resembles ? SIFTCU_MAX_CORRECTION : SIFTCU_MAX_TRAVEL,
                                               resembles ? SIFTCU_SECONDED_ANCHOR : SIFTCU_LONE_ANCHOR / sqrtf(doubt));
    if (lead->doubt > SIFTCU_STRANGERS_DOUBT && point->course.misses > SIFTCU_STRANGERS_MISSES) {
        finding.found = finding.is_anchored =
            finding.found && resembles && finding.residual_share < SIFTCU_STRANGERS_ANCHOR;
        return finding;
    }
    const siftcu_finding unanchored = {resembles, false, fit.warp, fit.looseness, 0.0f};
    return finding.found ? finding : unanchored;
}

/* Its `found` is false if the lead is of no use. `best` is what earlier leads gave. */
SIFTCU_STEP siftcu_finding siftcu_follow_lead(const siftcu_points_job *job, int slot, int kind, siftcu_affine expected,
                                              siftcu_finding best)
{
    const siftcu_point_state *point = &job->points.states[slot];
    const siftcu_finding none = {false, false, expected, 0.0f, 0.0f};
    const siftcu_lead lead = siftcu_make_lead(kind, job, slot, expected);
    if (!lead.exists)
        return none;
    const siftcu_scan_result scan = siftcu_scan(&job->points.appearances[slot], &job->tracked, &lead.window);
    if (!scan.found ||
        (kind >= SIFTCU_LANDMARK_LEAD && !siftcu_is_in_range(&job->tracked.source, point, expected, scan.place)) ||
        (best.found && siftcu_radii_between(best.warp, scan.place) > SIFTCU_MAX_SLIP_BACK))
        return none;
    const siftcu_finding finding = siftcu_try_lead(job, slot, &lead, scan.place);
    const siftcu_affine predicted = kind == SIFTCU_REPEATED_LEAD ? lead.window.centre : expected;
    return siftcu_radii_between(predicted, finding.warp) < siftcu_identity_limit(point, kind == SIFTCU_LANDMARK_LEAD)
               ? finding
               : none;
}

/* The first lead that finds it is taken. If that is without its anchor, its landmark may yet lead it back to that. */
SIFTCU_STEP siftcu_finding siftcu_search_for_point(const siftcu_points_job *job, int slot, siftcu_affine expected)
{
    const siftcu_point_state *point = &job->points.states[slot];
    siftcu_finding best = {false, false, expected, 0.0f, 0.0f};
    if (siftcu_identity_limit(point, true) == 0.0f || !siftcu_is_sought(&job->points, point))
        return best;
    if (point->is_sure)
        best = siftcu_try_anchor(job, slot, expected, SIFTCU_MAX_TRAVEL,
                                 SIFTCU_SURE_ANCHOR / siftcu_doubt_prediction(point));
    for (int kind = 0; kind < SIFTCU_LEAD_KINDS && !best.is_anchored; kind++) {
        if (best.found && kind != SIFTCU_LANDMARK_LEAD)
            continue;
        const siftcu_finding finding = siftcu_follow_lead(job, slot, kind, expected, best);
        if (!best.found || finding.is_anchored)
            best = finding;
    }
    return best;
}

#endif
