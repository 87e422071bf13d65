/* Finding a track's anchor in a later frame: inverse-compositional Lucas-Kanade with an affine warp (Baker and
 * Matthews 2004), blind to brightness and contrast. Every function here is for a warp.
 *
 * A small change in one of the warp's terms changes the patch by that term's *effect*. What a change of brightness or
 * of contrast could explain is taken out of each effect. Least squares then makes each term's correction a weighted sum
 * of the spots, and an anchor keeps those weights as its *pulls*. */
#ifndef SIFTCU_CORE_TRACKING_ALIGNMENT_H
#define SIFTCU_CORE_TRACKING_ALIGNMENT_H

#include "core/geometry/algebra.h"
#include "core/parallel.h"
#include "core/sift/scale_space.h"
#include "core/tracking/tracking.h"

enum { SIFTCU_ALIGNMENT_ROUNDS = 6, SIFTCU_OWN_SPOTS = SIFTCU_SPOTS / SIFTCU_WARP_SIZE, SIFTCU_ANCHOR_ONE = 32000 };

#define SIFTCU_SHAPE_STIFFNESS 2.0f /* a patch says little about its own shape, which therefore changes slowly */
#define SIFTCU_SETTLED 0.01f        /* a step, in radii, that ends the alignment */
#define SIFTCU_ANCHOR_MEMORY 0.75f
#define SIFTCU_MAX_MISMATCH 0.2f
#define SIFTCU_MAX_DOUBT 0.14f /* the shift, in radii, that would explain a patch's mismatch */

typedef struct siftcu_alignment {
    siftcu_warp warp;
    float mismatch; /* the share of the patch's variance that the anchor does not explain; 1 if it failed */
} siftcu_alignment;

SIFTCU_MATH float siftcu_warp_radius(siftcu_warp warp)
{
    return sqrtf(fabsf(warp.ux * warp.vy - warp.vx * warp.uy));
}

/* The level that a patch is read from. */
typedef struct siftcu_view {
    siftcu_sampler level;
    float shrink; /* from the image's pixels to the level's */
} siftcu_view;

SIFTCU_STEP siftcu_view siftcu_choose_view(const siftcu_tracking_job *job, siftcu_warp warp)
{
    const siftcu_tracking *tracking = &job->tracking;
    const int level = siftcu_nearest_level(siftcu_warp_radius(warp) / SIFTCU_PATCH_SIGMAS, tracking->first_step,
                                           tracking->octave_count);
    const siftcu_view view = {siftcu_sampler_for(job->frame.levels, level),
                              1.0f / (tracking->first_step * (float)(1 << level / SIFTCU_LEVELS))};
    return view;
}

SIFTCU_STEP float siftcu_read_spot(siftcu_view view, siftcu_warp warp, float u, float v)
{
    return siftcu_sample(view.level, (warp.x + warp.ux * u + warp.vx * v) * view.shrink,
                         (warp.y + warp.uy * u + warp.vy * v) * view.shrink);
}

/* The spots of a patch that one member of a warp takes. */
typedef struct siftcu_patch_share {
    float grey[SIFTCU_OWN_SPOTS];
    float effects[SIFTCU_WARP_TERMS][SIFTCU_OWN_SPOTS];
} siftcu_patch_share;

SIFTCU_STEP int siftcu_spot(int own)
{
    return own * SIFTCU_WARP_SIZE + siftcu_lane();
}

SIFTCU_STEP float siftcu_patch_product(const float *a, const float *b)
{
    float sum = 0.0f;
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++)
        sum += a[own] * b[own];
    return siftcu_warp_sum(sum);
}

SIFTCU_STEP void siftcu_remove_mean(float *values)
{
    float sum = 0.0f;
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++)
        sum += values[own];
    const float mean = siftcu_warp_sum(sum) / SIFTCU_SPOTS;
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++)
        values[own] -= mean;
}

