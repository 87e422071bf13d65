/* Room for one more item in an array that grows. */
#ifndef SIFTCU_APP_PIPELINE_GROWTH_H
#define SIFTCU_APP_PIPELINE_GROWTH_H

#include <limits.h>
#include <stdlib.h>

/* Gives the array, which may have moved. Without memory it gives NULL, and the array is as it was. */
static inline void *grow_if_full(void *items, size_t item_bytes, int count, int *capacity)
{
    if (count < *capacity)
        return items;
    void *grown = count < INT_MAX / 2 ? reallocarray(items, 2 * count + 1, item_bytes) : NULL;
    if (grown)
        *capacity = 2 * count + 1;
    return grown;
}

#endif
