/* Making a patch's template: all of inverse-compositional Lucas-Kanade that can be done in advance (Baker and Matthews
 * 2004). Every step here is for a CUDA warp.
 *
 * A patch changes its look without moving: in brightness and contrast, by blur in any direction, and by light that
 * slopes across it. All of these are projected out of the steepest-descent images, so that alignment is blind to them.
 * The inverse Hessian times those images gives the update weights: each parameter's update is a weighted sum of
 * samples.
 */
#ifndef SIFTCU_CORE_TRACKING_TEMPLATE_H
#define SIFTCU_CORE_TRACKING_TEMPLATE_H

#include "core/geometry/algebra.h"
#include "core/tracking/patch.h"

enum {
    SIFTCU_FIXED_ONE = 32000, /* 1 in a template's fixed point: the range of 16 bits, less a margin for rounding */
    SIFTCU_BLUR_MODES = 3,    /* the second derivatives; the other two modes are slopes */
};

/* In radii, for central differences: under a sigma of the level's blur, over which the image is nearly quadratic. */
#define SIFTCU_GRADIENT_STEP (0.7f / SIFTCU_PATCH_SIGMAS)

/* What is added to the Hessian's diagonal. */
typedef struct siftcu_damping {
    float position, shape;
} siftcu_damping;

/* For a patch that is followed by itself. The first only keeps the Hessian invertible along an edge. The second is
 * large, since a patch says little about its own shape, which should therefore change slowly. */
SIFTCU_MATH siftcu_damping siftcu_free_damping(void)
{
    const siftcu_damping damping = {0.01f, 2.0f};
    return damping;
}

/* Likewise for the modes. A slope looks much like a shift, so it is less readily believed. */
#define SIFTCU_BLUR_DAMPING 0.01f
#define SIFTCU_SLOPE_DAMPING 0.1f

/* The share of a template that a renewal keeps, since a single patch has its frame's noise and error in position. */
#define SIFTCU_TEMPLATE_MEMORY 0.65f

/* A template is not renewed into one that correlates less than this with the first. Otherwise it could turn, a little
 * at a time, into whatever slides or fades in over it. */
#define SIFTCU_MIN_LIKENESS 0.6f

/* Nor into one whose variance is this many times greater, as it is in a blurred frame. */
#define SIFTCU_MAX_VARIANCE_GROWTH 1.5f

#define SIFTCU_MAX_RESIDUAL 0.25f /* a correlation of 0.87; less alike than that, it may be another patch */

/* In radii. A residual that a shift of this size could explain leaves the position too uncertain. */
#define SIFTCU_MAX_LOOSENESS 0.14f

#define SIFTCU_FLAT_ENERGY 1e-12f /* keeps a flat patch from dividing by zero */

/* One lane's share of a patch. */
typedef struct siftcu_lane_patch {
    float grey[SIFTCU_LANE_SAMPLES];
    float modes[SIFTCU_APPEARANCE_MODES][SIFTCU_LANE_SAMPLES];
    float steepest_descent[SIFTCU_AFFINE_PARAMETERS][SIFTCU_LANE_SAMPLES];
} siftcu_lane_patch;

SIFTCU_STEP float siftcu_patch_dot(const float *a, const float *b)
{
    float sum = 0.0f;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        sum += a[n] * b[n];
    return siftcu_warp_sum(sum);
}

/* Gives the mean. */
SIFTCU_STEP float siftcu_remove_mean(float *values)
{
    float sum = 0.0f;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        sum += values[n];
    const float mean = siftcu_warp_sum(sum) / SIFTCU_PATCH_SAMPLES;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        values[n] -= mean;
    return mean;
}

/* The standard deviation of a patch's samples. */
SIFTCU_STEP float siftcu_patch_contrast(const siftcu_patch_source *source, siftcu_affine warp)
{
    float grey[SIFTCU_LANE_SAMPLES];
    siftcu_read_patch(grey, source->pattern, siftcu_choose_level(source, warp), warp, 0.0f, 0.0f);
    siftcu_remove_mean(grey);
    return sqrtf(siftcu_patch_dot(grey, grey) / SIFTCU_PATCH_SAMPLES);
}

SIFTCU_STEP void siftcu_scale_samples(float *values, float gain)
{
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        values[n] *= gain;
}

/* Gives the factor. With damping, the length falls short of 1 by more the shorter it was. */
SIFTCU_STEP float siftcu_scale_to_unit_length(float *values, float damping)
{
    const float gain = 1.0f / sqrtf(siftcu_patch_dot(values, values) + damping);
    siftcu_scale_samples(values, gain);
    return gain;
}

SIFTCU_STEP void siftcu_project_out(float *values, const float *direction)
{
    const float along = siftcu_patch_dot(values, direction);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        values[n] -= along * direction[n];
}

