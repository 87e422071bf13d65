/* Binary search, also for where something that is missing would go. */
#ifndef APP_PIPELINE_SEARCH_H
#define APP_PIPELINE_SEARCH_H

#include <stddef.h>
#include <stdint.h>

typedef int (*ordering)(const void *, const void *); /* as for qsort() */

static inline int compare_integers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* The index of the first item that does not come before the key. The arguments are those of bsearch(). */
static inline int lower_bound(const void *key, const void *items, int count, size_t size, ordering order)
{
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = (low + high) / 2;
        if (order((const char *)items + middle * size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
