/* The geometry of the scale space.
 *
 * An octave has six Gaussians, five differences between them, and extrema in the middle three differences.
 * Gaussians 1 to 3 are its *levels*: they outlive detection, for orientations and descriptors to sample.
 * Pixel (x, y) of an octave lies at (step x, step y) in the image. Beyond the border, pixels repeat. */
#ifndef SIFTCU_CORE_SCALE_SPACE_H
#define SIFTCU_CORE_SCALE_SPACE_H

#include "core/maths.h"

enum {
    SIFTCU_LEVELS = 3, /* in an octave: Lowe's most repeatable */
    SIFTCU_GAUSSIANS = SIFTCU_LEVELS + 3,
    SIFTCU_DIFFERENCES = SIFTCU_GAUSSIANS - 1,
    SIFTCU_MAX_OCTAVES = 12, /* enough to halve the largest image down to the smallest octave */
};

#define SIFTCU_BASE_SIGMA 1.6f /* Lowe's balance of repeatability and cost */

typedef struct siftcu_octave {
    int width, height;
    float step;
    uint32_t first_sample; /* numbers the samples of all octaves in one sequence */
} siftcu_octave;

/* In the octave's own pixels. */
SIFTCU_MATH float siftcu_gaussian_sigma(float gaussian)
{
    return SIFTCU_BASE_SIGMA * exp2f(gaussian * (1.0f / SIFTCU_LEVELS));
}

/* The level, counted through all octaves, whose blur is nearest to a scale in the image's pixels. */
SIFTCU_MATH int siftcu_nearest_level(float scale, float first_step, int octave_count)
{
    const float gaussian = SIFTCU_LEVELS * log2f(scale / (SIFTCU_BASE_SIGMA * first_step));
    return siftcu_clamp((int)(gaussian - 0.5f), 0, octave_count * SIFTCU_LEVELS - 1);
}

/* A number that no other sample has. `difference` is 1 to SIFTCU_LEVELS. */
SIFTCU_MATH uint32_t siftcu_sample_number(siftcu_octave octave, int x, int y, int difference)
{
    return octave.first_sample + ((uint32_t)y * octave.width + x) * SIFTCU_LEVELS + difference - 1;
}

#endif
