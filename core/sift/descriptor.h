/* The 4 x 4 x 8 histogram of gradients (Lowe 2004, section 6).
 *
 * Entry 32 v + 8 u + k is the sum, over the patch's gradients, of
 *     window[v][row] x window[u][column] x the gradient's weight x its share in direction k.
 *
 * The classic kind is Lowe's. The root kind is RootSIFT with slightly wider cells, and gives strong edges still less
 * say, since lighting, blur and occlusion change them the most. It remains close enough to match ordinary RootSIFT. */
#ifndef SIFTCU_CORE_DESCRIPTOR_H
#define SIFTCU_CORE_DESCRIPTOR_H

#include "core/sift/patch.h"
#include "siftcu.h"

enum {
    SIFTCU_DESCRIPTOR_GRID = 20, /* a multiple of 4, so that the gradients fill whole tensor-core products */
    SIFTCU_DESCRIPTOR_CELLS = 4,
    SIFTCU_DESCRIPTOR_DIRECTIONS = 8,
};

/* Entries are capped at a share of the histogram's length, since lighting changes large gradients the most. The classic
 * share is Lowe's. Square roots make a histogram flatter, so theirs is lower. */
#define SIFTCU_CLASSIC_CAP 0.2f
#define SIFTCU_ROOT_CAP 0.12f
#define SIFTCU_DESCRIPTOR_LENGTH 512.0f /* of the bytes, as in Lowe's files */

typedef struct siftcu_descriptor_layout {
    siftcu_descriptor kind;
    float spacing; /* of the patch, in sigmas */
    float window[SIFTCU_DESCRIPTOR_CELLS][SIFTCU_DESCRIPTOR_GRID];
} siftcu_descriptor_layout;

void siftcu_lay_out_descriptor(siftcu_descriptor_layout *layout, siftcu_descriptor kind);

/* The weight is shared linearly between the two directions nearest to `direction`, modulo 8. */
typedef struct siftcu_contribution {
    float weight;
    float direction; /* -4 to 4 */
} siftcu_contribution;

/* Lowe's directions run anticlockwise on the screen, against the angle. */
SIFTCU_MATH siftcu_contribution siftcu_descriptor_contribution(siftcu_gradient gradient, siftcu_descriptor kind)
{
    const siftcu_contribution contribution = {
        kind == SIFTCU_DESCRIPTOR_ROOT ? sqrtf(gradient.magnitude) : gradient.magnitude,
        -SIFTCU_DESCRIPTOR_DIRECTIONS * gradient.turns,
    };
    return contribution;
}

/* An entry's part of the finished descriptor's squared length, in proportion. */
SIFTCU_MATH float siftcu_descriptor_energy(float entry, float histogram_length, siftcu_descriptor kind)
{
    const bool root = kind == SIFTCU_DESCRIPTOR_ROOT;
    const float cap = (root ? SIFTCU_ROOT_CAP : SIFTCU_CLASSIC_CAP) * histogram_length,
                capped = entry < cap ? entry : cap;
    return root ? capped : capped * capped;
}

SIFTCU_MATH uint8_t siftcu_descriptor_byte(float energy, float total_energy)
{
    const float value = SIFTCU_DESCRIPTOR_LENGTH * sqrtf(energy / (total_energy + 1e-30f)) + 0.5f;
    return (uint8_t)(int)(value < 255.0f ? value : 255.0f);
}

#endif