SIFTCU_STEP void siftcu_load_fixed(float *values, const int16_t *fixed)
{
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        values[n] = (float)fixed[siftcu_lane_sample(n)] * (1.0f / SIFTCU_FIXED_ONE);
}

SIFTCU_STEP void siftcu_store_fixed(int16_t *fixed, const float *values)
{
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        fixed[siftcu_lane_sample(n)] =
            (int16_t)rintf(siftcu_lesser(siftcu_greater(values[n], -1.0f), 1.0f) * SIFTCU_FIXED_ONE);
}

/* The patch has zero mean and unit length, and its derivatives are to the same scale. */
SIFTCU_STEP void siftcu_sample_patch(siftcu_lane_patch *patch, const siftcu_patch_source *source, siftcu_affine warp)
{
    const siftcu_sample_pattern *pattern = source->pattern;
    const siftcu_patch_level level = siftcu_choose_level(source, warp);
    const float step = SIFTCU_GRADIENT_STEP;
    float left[SIFTCU_LANE_SAMPLES], right[SIFTCU_LANE_SAMPLES], up[SIFTCU_LANE_SAMPLES], down[SIFTCU_LANE_SAMPLES];
    float up_left[SIFTCU_LANE_SAMPLES], down_right[SIFTCU_LANE_SAMPLES], middle[SIFTCU_LANE_SAMPLES];
    siftcu_read_patch(middle, pattern, level, warp, 0.0f, 0.0f);
    siftcu_read_patch(left, pattern, level, warp, -step, 0.0f);
    siftcu_read_patch(right, pattern, level, warp, step, 0.0f);
    siftcu_read_patch(up, pattern, level, warp, 0.0f, -step);
    siftcu_read_patch(down, pattern, level, warp, 0.0f, step);
    siftcu_read_patch(up_left, pattern, level, warp, -step, -step);
    siftcu_read_patch(down_right, pattern, level, warp, step, step);
    memcpy(patch->grey, middle, sizeof middle);
    siftcu_remove_mean(patch->grey);
    const float gain = siftcu_scale_to_unit_length(patch->grey, SIFTCU_FLAT_ENERGY), per_span = 0.5f * gain / step;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const float u = pattern->u[siftcu_lane_sample(n)], v = pattern->v[siftcu_lane_sample(n)];
        const float du = (right[n] - left[n]) * per_span, dv = (down[n] - up[n]) * per_span;
        const float uu = (left[n] + right[n] - 2.0f * middle[n]) * gain;
        const float vv = (up[n] + down[n] - 2.0f * middle[n]) * gain;
        const float uv = (up_left[n] + down_right[n] - 2.0f * middle[n]) * gain - uu - vv;
        const float slope = 2.0f / sqrtf((float)SIFTCU_PATCH_SAMPLES); /* for a length of about 1 */
        const float by_mode[] = {uu, vv, uv, slope * u, slope * v};
        const float by_parameter[] = {du, dv, du * u, dv * u, du * v, dv * v};
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_APPEARANCE_MODES; k++)
            patch->modes[k][n] = by_mode[k];
        SIFTCU_UNROLL
        for (int k = 0; k < SIFTCU_AFFINE_PARAMETERS; k++)
            patch->steepest_descent[k][n] = by_parameter[k];
    }
}

/* Takes brightness, contrast and the first `modes` modes out of an image. */
SIFTCU_STEP void siftcu_remove_appearance(float *values, const siftcu_lane_patch *patch, int modes)
{
    siftcu_remove_mean(values);
    siftcu_project_out(values, patch->grey);
    SIFTCU_UNROLL
    for (int k = 0; k < modes; k++)
        siftcu_project_out(values, patch->modes[k]);
}

/* The larger eigenvalue of a symmetric 2x2 matrix. */
SIFTCU_MATH float siftcu_larger_eigenvalue(float uu, float uv, float vv)
{
    return 0.5f * (uu + vv) + sqrtf(0.25f * (uu - vv) * (uu - vv) + uv * uv);
}

/* The inverse of the Hessian. */
typedef struct siftcu_covariance {
    float of[SIFTCU_AFFINE_PARAMETERS][SIFTCU_AFFINE_PARAMETERS];
    float information[3]; /* the Hessian's own part for the position */
} siftcu_covariance;

