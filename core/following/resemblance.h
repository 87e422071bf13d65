/* Fitting an appearance to a frame, by reweighted Gauss-Newton in position, turn and size, and judging the fit. Every
 * step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_FOLLOWING_RESEMBLANCE_H
#define SIFTCU_CORE_FOLLOWING_RESEMBLANCE_H

#include "core/following/appearance.h"
#include "core/tracking/alignment.h"

enum { SIFTCU_MIDDLE_SAMPLES = SIFTCU_PATCH_SAMPLES / 4 };

#define SIFTCU_HALF_WEIGHT_VARIANCES 4.0f /* a sample with a squared error of so many has half its weight */
#define SIFTCU_BIAS_COST 0.1f             /* the share of a change in brightness, squared, that still counts as error */

/* Shares of the position's information, which are added to its own, to the turn's and to the size's. What bends must
 * not be taken to turn and grow. */
#define SIFTCU_SHIFT_DAMPING 0.01f
#define SIFTCU_TURN_DAMPING 1.0f
#define SIFTCU_SIZE_DAMPING 1.5f

typedef struct siftcu_resemblance {
    siftcu_affine warp;
    float misfit;    /* the mean squared error, in variances */
    float residual;  /* that, as a share of what a flat patch would have */
    float surprise;  /* the share of the middle that is far beyond its variance, as where something covers it */
    float looseness; /* as for an alignment */
} siftcu_resemblance;

/* One lane's share of the patch that is being fitted. */
typedef struct siftcu_lane_fit {
    float grey[SIFTCU_LANE_SAMPLES];
    float window[SIFTCU_LANE_SAMPLES]; /* 0 outside the picture */
    float bias;                        /* its change of brightness */
    float variance;                    /* of its position in the least certain direction */
} siftcu_lane_fit;

/* Position, turn and size are nearly independent in a round patch, so each is solved for alone. Brightness is
 * eliminated from the position's equations. */
SIFTCU_STEP void siftcu_step_appearance(float *update, siftcu_lane_fit *fit, const siftcu_appearance *appearance,
                                        const siftcu_sample_pattern *pattern)
{
    enum { UU, UV, VV, U, V, TURN_TURN, TURN, SIZE_SIZE, SIZE, WEIGHT, CHANGE, WEIGHT_U, WEIGHT_V, SUMS };
    float sums[SUMS] = {0};
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float change = fit->grey[n] - appearance->mean[i], error = change - fit->bias;
        const float weight = fit->window[n] / (appearance->variance[i] + error * error / SIFTCU_HALF_WEIGHT_VARIANCES);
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
    const float per_weight = SIFTCU_BIAS_SHARE / sums[WEIGHT], damping = SIFTCU_SHIFT_DAMPING * (sums[UU] + sums[VV]);
    const float uu = sums[UU] - sums[WEIGHT_U] * sums[WEIGHT_U] * per_weight + damping;
    const float uv = sums[UV] - sums[WEIGHT_U] * sums[WEIGHT_V] * per_weight;
    const float vv = sums[VV] - sums[WEIGHT_V] * sums[WEIGHT_V] * per_weight + damping;
    const float u = sums[U] - sums[WEIGHT_U] * sums[CHANGE] * per_weight,
                v = sums[V] - sums[WEIGHT_V] * sums[CHANGE] * per_weight;
    const float per_determinant = 1.0f / (uu * vv - uv * uv);
    update[0] = (vv * u - uv * v) * per_determinant;
    update[1] = (uu * v - uv * u) * per_determinant;
    update[2] = update[5] = sums[SIZE] / (sums[SIZE_SIZE] + SIFTCU_SIZE_DAMPING * (uu + vv));
    update[3] = sums[TURN] / (sums[TURN_TURN] + SIFTCU_TURN_DAMPING * (uu + vv));
    update[4] = -update[3];
    fit->bias = (sums[CHANGE] - sums[WEIGHT_U] * update[0] - sums[WEIGHT_V] * update[1]) * per_weight;
    fit->variance = siftcu_larger_eigenvalue(vv, uv, uu) * per_determinant;
}

SIFTCU_STEP siftcu_resemblance siftcu_judge_fit(const siftcu_lane_fit *fit, const siftcu_appearance *appearance,
                                                siftcu_affine warp)
{
    float weights[SIFTCU_LANE_SAMPLES], mean[SIFTCU_LANE_SAMPLES], total = 0.0f;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        mean[n] = appearance->mean[siftcu_lane_sample(n)];
        total += weights[n] = fit->window[n] / appearance->variance[siftcu_lane_sample(n)];
    }
    const float flat = siftcu_patch_dot(weights, mean) / siftcu_warp_sum(total);
    enum { ERROR, FLAT_ERROR, SURPRISES, WINDOW, SUMS };
    float sums[SUMS] = {0};
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float error = fit->grey[n] - mean[n] - fit->bias,
                    limit = SIFTCU_OUTLIER_VARIANCES * appearance->variance[i];
        sums[ERROR] += weights[n] * siftcu_lesser(error * error + SIFTCU_BIAS_COST * fit->bias * fit->bias, limit);
        sums[FLAT_ERROR] += weights[n] * siftcu_lesser((mean[n] - flat) * (mean[n] - flat), limit);
        sums[SURPRISES] += ((i < SIFTCU_MIDDLE_SAMPLES) & (error * error > limit) & (weights[n] > 0.0f)) ? 1.0f : 0.0f;
        sums[WINDOW] += fit->window[n];
    }
    SIFTCU_UNROLL
    for (int k = 0; k < SUMS; k++)
        sums[k] = siftcu_warp_sum(sums[k]);
    const siftcu_resemblance resemblance = {warp, sums[ERROR] / sums[WINDOW], sums[ERROR] / sums[FLAT_ERROR],
                                            sums[SURPRISES] / SIFTCU_MIDDLE_SAMPLES,
                                            sqrtf(sums[ERROR] * fit->variance)};
    return resemblance;
}

/* All of the result is NaN if none of the patch is in the picture. */
SIFTCU_STEP siftcu_resemblance siftcu_fit_appearance(const siftcu_appearance *appearance,
                                                     const siftcu_patch_source *source, siftcu_affine warp)
{
    const siftcu_patch_level level = siftcu_choose_level(source, warp);
    siftcu_lane_fit fit;
    fit.bias = 0.0f;
    siftcu_test_samples(fit.window, source, warp);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++)
        fit.window[n] *= siftcu_sample_window(siftcu_lane_sample(n));
    bool is_moving = true;
    for (int iteration = 0; iteration < SIFTCU_MAX_ITERATIONS && is_moving; iteration++) {
        float update[SIFTCU_AFFINE_PARAMETERS];
        siftcu_read_patch(fit.grey, source->pattern, level, warp, 0.0f, 0.0f);
        siftcu_step_appearance(update, &fit, appearance, source->pattern);
        warp = siftcu_compose_inverse(warp, update);
        is_moving = siftcu_square_distance(update[0], update[1]) > SIFTCU_CONVERGED_STEP * SIFTCU_CONVERGED_STEP;
    }
    return siftcu_judge_fit(&fit, appearance, warp);
}

#endif