SIFTCU_STEP void siftcu_sample_patch(siftcu_patch_share *patch, const siftcu_tracking_job *job, siftcu_warp warp)
{
    const siftcu_spots *spots = job->tracking.spots;
    const siftcu_view view = siftcu_choose_view(job, warp);
    const float reach = 0.5f / SIFTCU_PATCH_SIGMAS, per_reach = 0.5f / reach;
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++) {
        const float u = spots->u[siftcu_spot(own)], v = spots->v[siftcu_spot(own)];
        const float slope_u =
            (siftcu_read_spot(view, warp, u + reach, v) - siftcu_read_spot(view, warp, u - reach, v)) * per_reach;
        const float slope_v =
            (siftcu_read_spot(view, warp, u, v + reach) - siftcu_read_spot(view, warp, u, v - reach)) * per_reach;
        const float effects[] = {slope_u, slope_v, slope_u * u, slope_v * u, slope_u * v, slope_v * v};
        patch->grey[own] = siftcu_read_spot(view, warp, u, v);
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_WARP_TERMS; k++)
            patch->effects[k][own] = effects[k];
    }
}

/* Gives the factor. */
SIFTCU_STEP float siftcu_scale_to_unit_length(float *values)
{
    const float gain = 1.0f / sqrtf(siftcu_patch_product(values, values) + 1e-12f);
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++)
        values[own] *= gain;
    return gain;
}

/* Mixes in a share of the old anchor at a length of 1, and takes brightness and contrast out of the effects. */
SIFTCU_STEP void siftcu_normalise_patch(siftcu_patch_share *patch, const siftcu_anchor *old, float old_share)
{
    siftcu_remove_mean(patch->grey);
    const float gain = siftcu_scale_to_unit_length(patch->grey);
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++)
        patch->grey[own] += old_share * ((float)old->grey[siftcu_spot(own)] / SIFTCU_ANCHOR_ONE - patch->grey[own]);
    siftcu_scale_to_unit_length(patch->grey);
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_WARP_TERMS; k++) {
        siftcu_remove_mean(patch->effects[k]);
        const float in_contrast = siftcu_patch_product(patch->effects[k], patch->grey);
        for (int own = 0; own < SIFTCU_OWN_SPOTS; own++)
            patch->effects[k][own] = (patch->effects[k][own] - in_contrast * patch->grey[own]) * gain;
    }
}

/* A patch with little to hold it in some direction slides far for a small mismatch, so it is allowed less. The
 * arguments are the position's covariance, for a mismatch of 1. */
SIFTCU_MATH float siftcu_tolerance(float uu, float uv, float vv)
{
    const float loosest = 0.5f * (uu + vv) + sqrtf(0.25f * (uu - vv) * (uu - vv) + uv * uv);
    return fminf(SIFTCU_MAX_MISMATCH, SIFTCU_MAX_DOUBT * SIFTCU_MAX_DOUBT / loosest);
}

/* The patch of one frame has that frame's noise and error in position, so a renewed anchor keeps most of the old. */
SIFTCU_STEP void siftcu_make_anchor(siftcu_anchor *anchor, const siftcu_tracking_job *job, const siftcu_track *track)
{
    enum { TERMS = SIFTCU_WARP_TERMS };
    siftcu_patch_share patch;
    siftcu_sample_patch(&patch, job, track->warp);
    siftcu_normalise_patch(&patch, anchor, track->sightings > 1 ? SIFTCU_ANCHOR_MEMORY : 0.0f);
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++)
        anchor->grey[siftcu_spot(own)] = (int16_t)rintf(patch.grey[own] * SIFTCU_ANCHOR_ONE);

    double normal[SIFTCU_TRIANGLE(TERMS)], covariance[TERMS][TERMS] = {{0}};
    SIFTCU_UNROLL
    for (int k = 0; k < TERMS; k++) {
        SIFTCU_UNROLL
        for (int j = 0; j <= k; j++)
            normal[SIFTCU_TRIANGLE(k) + j] = siftcu_patch_product(patch.effects[k], patch.effects[j]);
        normal[SIFTCU_TRIANGLE(k) + k] += k < 2 ? 0.01f : SIFTCU_SHAPE_STIFFNESS;
    }
    siftcu_factorise(normal, TERMS);
    SIFTCU_UNROLL
    for (int k = 0; k < TERMS; k++) {
        covariance[k][k] = 1.0;
        siftcu_solve(normal, TERMS, covariance[k]);
        /* The squares of a term's pulls sum to no more than its variance. */
        const float unit = anchor->pull_units[k] = sqrtf((float)covariance[k][k]) / SIFTCU_ANCHOR_ONE;
        for (int own = 0; own < SIFTCU_OWN_SPOTS; own++) {
            float pull = 0.0f;
            SIFTCU_UNROLL
            for (int j = 0; j < TERMS; j++)
                pull += (float)covariance[k][j] * patch.effects[j][own];
            anchor->pulls[k][siftcu_spot(own)] = (int16_t)rintf(pull / unit);
        }
    }
    anchor->tolerance = siftcu_tolerance((float)covariance[0][0], (float)covariance[0][1], (float)covariance[1][1]);
}

