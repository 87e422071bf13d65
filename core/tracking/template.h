/* Making a track's template: all of inverse-compositional Lucas-Kanade that can be done in advance (Baker and Matthews
 * 2004). Every step here is for a CUDA warp.
 *
 * Brightness and contrast are projected out of the steepest-descent images, so that alignment is blind to them. The
 * inverse Hessian times those images gives the update weights: each parameter's update is a weighted sum of samples. */
#ifndef SIFTCU_CORE_TRACKING_TEMPLATE_H
#define SIFTCU_CORE_TRACKING_TEMPLATE_H

#include "core/geometry/algebra.h"
#include "core/tracking/patch.h"

enum { SIFTCU_FIXED_ONE = 32000 }; /* 1 in a template's fixed point: the range of 16 bits, less a margin for rounding */

/* In radii, for central differences: half a sigma of the level's blur, over which the image is nearly linear. */
#define SIFTCU_GRADIENT_STEP (0.5f / SIFTCU_PATCH_SIGMAS)

/* These are added to the Hessian's diagonal. The first only keeps it invertible along an edge. The second is large,
 * since a patch says little about its own shape, which should therefore change slowly. */
#define SIFTCU_POSITION_DAMPING 0.01f
#define SIFTCU_SHAPE_DAMPING 2.0f

/* The share of a template that a renewal keeps, since a single patch has its frame's noise and error in position. */
#define SIFTCU_TEMPLATE_MEMORY 0.75f

#define SIFTCU_MAX_RESIDUAL 0.2f /* a correlation of about 0.9; less alike than that, it may be another patch */

/* In radii. A residual that a shift of this size could explain leaves the position too uncertain. */
#define SIFTCU_MAX_POSITION_ERROR 0.14f

#define SIFTCU_FLAT_ENERGY 1e-12f /* keeps a flat patch from dividing by zero */

/* One lane's share of a patch. */
typedef struct siftcu_lane_patch {
    float grey[SIFTCU_LANE_SAMPLES];
    float steepest_descent[SIFTCU_AFFINE_PARAMETERS][SIFTCU_LANE_SAMPLES];
} siftcu_lane_patch;

SIFTCU_STEP float siftcu_patch_dot(const float *a, const float *b)
{
    float sum = 0.0f;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        sum += a[n] * b[n];
    return siftcu_warp_sum(sum);
}

SIFTCU_STEP void siftcu_remove_mean(float *values)
{
    float sum = 0.0f;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        sum += values[n];
    const float mean = siftcu_warp_sum(sum) / SIFTCU_PATCH_SAMPLES;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        values[n] -= mean;
}

/* Gives the factor. */
SIFTCU_STEP float siftcu_scale_to_unit_length(float *values)
{
    const float gain = 1.0f / sqrtf(siftcu_patch_dot(values, values) + SIFTCU_FLAT_ENERGY);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        values[n] *= gain;
    return gain;
}

SIFTCU_STEP void siftcu_sample_patch(siftcu_lane_patch *patch, const siftcu_tracking_job *job, siftcu_affine warp)
{
    const siftcu_sample_pattern *pattern = job->tracking.pattern;
    const siftcu_patch_level level = siftcu_choose_level(job, warp);
    const float step = SIFTCU_GRADIENT_STEP, per_span = 0.5f / step;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const float u = pattern->u[siftcu_lane_sample(n)], v = pattern->v[siftcu_lane_sample(n)];
        const float du =
            (siftcu_read_patch(level, warp, u + step, v) - siftcu_read_patch(level, warp, u - step, v)) * per_span;
        const float dv =
            (siftcu_read_patch(level, warp, u, v + step) - siftcu_read_patch(level, warp, u, v - step)) * per_span;
        const float by_parameter[] = {du, dv, du * u, dv * u, du * v, dv * v};
        patch->grey[n] = siftcu_read_patch(level, warp, u, v);
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_AFFINE_PARAMETERS; k++)
            patch->steepest_descent[k][n] = by_parameter[k];
    }
}

