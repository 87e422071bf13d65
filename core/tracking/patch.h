/* A track's patch: the unit disc, placed in a frame by an affine warp, and read from the pyramid at fixed samples. */
#ifndef SIFTCU_CORE_TRACKING_PATCH_H
#define SIFTCU_CORE_TRACKING_PATCH_H

#include "core/geometry/matrix.h"
#include "core/parallel.h"
#include "core/sift/scale_space.h"
#include "core/tracking/tracking.h"

enum { SIFTCU_LANE_SAMPLES = SIFTCU_PATCH_SAMPLES / SIFTCU_WARP_SIZE };

/* In radii, from the border to a patch's centre. A sixth of its samples then lie outside, where the border repeats. */
#define SIFTCU_BORDER_MARGIN 0.4f

SIFTCU_MATH float siftcu_affine_determinant(siftcu_affine warp)
{
    return warp.ux * warp.vy - warp.vx * warp.uy;
}

SIFTCU_MATH float siftcu_patch_radius(siftcu_affine warp)
{
    return sqrtf(fabsf(siftcu_affine_determinant(warp)));
}

SIFTCU_MATH float siftcu_radii_between(siftcu_affine from, siftcu_affine to)
{
    return sqrtf(siftcu_square_distance(to.x - from.x, to.y - from.y)) / siftcu_patch_radius(from);
}

SIFTCU_MATH float siftcu_patch_angle(siftcu_affine warp)
{
    return atan2f(warp.uy - warp.vx, warp.ux + warp.vy);
}

SIFTCU_MATH siftcu_affine siftcu_shift_patch(siftcu_affine warp, siftcu_point shift)
{
    warp.x += shift.x;
    warp.y += shift.y;
    return warp;
}

SIFTCU_MATH siftcu_point siftcu_patch_point(siftcu_affine warp, float u, float v)
{
    const siftcu_point point = {warp.x + warp.ux * u + warp.vx * v, warp.y + warp.uy * u + warp.vy * v};
    return point;
}

SIFTCU_MATH siftcu_affine siftcu_move_patch(siftcu_affine warp, siftcu_point to)
{
    warp.x = to.x;
    warp.y = to.y;
    return warp;
}

SIFTCU_MATH siftcu_affine siftcu_scale_patch(siftcu_affine warp, float factor)
{
    const siftcu_affine scaled = {warp.x,           warp.y,           factor * warp.ux,
                                  factor * warp.uy, factor * warp.vx, factor * warp.vy};
    return scaled;
}

SIFTCU_MATH siftcu_affine siftcu_turn_patch(siftcu_affine warp, float angle)
{
    const float c = cosf(angle), s = sinf(angle);
    const siftcu_affine turned = {warp.x,
                                  warp.y,
                                  c * warp.ux - s * warp.uy,
                                  s * warp.ux + c * warp.uy,
                                  c * warp.vx - s * warp.vy,
                                  s * warp.vx + c * warp.vy};
    return turned;
}

SIFTCU_MATH siftcu_pair siftcu_pair_of(siftcu_affine from, siftcu_affine to)
{
    const siftcu_pair pair = {from.x, from.y, to.x, to.y};
    return pair;
}

/* Follows the warp with a homography, linearised at the patch's centre. */
SIFTCU_MATH siftcu_affine siftcu_project_patch(const siftcu_matrix *motion, siftcu_affine warp)
{
    const float *m = motion->m, inverse = siftcu_inverse_depth(motion, warp.x, warp.y);
    const siftcu_point to = siftcu_project(motion, warp.x, warp.y);
    const float xx = (m[0] - m[6] * to.x) * inverse, xy = (m[1] - m[7] * to.x) * inverse;
    const float yx = (m[3] - m[6] * to.y) * inverse, yy = (m[4] - m[7] * to.y) * inverse;
    const siftcu_affine projected = {to.x,
                                     to.y,
                                     xx * warp.ux + xy * warp.uy,
                                     yx * warp.ux + yy * warp.uy,
                                     xx * warp.vx + xy * warp.vy,
                                     yx * warp.vx + yy * warp.vy};
    return projected;
}

SIFTCU_STEP bool siftcu_is_in_view(const siftcu_tracking *tracking, siftcu_affine warp)
{
    const float margin = SIFTCU_BORDER_MARGIN * siftcu_patch_radius(warp);
    return warp.x >= margin && warp.x <= (float)(tracking->width - 1) - margin && warp.y >= margin &&
           warp.y <= (float)(tracking->height - 1) - margin;
}

/* By so many radii, to which a stretched patch has its own across and down. */
SIFTCU_STEP bool siftcu_is_clear_of_border(const siftcu_patch_source *source, siftcu_affine warp, float margin)
{
    const float across = margin * sqrtf(siftcu_square_distance(warp.ux, warp.vx)),
                down = margin * sqrtf(siftcu_square_distance(warp.uy, warp.vy));
    return warp.x >= across && warp.x <= (float)(source->width - 1) - across && warp.y >= down &&
           warp.y <= (float)(source->height - 1) - down;
}

/* The level of the pyramid whose blur suits a patch's size. */
typedef struct siftcu_patch_level {
    siftcu_sampler sampler;
    float scale; /* from the image's pixels to the level's */
} siftcu_patch_level;

/* For a CUDA warp. */
SIFTCU_STEP siftcu_patch_level siftcu_choose_level(const siftcu_patch_source *source, siftcu_affine warp)
{
    const int index =
        siftcu_nearest_level(siftcu_patch_radius(warp) / SIFTCU_PATCH_SIGMAS, source->first_step, source->octave_count);
    const siftcu_patch_level level = {siftcu_sampler_for(source->levels, index),
                                      1.0f / (source->first_step * (float)(1 << index / SIFTCU_LEVELS))};
    return level;
}

/* Of a patch that suits the finest level. */
SIFTCU_STEP float siftcu_finest_radius(const siftcu_patch_source *source)
{
    return SIFTCU_PATCH_SIGMAS * source->first_step * siftcu_gaussian_sigma(1.0f);
}

/* The lanes of a CUDA warp share out a patch's samples. This gives the index of a lane's nth. */
SIFTCU_STEP int siftcu_lane_sample(int n)
{
    return n * SIFTCU_WARP_SIZE + siftcu_lane();
}

/* Where a lane's nth sample lies in the level, if moved by (du, dv) within the patch. */
SIFTCU_STEP siftcu_point siftcu_place_sample(const siftcu_sample_pattern *pattern, float scale, siftcu_affine warp,
                                             int n, float du, float dv)
{
    const float u = pattern->u[siftcu_lane_sample(n)] + du, v = pattern->v[siftcu_lane_sample(n)] + dv;
    const siftcu_point place = siftcu_patch_point(warp, u, v), scaled = {place.x * scale, place.y * scale};
    return scaled;
}

/* Reads a lane's samples, each moved by (du, dv) within the patch. */
SIFTCU_STEP void siftcu_read_patch(float *samples, const siftcu_sample_pattern *pattern, siftcu_patch_level level,
                                   siftcu_affine warp, float du, float dv)
{
    float x[SIFTCU_LANE_SAMPLES], y[SIFTCU_LANE_SAMPLES];
    for (int n = 0; n < SIFTCU_LANE_SAMPLES; n++) {
        const siftcu_point place = siftcu_place_sample(pattern, level.scale, warp, n, du, dv);
        x[n] = place.x;
        y[n] = place.y;
    }
    siftcu_sample_points(samples, level.sampler, x, y, SIFTCU_LANE_SAMPLES);
}

#endif
