/* The 4 x 4 x 8 histogram of gradients (Lowe 2004, section 6).
 *
 * Entry 32 v + 8 u + k is the sum, over the patch's gradients, of
 *     window[v][row] x window[u][column] x magnitude x the gradient's share in direction k. */
#ifndef SIFTCU_CORE_DESCRIPTOR_H
#define SIFTCU_CORE_DESCRIPTOR_H

#include "core/patch.h"
#include "siftcu.h"

enum {
    SIFTCU_DESCRIPTOR_GRID = 20, /* a multiple of 4, so that the gradients fill whole tensor-core products */
    SIFTCU_DESCRIPTOR_CELLS = 4,
    SIFTCU_DESCRIPTOR_DIRECTIONS = 8,
};

typedef struct siftcu_descriptor_layout {
    siftcu_descriptor kind;
    float spacing; /* of the patch, in sigmas */
    float window[SIFTCU_DESCRIPTOR_CELLS][SIFTCU_DESCRIPTOR_GRID];
} siftcu_descriptor_layout;

void siftcu_lay_out_descriptor(siftcu_descriptor_layout *layout, siftcu_descriptor kind);

/* From -4 to 4. A gradient is shared linearly between the two directions nearest to this, modulo 8.
 * Lowe's directions run anticlockwise on the screen, against the angle. */
SIFTCU_MATH float siftcu_descriptor_direction(siftcu_gradient gradient)
{
    return -SIFTCU_DESCRIPTOR_DIRECTIONS * gradient.turns;
}

/* An entry's part of the finished descriptor's squared length, in proportion. Entries are capped at 0.2 of the
 * histogram's length, since lighting changes large gradients the most. */
SIFTCU_MATH float siftcu_descriptor_energy(float entry, float histogram_length, siftcu_descriptor kind)
{
    const float cap = 0.2f * histogram_length, capped = entry < cap ? entry : cap;
    return kind == SIFTCU_DESCRIPTOR_ROOT ? capped : capped * capped;
}

SIFTCU_MATH uint8_t siftcu_descriptor_byte(float energy, float total_energy)
{
    const float value = 512.0f * sqrtf(energy / (total_energy + 1e-30f)) + 0.5f;
    return (uint8_t)(int)(value < 255.0f ? value : 255.0f);
}

#endif