/* Makes the modes orthogonal, and takes them out of the steepest-descent images. */
SIFTCU_STEP siftcu_covariance siftcu_project_out_appearance(siftcu_lane_patch *patch, siftcu_damping damping)
{
    enum { PARAMETERS = SIFTCU_AFFINE_PARAMETERS, POSITION_PARAMETERS = 2 };
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_APPEARANCE_MODES; k++) {
        siftcu_remove_appearance(patch->modes[k], patch, k);
        siftcu_scale_to_unit_length(patch->modes[k],
                                    k < SIFTCU_BLUR_MODES ? SIFTCU_BLUR_DAMPING : SIFTCU_SLOPE_DAMPING);
    }
    float hessian[PARAMETERS][PARAMETERS];
    SIFTCU_UNROLL
    for (int k = 0; k < PARAMETERS; k++) {
        float whole[SIFTCU_LANE_SAMPLES];
        memcpy(whole, patch->steepest_descent[k], sizeof whole);
        siftcu_remove_appearance(patch->steepest_descent[k], patch, SIFTCU_APPEARANCE_MODES);
        SIFTCU_UNROLL
        for (int j = 0; j <= k; j++)
            hessian[k][j] = hessian[j][k] = siftcu_patch_dot(whole, patch->steepest_descent[j]);
        hessian[k][k] += k < POSITION_PARAMETERS ? damping.position : damping.shape;
    }
    siftcu_covariance covariance = {{{0}}, {hessian[0][0], hessian[0][1], hessian[1][1]}};
    memcpy(covariance.of, hessian, sizeof hessian);
    siftcu_invert_damped((float *)covariance.of, PARAMETERS);
    return covariance;
}

SIFTCU_STEP void siftcu_store_template(siftcu_template *templ, const siftcu_lane_patch *patch,
                                       const siftcu_covariance *covariance)
{
    siftcu_store_fixed(templ->grey, patch->grey);
    for (int k = 0; k < 3; k++)
        templ->information[k] = covariance->information[k];
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_APPEARANCE_MODES; k++)
        siftcu_store_fixed(templ->modes[k], patch->modes[k]);
    SIFTCU_UNROLL
    for (int k = 0; k < SIFTCU_AFFINE_PARAMETERS; k++) {
        /* The squares of a parameter's weights sum to no more than its variance, so none overflows. */
        const float deviation = sqrtf(covariance->of[k][k]), per_deviation = 1.0f / deviation;
        float weights[SIFTCU_LANE_SAMPLES] = {0};
        SIFTCU_UNROLL
        for (int j = 0; j < SIFTCU_AFFINE_PARAMETERS; j++)
            for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
                weights[n] += covariance->of[k][j] * per_deviation * patch->steepest_descent[j][n];
        siftcu_store_fixed(templ->update_weights[k], weights);
        templ->weight_units[k] = deviation / SIFTCU_FIXED_ONE;
    }
}

/* Mixes the old template into the patch. False if that would stray too far from the first. */
SIFTCU_STEP bool siftcu_blend_with_template(siftcu_lane_patch *patch, const siftcu_template *templ)
{
    float old[SIFTCU_LANE_SAMPLES], first[SIFTCU_LANE_SAMPLES];
    siftcu_load_fixed(old, templ->grey);
    siftcu_load_fixed(first, templ->first_grey);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        patch->grey[n] += SIFTCU_TEMPLATE_MEMORY * (old[n] - patch->grey[n]);
    siftcu_scale_to_unit_length(patch->grey, SIFTCU_FLAT_ENERGY);
    return siftcu_patch_dot(patch->grey, first) > SIFTCU_MIN_LIKENESS;
}

/* Makes a first template from the patch in this frame, or renews one. A patch with little gradient in some direction
 * slides far for a small residual, so it is allowed less. */
SIFTCU_STEP void siftcu_make_template(siftcu_template *templ, const siftcu_patch_source *source, siftcu_affine warp,
                                      siftcu_damping damping, bool is_first)
{
    siftcu_lane_patch patch;
    siftcu_sample_patch(&patch, source, warp);
    if (is_first)
        siftcu_store_fixed(templ->first_grey, patch.grey);
    else if (!siftcu_blend_with_template(&patch, templ))
        return;
    const float max_variance = is_first ? INFINITY : SIFTCU_MAX_VARIANCE_GROWTH * templ->variance;
    const siftcu_covariance covariance = siftcu_project_out_appearance(&patch, damping);
    const float variance = siftcu_larger_eigenvalue(covariance.of[0][0], covariance.of[0][1], covariance.of[1][1]);
    siftcu_warp_sync();
    if (is_first)
        templ->max_residual = 0.0f; /* so that it is never found, if rounding has swamped a nearly flat patch */
    if (!(variance > 0.0f && variance < max_variance))
        return;
    siftcu_store_template(templ, &patch, &covariance);
    templ->variance = variance;
    templ->max_residual = siftcu_lesser(SIFTCU_MAX_LOOSENESS * SIFTCU_MAX_LOOSENESS / variance, SIFTCU_MAX_RESIDUAL);
}

#endif
