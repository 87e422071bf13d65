/* Aligning a track's template with a later frame: inverse-compositional Lucas-Kanade with an affine warp (Baker and
 * Matthews 2004), blind to brightness and contrast. Every step here is for a CUDA warp. */
#ifndef SIFTCU_CORE_TRACKING_ALIGNMENT_H
#define SIFTCU_CORE_TRACKING_ALIGNMENT_H

#include "core/tracking/template.h"

enum { SIFTCU_MAX_ITERATIONS = 6 }; /* from a good start, Gauss-Newton needs fewer */

/* In radii. Gauss-Newton converges fast, so the error that is left after such a step is far smaller still. */
#define SIFTCU_CONVERGED_STEP 0.01f

/* Residuals at which to give up, and save the other iterations. The first is for the start, which may be well off, and
 * the second for after a step, which should have come close. */
#define SIFTCU_HOPELESS_START 0.95f
#define SIFTCU_HOPELESS_RESIDUAL 0.5f

typedef struct siftcu_alignment {
    bool found; /* if not, the rest means nothing */
    siftcu_affine warp;
    float residual; /* the share of the patch's variance that the template does not explain: 1 - correlation^2 */
} siftcu_alignment;

/* Composes a warp with the inverse of a small update. */
SIFTCU_MATH siftcu_affine siftcu_compose_inverse(siftcu_affine warp, const float *update)
{
    const float a = 1.0f + update[2], b = update[3], c = update[4], d = 1.0f + update[5];
    const float scale = 1.0f / (a * d - b * c);
    const float ux = (warp.ux * d - warp.vx * b) * scale, uy = (warp.uy * d - warp.vy * b) * scale;
    const float vx = (warp.vx * a - warp.ux * c) * scale, vy = (warp.vy * a - warp.uy * c) * scale;
    const siftcu_affine composed = {
        warp.x - ux * update[0] - vx * update[1], warp.y - uy * update[0] - vy * update[1], ux, uy, vx, vy};
    return composed;
}

/* Measures the residual at the alignment's warp, then updates the warp. Gives the square of the step, in radii. */
SIFTCU_STEP float siftcu_iterate_alignment(siftcu_alignment *alignment, const siftcu_template *templ,
                                           const siftcu_sample_pattern *pattern, siftcu_patch_level level)
{
    enum { PARAMETERS = SIFTCU_AFFINE_PARAMETERS };
    const siftcu_affine warp = alignment->warp;
    const float centre = siftcu_read_patch(level, warp, 0.0f, 0.0f); /* keeps the sums small, and so precise */
    float sum = 0.0f, squares = 0.0f, products = 0.0f, update[PARAMETERS] = {0};
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float grey = siftcu_read_patch(level, warp, pattern->u[i], pattern->v[i]) - centre;
        sum += grey;
        squares += grey * grey;
        products += grey * (float)templ->grey[i];
        SIFTCU_UNROLL
        for (int k = 0; k < PARAMETERS; k++)
            update[k] += grey * (float)templ->update_weights[k][i];
    }
    sum = siftcu_warp_sum(sum);
    const float gain = 1.0f / sqrtf(siftcu_warp_sum(squares) - sum * sum / SIFTCU_PATCH_SAMPLES);
    const float correlation = siftcu_warp_sum(products) * gain / SIFTCU_FIXED_ONE;
    alignment->residual = 1.0f - correlation * fmaxf(correlation, 0.0f);
    SIFTCU_UNROLL
    for (int k = 0; k < PARAMETERS; k++)
        update[k] = siftcu_warp_sum(update[k] * templ->weight_units[k]) * gain;
    alignment->warp = siftcu_compose_inverse(warp, update);
    return update[0] * update[0] + update[1] * update[1];
}

/* The result is found if it converged. */
SIFTCU_STEP siftcu_alignment siftcu_align(const siftcu_template *templ, const siftcu_tracking_job *job,
                                          siftcu_affine start)
{
    const siftcu_patch_level level = siftcu_choose_level(job, start);
    siftcu_alignment alignment = {false, start, 0.0f};
    for (int iteration = 0; iteration < SIFTCU_MAX_ITERATIONS; iteration++) {
        const float squared_step = siftcu_iterate_alignment(&alignment, templ, job->tracking.pattern, level);
        alignment.found = squared_step < SIFTCU_CONVERGED_STEP * SIFTCU_CONVERGED_STEP;
        /* A flat patch gives NaN, which has no hope either. */
        const bool has_hope = alignment.residual < (iteration ? SIFTCU_HOPELESS_RESIDUAL : SIFTCU_HOPELESS_START);
        if (alignment.found || !has_hope)
            break;
    }
    return alignment;
}

#endif
