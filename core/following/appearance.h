/* What a chosen point has looked like lately: a running mean and variance of each sample of its patch, as in Jepson,
 * Fleet and El-Maraghi's online appearance model (2003). Every step here is for a CUDA warp.
 *
 * What moves with the point keeps its grey, and what passes behind it does not. So samples are weighted by the inverse
 * of their variance, and the patch learns the outline of its object. Unlike a template it remembers how bright it is,
 * which is often all that tells a plain coat from the ground. */
#ifndef SIFTCU_CORE_FOLLOWING_APPEARANCE_H
#define SIFTCU_CORE_FOLLOWING_APPEARANCE_H

#include "core/following/points.h"
#include "core/tracking/alignment.h"

enum { SIFTCU_APPEARANCE_ITERATIONS = 8 };

typedef struct siftcu_resemblance {
    siftcu_affine warp;
    float residual;  /* the weighted share of the appearance's own variance that is not explained */
    float surprise;  /* the share of the middle that is far beyond its variance, as where something covers it */
    float looseness; /* as for an alignment */
} siftcu_resemblance;

/* The middle counts for most, since the rest may be another object's. */
SIFTCU_STEP float siftcu_sample_window(int sample)
{
    return 1.0f - 0.7f * (float)sample / SIFTCU_PATCH_SAMPLES;
}

/* One lane's share of a patch and its gradient. */
typedef struct siftcu_lane_view {
    float grey[SIFTCU_LANE_SAMPLES], du[SIFTCU_LANE_SAMPLES], dv[SIFTCU_LANE_SAMPLES];
} siftcu_lane_view;

/* Three reads round each sample give its grey and its gradient. */
SIFTCU_STEP void siftcu_view_patch(siftcu_lane_view *view, const siftcu_patch_source *source, siftcu_affine warp)
{
    const siftcu_patch_level level = siftcu_choose_level(source, warp);
    const float step = SIFTCU_GRADIENT_STEP;
    float left[SIFTCU_LANE_SAMPLES], up[SIFTCU_LANE_SAMPLES];
    siftcu_read_patch(view->grey, source->pattern, level, warp, 0.0f, 0.0f);
    siftcu_read_patch(view->du, source->pattern, level, warp, step, 0.0f);
    siftcu_read_patch(view->dv, source->pattern, level, warp, 0.0f, step);
    siftcu_read_patch(left, source->pattern, level, warp, -step, 0.0f);
    siftcu_read_patch(up, source->pattern, level, warp, 0.0f, -step);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        view->du[n] = (view->du[n] - left[n]) * (0.5f / step);
        view->dv[n] = (view->dv[n] - up[n]) * (0.5f / step);
    }
}

/* Until it has moved, samples that are unlike the centre are the likelier to be of something else. */
SIFTCU_STEP void siftcu_begin_appearance(siftcu_appearance *appearance, const siftcu_patch_source *source,
                                         siftcu_affine warp, float contrast)
{
    siftcu_lane_view view;
    siftcu_view_patch(&view, source, warp);
    const siftcu_patch_level level = siftcu_choose_level(source, warp);
    const float centre = siftcu_sample(level.sampler, warp.x * level.scale, warp.y * level.scale);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float unlikeness = view.grey[n] - centre;
        appearance->mean[i] = view.grey[n];
        appearance->du[i] = view.du[n];
        appearance->dv[i] = view.dv[n];
        appearance->variance[i] = 0.1f * contrast * contrast + 0.02f * unlikeness * unlikeness;
    }
    siftcu_warp_sync();
}

SIFTCU_STEP void siftcu_update_appearance(siftcu_appearance *appearance, const siftcu_patch_source *source,
                                          siftcu_affine warp, float contrast, float rate)
{
    siftcu_lane_view view;
    siftcu_view_patch(&view, source, warp);
    const float least = 0.05f * contrast * contrast;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float change = view.grey[n] - appearance->mean[i];
        appearance->mean[i] += rate * change;
        appearance->du[i] += rate * (view.du[n] - appearance->du[i]);
        appearance->dv[i] += rate * (view.dv[n] - appearance->dv[i]);
        appearance->variance[i] += 0.1f * (change * change + least - appearance->variance[i]);
    }
}

/* A lane's share of an appearance. */
typedef struct siftcu_lane_model {
    float mean[SIFTCU_LANE_SAMPLES], variance[SIFTCU_LANE_SAMPLES];
} siftcu_lane_model;

/* A Gauss-Newton step in position, turn and size. They are nearly independent in a round patch, so each is solved for
 * alone. `bias` is the patch's change of brightness, which is updated too. Gives the looseness for a residual of 1. */