/* Gives the patch zero mean and unit length, with a share of the old template mixed in, and projects brightness and
 * contrast out of the steepest-descent images. */
SIFTCU_STEP void siftcu_normalise_patch(siftcu_lane_patch *patch, const siftcu_template *old, float old_share)
{
    siftcu_remove_mean(patch->grey);
    const float gain = siftcu_scale_to_unit_length(patch->grey);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        patch->grey[n] += old_share * ((float)old->grey[siftcu_lane_sample(n)] / SIFTCU_FIXED_ONE - patch->grey[n]);
    siftcu_scale_to_unit_length(patch->grey);
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_AFFINE_PARAMETERS; k++) {
        siftcu_remove_mean(patch->steepest_descent[k]);
        const float along_contrast = siftcu_patch_dot(patch->steepest_descent[k], patch->grey);
        for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
            patch->steepest_descent[k][n] = (patch->steepest_descent[k][n] - along_contrast * patch->grey[n]) * gain;
    }
}

/* A patch with little gradient in some direction slides far for a small residual, so it is allowed less. The arguments
 * are the position's covariance, for a residual of 1. */
SIFTCU_MATH float siftcu_max_residual(float uu, float uv, float vv)
{
    const float larger_eigenvalue = 0.5f * (uu + vv) + sqrtf(0.25f * (uu - vv) * (uu - vv) + uv * uv);
    return fminf(SIFTCU_MAX_RESIDUAL, SIFTCU_MAX_POSITION_ERROR * SIFTCU_MAX_POSITION_ERROR / larger_eigenvalue);
}

/* Makes a new track's template from its patch in this frame, or renews an older track's. */
SIFTCU_STEP void siftcu_make_template(siftcu_template *templ, const siftcu_tracking_job *job, const siftcu_track *track)
{
    enum { PARAMETERS = SIFTCU_AFFINE_PARAMETERS, POSITION_PARAMETERS = 2 };
    siftcu_lane_patch patch;
    siftcu_sample_patch(&patch, job, track->warp);
    siftcu_normalise_patch(&patch, templ, track->observations > 1 ? SIFTCU_TEMPLATE_MEMORY : 0.0f);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        templ->grey[siftcu_lane_sample(n)] = (int16_t)rintf(patch.grey[n] * SIFTCU_FIXED_ONE);

    double hessian[SIFTCU_TRIANGLE(PARAMETERS)], covariance[PARAMETERS][PARAMETERS] = {{0}};
    SIFTCU_UNROLL
    for (int k = 0; k < PARAMETERS; k++) {
        SIFTCU_UNROLL
        for (int j = 0; j <= k; j++)
            hessian[SIFTCU_TRIANGLE(k) + j] = siftcu_patch_dot(patch.steepest_descent[k], patch.steepest_descent[j]);
        hessian[SIFTCU_TRIANGLE(k) + k] += k < POSITION_PARAMETERS ? SIFTCU_POSITION_DAMPING : SIFTCU_SHAPE_DAMPING;
    }
    siftcu_factorise(hessian, PARAMETERS);
    SIFTCU_UNROLL
    for (int k = 0; k < PARAMETERS; k++) {
        covariance[k][k] = 1.0;
        siftcu_solve(hessian, PARAMETERS, covariance[k]);
        /* The squares of a parameter's weights sum to no more than its variance, so none overflows. */
        const float unit = templ->weight_units[k] = sqrtf((float)covariance[k][k]) / SIFTCU_FIXED_ONE;
        for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
            float weight = 0.0f;
            SIFTCU_UNROLL
            for (int j = 0; j < PARAMETERS; j++)
                weight += (float)covariance[k][j] * patch.steepest_descent[j][n];
            templ->update_weights[k][siftcu_lane_sample(n)] = (int16_t)rintf(weight / unit);
        }
    }
    templ->max_residual =
        siftcu_max_residual((float)covariance[0][0], (float)covariance[0][1], (float)covariance[1][1]);
}

#endif
