/* A keypoint's surroundings as a square grid of gradients, scaled and turned with the keypoint.
 *
 * Lowe reads every pixel in the window. A level is too smooth for that to add anything, so a fixed grid gives the
 * same histograms with fewer reads, and with weights that are the same for every keypoint.
 * A grid of n x n gradients needs (n + 1) x (n + 1) bilinear samples: each gradient comes from the four around it. */
#ifndef SIFTCU_CORE_PATCH_H
#define SIFTCU_CORE_PATCH_H

#include "core/sift/localise.h"

/* Sample (column, row) lies at (x + column ux - row uy, y + column uy + row ux), in the octave's pixels. */
typedef struct siftcu_patch {
    float x, y, ux, uy;
} siftcu_patch;

typedef struct siftcu_gradient {
    float magnitude; /* in proportion only */
    float turns;     /* from the patch's columns towards its rows, -0.5 to 0.5 */
} siftcu_gradient;

/* `spacing` is in sigmas. */
SIFTCU_MATH siftcu_patch siftcu_place_patch(siftcu_candidate point, float angle, float octave_step, int grid,
                                            float spacing)
{
    const float pitch = spacing * point.scale / octave_step, half = 0.5f * (float)grid;
    const float ux = pitch * cosf(angle), uy = pitch * sinf(angle);
    const siftcu_patch patch = {point.x / octave_step - half * (ux - uy), point.y / octave_step - half * (uy + ux), ux,
                                uy};
    return patch;
}

SIFTCU_MATH float siftcu_patch_x(siftcu_patch patch, float column, float row)
{
    return patch.x + column * patch.ux - row * patch.uy;
}

SIFTCU_MATH float siftcu_patch_y(siftcu_patch patch, float column, float row)
{
    return patch.y + column * patch.uy + row * patch.ux;
}

SIFTCU_MATH siftcu_gradient siftcu_gradient_between(float top_left, float top_right, float bottom_left,
                                                    float bottom_right)
{
    const float falling = bottom_right - top_left, rising = top_right - bottom_left;
    const float gx = falling + rising, gy = falling - rising;
    const siftcu_gradient gradient = {sqrtf(gx * gx + gy * gy), siftcu_turns(gy, gx)};
    return gradient;
}

#endif
