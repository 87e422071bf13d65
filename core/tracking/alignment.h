/* Finding a track's anchor in a later frame: inverse-compositional Lucas-Kanade with an affine warp (Baker and
 * Matthews 2004), blind to brightness and contrast. Every function here is for a team.
 *
 * A small change in one of the warp's terms changes the patch by that term's *effect*. What a change of brightness or
 * of contrast could explain is taken out of each effect, and `solver` inverts the products of what is left. */
#ifndef SIFTCU_CORE_TRACKING_ALIGNMENT_H
#define SIFTCU_CORE_TRACKING_ALIGNMENT_H

#include "core/geometry/algebra.h"
#include "core/parallel.h"
#include "core/scale_space.h"
#include "core/tracking/tracking.h"

enum { SIFTCU_ALIGNMENT_ROUNDS = 6 };

#define SIFTCU_SHAPE_STIFFNESS 2.0f /* a patch says little about its own shape, which therefore changes slowly */
#define SIFTCU_SETTLED 0.004f       /* a step, in radii, that ends the alignment */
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

SIFTCU_STEP siftcu_view siftcu_choose_view(const siftcu_turn *turn, siftcu_warp warp)
{
    const siftcu_tracking *tracking = &turn->tracking;
    const int level = siftcu_nearest_level(siftcu_warp_radius(warp) / SIFTCU_PATCH_SIGMAS, tracking->first_step,
                                           tracking->octave_count);
    const siftcu_view view = {siftcu_sampler_for(turn->levels, level),
                              1.0f / (tracking->first_step * (float)(1 << level / SIFTCU_LEVELS))};
    return view;
}

SIFTCU_STEP float siftcu_read_spot(siftcu_view view, siftcu_warp warp, float u, float v)
{
    return siftcu_sample(view.level, (warp.x + warp.ux * u + warp.vx * v) * view.shrink,
                         (warp.y + warp.uy * u + warp.vy * v) * view.shrink);
}

/* In the order of a warp's terms. */
SIFTCU_MATH void siftcu_effects(float *effects, float slope_u, float slope_v, float u, float v)
{
    effects[0] = slope_u, effects[1] = slope_v;
    effects[2] = slope_u * u, effects[3] = slope_v * u, effects[4] = slope_u * v, effects[5] = slope_v * v;
}

/* Each member fills, and reads back, only its own spots. */
SIFTCU_STEP void siftcu_sample_anchor(siftcu_anchor *anchor, const siftcu_turn *turn, siftcu_warp warp)
{
    const siftcu_spots *spots = turn->tracking.spots;
    const siftcu_view view = siftcu_choose_view(turn, warp);
    const float reach = 0.5f / SIFTCU_PATCH_SIGMAS;
    float sum = 0.0f, squares = 0.0f;
    SIFTCU_FOR_MEMBERS (i, SIFTCU_SPOTS) {
        const float u = spots->u[i], v = spots->v[i];
        sum += anchor->grey[i] = siftcu_read_spot(view, warp, u, v);
        anchor->slope_u[i] = siftcu_read_spot(view, warp, u + reach, v) - siftcu_read_spot(view, warp, u - reach, v);
        anchor->slope_v[i] = siftcu_read_spot(view, warp, u, v + reach) - siftcu_read_spot(view, warp, u, v - reach);
    }
    const float mean = siftcu_team_sum(sum) / SIFTCU_SPOTS;
    SIFTCU_FOR_MEMBERS (i, SIFTCU_SPOTS)
        squares += (anchor->grey[i] - mean) * (anchor->grey[i] - mean);
    const float gain = 1.0f / sqrtf(siftcu_team_sum(squares) + 1e-12f);
    SIFTCU_FOR_MEMBERS (i, SIFTCU_SPOTS) {
        anchor->grey[i] = (anchor->grey[i] - mean) * gain;
        anchor->slope_u[i] *= gain * 0.5f / reach;
        anchor->slope_v[i] *= gain * 0.5f / reach;
    }
}

/* A patch with little to hold it in some direction slides far for a small mismatch, so it is allowed less. The
 * arguments are the solver's entries for position. */
SIFTCU_MATH float siftcu_tolerance(float uu, float uv, float vv)
{
    const float loosest = 0.5f * (uu + vv) + sqrtf(0.25f * (uu - vv) * (uu - vv) + uv * uv);
    return fminf(SIFTCU_MAX_MISMATCH, SIFTCU_MAX_DOUBT * SIFTCU_MAX_DOUBT / loosest);
}

