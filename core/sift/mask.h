/* The part of a frame where points are allowed. */
#ifndef SIFTCU_CORE_MASK_H
#define SIFTCU_CORE_MASK_H

#include "core/maths.h"

#include <stddef.h>

/* In pixels: more than a position moves when a file rounds it. */
#define SIFTCU_MASK_MARGIN 0.01f

typedef struct siftcu_mask {
    const uint8_t *pixels; /* NULL allows all */
    ptrdiff_t stride;
} siftcu_mask;

/* The point must be in the image. One on the line between two pixels needs both, however it is later rounded. */
SIFTCU_MATH bool siftcu_mask_allows(siftcu_mask mask, float x, float y)
{
    if (!mask.pixels)
        return true;
    const float down = 0.5f - SIFTCU_MASK_MARGIN, up = 0.5f + SIFTCU_MASK_MARGIN;
    const int left = (int)(x + down), right = (int)(x + up);
    const uint8_t *upper = mask.pixels + (int)(y + down) * mask.stride;
    const uint8_t *lower = mask.pixels + (int)(y + up) * mask.stride;
    return upper[left] && upper[right] && lower[left] && lower[right];
}

#endif
