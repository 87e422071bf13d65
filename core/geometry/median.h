#ifndef SIFTCU_CORE_GEOMETRY_MEDIAN_H
#define SIFTCU_CORE_GEOMETRY_MEDIAN_H

#include <stdlib.h>

static inline int siftcu_compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The lower median, or 0 of no values. It sorts them. */
static inline double siftcu_median(double *values, int count)
{
    qsort(values, count, sizeof *values, siftcu_compare_doubles);
    return count > 0 ? values[(count - 1) / 2] : 0;
}

#endif