SIFTCU_STEP void siftcu_make_anchor(siftcu_anchor *anchor, const siftcu_turn *turn, siftcu_warp warp)
{
    enum { TERMS = SIFTCU_WARP_TERMS };
    const siftcu_spots *spots = turn->tracking.spots;
    siftcu_sample_anchor(anchor, turn, warp);
    float brightness[TERMS] = {0}, contrast[TERMS] = {0}, products[SIFTCU_TRIANGLE(TERMS)] = {0};
    SIFTCU_FOR_MEMBERS (i, SIFTCU_SPOTS) {
        float effects[TERMS];
        siftcu_effects(effects, anchor->slope_u[i], anchor->slope_v[i], spots->u[i], spots->v[i]);
        SIFTCU_UNROLL
        for (int k = 0; k < TERMS; k++) {
            brightness[k] += effects[k], contrast[k] += effects[k] * anchor->grey[i];
            SIFTCU_UNROLL
            for (int j = 0; j <= k; j++)
                products[SIFTCU_TRIANGLE(k) + j] += effects[k] * effects[j];
        }
    }

    double normal[SIFTCU_TRIANGLE(TERMS)];
    SIFTCU_UNROLL
    for (int k = 0; k < TERMS; k++) {
        anchor->in_brightness[k] = brightness[k] = siftcu_team_sum(brightness[k]) / SIFTCU_SPOTS;
        anchor->in_contrast[k] = contrast[k] = siftcu_team_sum(contrast[k]);
        SIFTCU_UNROLL
        for (int j = 0; j <= k; j++)
            normal[SIFTCU_TRIANGLE(k) + j] = siftcu_team_sum(products[SIFTCU_TRIANGLE(k) + j]) -
                                             SIFTCU_SPOTS * brightness[k] * brightness[j] - contrast[k] * contrast[j];
        normal[SIFTCU_TRIANGLE(k) + k] += k < 2 ? 0.01f : SIFTCU_SHAPE_STIFFNESS;
    }
    siftcu_factorise(normal, TERMS);
    SIFTCU_FOR_MEMBERS (k, TERMS) {
        double row[TERMS];
        for (int j = 0; j < TERMS; j++)
            row[j] = j == k;
        siftcu_solve(normal, TERMS, row);
        for (int j = 0; j < TERMS; j++)
            anchor->solver[k][j] = (float)row[j];
    }
    siftcu_team_wait();
    anchor->tolerance = siftcu_tolerance(anchor->solver[0][0], anchor->solver[0][1], anchor->solver[1][1]);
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
    float sum = 0.0f, squares = 0.0f, gain = 0.0f, along[TERMS] = {0};
    for (int own = 0; own < SIFTCU_SPOTS / SIFTCU_TEAM; own++) {
        const int i = own * SIFTCU_TEAM + siftcu_member();
        const float grey = siftcu_read_spot(view, warp, spots->u[i], spots->v[i]) - centre;
        float effects[TERMS];
        siftcu_effects(effects, anchor->slope_u[i], anchor->slope_v[i], spots->u[i], spots->v[i]);
        sum += grey, squares += grey * grey, gain += grey * anchor->grey[i];
        SIFTCU_UNROLL
        for (int k = 0; k < TERMS; k++)
            along[k] += grey * effects[k];
    }
    sum = siftcu_team_sum(sum), gain = siftcu_team_sum(gain);
    const float variance = siftcu_team_sum(squares) - sum * sum / SIFTCU_SPOTS;
    alignment->mismatch = 1.0f - gain * fmaxf(gain, 0.0f) / variance;

    const float scale = 1.0f / sqrtf(variance);
    float change[TERMS] = {0};
    SIFTCU_UNROLL
    for (int k = 0; k < TERMS; k++) {
        const float pull = siftcu_team_sum(along[k]) - anchor->in_brightness[k] * sum - anchor->in_contrast[k] * gain;
        for (int j = 0; j < TERMS; j++)
            change[j] += anchor->solver[k][j] * pull * scale;
    }
    alignment->warp = siftcu_undo_change(warp, change);
    return change[0] * change[0] + change[1] * change[1];
}

SIFTCU_STEP siftcu_alignment siftcu_align(const siftcu_anchor *anchor, const siftcu_turn *turn, siftcu_warp start)
{
    const siftcu_view view = siftcu_choose_view(turn, start);
    siftcu_alignment alignment = {start, 1.0f};
    for (int round = 0; round < SIFTCU_ALIGNMENT_ROUNDS; round++) {
        const float step = siftcu_improve_alignment(&alignment, anchor, turn->tracking.spots, view);
        if (step < SIFTCU_SETTLED * SIFTCU_SETTLED)
            return alignment;
        if (!(alignment.mismatch < (round ? 0.5f : 0.95f))) /* hopeless, or NaN on a flat patch */
            break;
    }
    alignment.mismatch = 1.0f;
    return alignment;
}

#endif
