/* What a chosen point has looked like lately: a running mean and variance of each sample of its patch. Every step here
 * is for a CUDA warp.
 *
 * What moves with the point keeps its grey, and what passes behind it does not. So samples are weighted by the inverse
 * of their variance, and the patch learns the outline of its object. Unlike a template it remembers how bright it is,
 * which is often all that tells a plain coat from the ground. */
#ifndef SIFTCU_CORE_FOLLOWING_APPEARANCE_H
#define SIFTCU_CORE_FOLLOWING_APPEARANCE_H

#include "core/following/points.h"
#include "core/tracking/template.h"

/* The shares of the way to a new frame's that the mean and the variance go. A quicker mean would drift. */
#define SIFTCU_MEAN_RATE 0.06f
#define SIFTCU_VARIANCE_RATE 0.1f

/* A sample's variance, as shares of the patch's: at first, at least, and at first if it is outside the picture. */
#define SIFTCU_FIRST_VARIANCE 0.1f
#define SIFTCU_LEAST_VARIANCE 0.05f
#define SIFTCU_UNSEEN_VARIANCE 4.0f

/* A sample that is unlike the centre is the likelier to be of something else, so it starts with this share of their
 * squared difference too. */
#define SIFTCU_UNLIKE_VARIANCE 0.07f

#define SIFTCU_OUTLIER_VARIANCES 9.0f /* a squared error counts as no more than so many */
#define SIFTCU_BIAS_SHARE 0.7f        /* of a change in the whole patch's brightness, that is put down to the light */
#define SIFTCU_RIM_WINDOW 0.3f        /* the weight of the outermost sample, where the centre's is 1 */
#define SIFTCU_SAMPLE_MARGIN 0.1f     /* in radii: nearer the border, a sample's blur takes in what is not there */

/* The middle counts for most, since the rest may be another object's. */
SIFTCU_MATH float siftcu_sample_window(int sample)
{
    return 1.0f - (1.0f - SIFTCU_RIM_WINDOW) / SIFTCU_PATCH_SAMPLES * (float)sample;
}

/* 1 for each of a lane's samples that is in the picture, and otherwise 0. */
SIFTCU_STEP void siftcu_test_samples(float *inside, const siftcu_patch_source *source, siftcu_affine warp)
{
    const float margin = SIFTCU_SAMPLE_MARGIN * siftcu_patch_radius(warp);
    const float right = (float)(source->width - 1) - margin, bottom = (float)(source->height - 1) - margin;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const siftcu_point place = siftcu_patch_point(warp, source->pattern->u[siftcu_lane_sample(n)],
                                                      source->pattern->v[siftcu_lane_sample(n)]);
        inside[n] = ((place.x > margin) & (place.x < right) & (place.y > margin) & (place.y < bottom)) ? 1.0f : 0.0f;
    }
}

/* One lane's share of a patch and its gradient. */
typedef struct siftcu_lane_view {
    float grey[SIFTCU_LANE_SAMPLES], du[SIFTCU_LANE_SAMPLES], dv[SIFTCU_LANE_SAMPLES], inside[SIFTCU_LANE_SAMPLES];
} siftcu_lane_view;

SIFTCU_STEP void siftcu_view_patch(siftcu_lane_view *view, const siftcu_patch_source *source, siftcu_affine warp)
{
    const siftcu_patch_level level = siftcu_choose_level(source, warp);
    const float step = SIFTCU_GRADIENT_STEP;
    float left[SIFTCU_LANE_SAMPLES], up[SIFTCU_LANE_SAMPLES];
    siftcu_test_samples(view->inside, source, warp);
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

SIFTCU_STEP void siftcu_begin_appearance(siftcu_appearance *appearance, const siftcu_patch_source *source,
                                         siftcu_affine warp, float contrast)
{
    siftcu_lane_view view;
    siftcu_view_patch(&view, source, warp);
    const siftcu_patch_level level = siftcu_choose_level(source, warp);
    const float centre = siftcu_sample(level.sampler, warp.x * level.scale, warp.y * level.scale);
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float share = view.inside[n] > 0.0f ? SIFTCU_FIRST_VARIANCE : SIFTCU_UNSEEN_VARIANCE,
                    unlikeness = view.grey[n] - centre;
        appearance->mean[i] = view.grey[n];
        appearance->du[i] = view.du[n];
        appearance->dv[i] = view.dv[n];
        appearance->variance[i] = share * contrast * contrast + SIFTCU_UNLIKE_VARIANCE * unlikeness * unlikeness;
    }
    siftcu_warp_sync();
}

/* Gives the patch's mean squared error before, in variances. */
SIFTCU_STEP float siftcu_update_appearance(siftcu_appearance *appearance, const siftcu_patch_source *source,
                                           siftcu_affine warp, float contrast)
{
    siftcu_lane_view view;
    siftcu_view_patch(&view, source, warp);
    const float least = SIFTCU_LEAST_VARIANCE * contrast * contrast;
    float misfit = 0.0f;
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const int i = siftcu_lane_sample(n);
        const float change = view.grey[n] - appearance->mean[i], rate = SIFTCU_MEAN_RATE * view.inside[n];
        misfit += view.inside[n] * siftcu_lesser(change * change / appearance->variance[i], SIFTCU_OUTLIER_VARIANCES);
        appearance->mean[i] += rate * change;
        appearance->du[i] += rate * (view.du[n] - appearance->du[i]);
        appearance->dv[i] += rate * (view.dv[n] - appearance->dv[i]);
        appearance->variance[i] +=
            SIFTCU_VARIANCE_RATE * view.inside[n] * (change * change + least - appearance->variance[i]);
    }
    return siftcu_warp_sum(misfit) / SIFTCU_PATCH_SAMPLES;
}

#endif
