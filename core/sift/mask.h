/* The part of a frame where points are allowed. */
#ifndef SIFTCU_CORE_MASK_H
#define SIFTCU_CORE_MASK_H

#include "core/maths.h"

#include <stddef.h>

typedef struct siftcu_mask {
    const uint8_t *pixels; /* NULL allows all */
    ptrdiff_t stride;
} siftcu_mask;

/* The point must be in the image. One on the line between two pixels needs both, however it is later rounded. */
SIFTCU_MATH bool siftcu_mask_allows(siftcu_mask mask, float x, float y)
{
    if (!mask.pixels)
        return true;
    const int left = (int)(x + 0.49f), right = (int)(x + 0.51f);
    const uint8_t *upper = mask.pixels + (int)(y + 0.49f) * mask.stride;
    const uint8_t *lower = mask.pixels + (int)(y + 0.51f) * mask.stride;
    return upper[left] && upper[right] && lower[left] && lower[right];
}

#endif