SIFTCU_STEP float siftcu_appearance_step(float *update, float *bias, const siftcu_appearance *appearance,
                                         const siftcu_sample_pattern *pattern, const float *grey)
{
    enum { UU, UV, VV, U, V, TURN_TURN, TURN, SIZE_SIZE, SIZE, WEIGHT, ERROR, WEIGHT_U, WEIGHT_V, SUMS };
    float sums[SUMS] = {0};
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float change = grey[n] - appearance->mean[i], error = change - *bias;
        const float weight = siftcu_sample_window(i) / (appearance->variance[i] + 0.25f * error * error);
        const float du = appearance->du[i], dv = appearance->dv[i];
        const float turn = dv * pattern->u[i] - du * pattern->v[i], size = du * pattern->u[i] + dv * pattern->v[i];
        const float terms[SUMS] = {du * du,     du * dv,      dv * dv,     du * change,  dv * change,
                                   turn * turn, turn * error, size * size, size * error, 1.0f,
                                   change,      du,           dv};
        SIFTCU_UNROLL
        for (int k = 0; k < SUMS; k++)
            sums[k] += weight * terms[k];
    }
    SIFTCU_UNROLL
    for (int k = 0; k < SUMS; k++)
        sums[k] = siftcu_warp_sum(sums[k]);
    const float per_weight = 0.7f / sums[WEIGHT], damping = 0.01f * (sums[UU] + sums[VV]) + SIFTCU_TINY;
    const float uu = sums[UU] - sums[WEIGHT_U] * sums[WEIGHT_U] * per_weight + damping;
    const float uv = sums[UV] - sums[WEIGHT_U] * sums[WEIGHT_V] * per_weight;
    const float vv = sums[VV] - sums[WEIGHT_V] * sums[WEIGHT_V] * per_weight + damping;
    const float u = sums[U] - sums[WEIGHT_U] * sums[ERROR] * per_weight,
                v = sums[V] - sums[WEIGHT_V] * sums[ERROR] * per_weight;
    const float per_determinant = 1.0f / (uu * vv - uv * uv);
    update[0] = (vv * u - uv * v) * per_determinant;
    update[1] = (uu * v - uv * u) * per_determinant;
    update[2] = update[5] = sums[SIZE] / (sums[SIZE_SIZE] + 3.0f * (uu + vv));
    update[3] = sums[TURN] / (sums[TURN_TURN] + 1.0f * (uu + vv));
    update[4] = -update[3];
    *bias = (sums[ERROR] - sums[WEIGHT_U] * update[0] - sums[WEIGHT_V] * update[1]) * per_weight;
    return siftcu_larger_eigenvalue(vv, uv, uu) * per_determinant;
}

SIFTCU_STEP siftcu_resemblance siftcu_judge_patch(const siftcu_appearance *appearance, const float *grey, float bias,
                                                  siftcu_affine warp, float variance)
{
    enum { WEIGHT, MEAN, SQUARE, ERROR, MIDDLE, SURPRISE, SUMS };
    float sums[SUMS] = {0};
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float mean = appearance->mean[i], error = grey[n] - mean - bias;
        const float weight = siftcu_sample_window(i) / appearance->variance[i], limit = 9.0f * appearance->variance[i];
        const float middle = i < (int)32 ? 1.0f : 0.0f;
        sums[WEIGHT] += weight;
        sums[MEAN] += weight * mean;
        sums[SQUARE] += weight * mean * mean;
        sums[ERROR] += weight * siftcu_lesser(error * error + 0.1f * bias * bias, limit);
        sums[MIDDLE] += middle;
        sums[SURPRISE] += error * error > limit ? middle : 0.0f;
    }
    SIFTCU_UNROLL
    for (int k = 0; k < SUMS; k++)
        sums[k] = siftcu_warp_sum(sums[k]);
    const siftcu_resemblance resemblance = {warp, sums[ERROR] / (sums[SQUARE] - sums[MEAN] * sums[MEAN] / sums[WEIGHT]),
                                            sums[SURPRISE] / sums[MIDDLE], sqrtf(sums[ERROR] * variance)};
    return resemblance;
}

SIFTCU_STEP siftcu_resemblance siftcu_fit_appearance(const siftcu_appearance *appearance,
                                                     const siftcu_patch_source *source, siftcu_affine warp)
{
    const siftcu_patch_level level = siftcu_choose_level(source, warp);
    float grey[SIFTCU_LANE_SAMPLES], update[SIFTCU_AFFINE_PARAMETERS], bias = 0.0f, variance = 0.0f;
    for (int iteration = 0; iteration < (int)6; iteration++) {
        siftcu_read_patch(grey, source->pattern, level, warp, 0.0f, 0.0f);
        variance = siftcu_appearance_step(update, &bias, appearance, source->pattern, grey);
        warp = siftcu_compose_inverse(warp, update);
        if (!(siftcu_square_distance(update[0], update[1]) > SIFTCU_CONVERGED_STEP * SIFTCU_CONVERGED_STEP))
            break;
    }
    return siftcu_judge_patch(appearance, grey, bias, warp, variance);
}

#endif