/* Undoes a small change, given by its terms, on the patch's side of a warp. */
SIFTCU_MATH siftcu_warp siftcu_undo_change(siftcu_warp warp, const float *change)
{
    const float a = 1.0f + change[2], b = change[3], c = change[4], d = 1.0f + change[5],
                scale = 1.0f / (a * d - b * c);
    const float ux = (warp.ux * d - warp.vx * b) * scale, uy = (warp.uy * d - warp.vy * b) * scale;
    const float vx = (warp.vx * a - warp.ux * c) * scale, vy = (warp.vy * a - warp.uy * c) * scale;
    const siftcu_warp undone = {
        warp.x - ux * change[0] - vx * change[1], warp.y - uy * change[0] - vy * change[1], ux, uy, vx, vy};
    return undone;
}

/* Measures the mismatch at the alignment's warp, then improves the warp. Gives the square of the step, in radii. */
SIFTCU_STEP float siftcu_improve_alignment(siftcu_alignment *alignment, const siftcu_anchor *anchor,
                                           const siftcu_spots *spots, siftcu_view view)
{
    enum { TERMS = SIFTCU_WARP_TERMS };
    const siftcu_warp warp = alignment->warp;
    const float centre = siftcu_read_spot(view, warp, 0.0f, 0.0f); /* keeps the sums small, and so precise */
    float sum = 0.0f, squares = 0.0f, gain = 0.0f, change[TERMS] = {0};
    for (int own = 0; own < SIFTCU_OWN_SPOTS; own++) {
        const int i = siftcu_spot(own);
        const float grey = siftcu_read_spot(view, warp, spots->u[i], spots->v[i]) - centre;
        sum += grey, squares += grey * grey, gain += grey * (float)anchor->grey[i];
        SIFTCU_UNROLL
        for (int k = 0; k < TERMS; k++)
            change[k] += grey * (float)anchor->pulls[k][i];
    }
    sum = siftcu_warp_sum(sum);
    const float scale = 1.0f / sqrtf(siftcu_warp_sum(squares) - sum * sum / SIFTCU_SPOTS);
    const float correlation = siftcu_warp_sum(gain) * scale / SIFTCU_ANCHOR_ONE;
    alignment->mismatch = 1.0f - correlation * fmaxf(correlation, 0.0f);
    SIFTCU_UNROLL
    for (int k = 0; k < TERMS; k++)
        change[k] = siftcu_warp_sum(change[k] * anchor->pull_units[k]) * scale;
    alignment->warp = siftcu_undo_change(warp, change);
    return change[0] * change[0] + change[1] * change[1];
}

SIFTCU_STEP siftcu_alignment siftcu_align(const siftcu_anchor *anchor, const siftcu_tracking_job *job,
                                          siftcu_warp start)
{
    const siftcu_view view = siftcu_choose_view(job, start);
    siftcu_alignment alignment = {start, 1.0f};
    for (int round = 0; round < SIFTCU_ALIGNMENT_ROUNDS; round++) {
        const float step = siftcu_improve_alignment(&alignment, anchor, job->tracking.spots, view);
        if (step < SIFTCU_SETTLED * SIFTCU_SETTLED)
            return alignment;
        if (!(alignment.mismatch < (round ? 0.5f : 0.95f))) /* hopeless, or NaN on a flat patch */
            break;
    }
    alignment.mismatch = 1.0f;
    return alignment;
}

#endif
