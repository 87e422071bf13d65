#ifndef APP_COMMANDS_BENCH_QUANTILE_H
#define APP_COMMANDS_BENCH_QUANTILE_H

#include <math.h>
#include <stdlib.h>

static inline int bench_compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values. Of none, it is 0. */
static inline double bench_quantile(double *values, int count, double share)
{
    qsort(values, count, sizeof *values, bench_compare_doubles);
    return count > 0 ? values[(int)ceil(share * count) - 1] : 0;
}

#endif
