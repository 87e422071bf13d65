/* The line that a set of points lies nearest, for telling whether they span the plane. */
#ifndef SIFTCU_CORE_GEOMETRY_COLLINEARITY_H
#define SIFTCU_CORE_GEOMETRY_COLLINEARITY_H

#include "core/maths.h"

enum { SIFTCU_SUM_X, SIFTCU_SUM_Y, SIFTCU_SUM_XX, SIFTCU_SUM_XY, SIFTCU_SUM_YY, SIFTCU_MOMENTS };

typedef struct siftcu_line {
    float x, y, normal_x, normal_y;
    float tolerance; /* how far from it still counts as on it */
} siftcu_line;

SIFTCU_MATH void siftcu_add_moments(double *sums, double x, double y)
{
    sums[SIFTCU_SUM_X] += x;
    sums[SIFTCU_SUM_Y] += y;
    sums[SIFTCU_SUM_XX] += x * x;
    sums[SIFTCU_SUM_XY] += x * y;
    sums[SIFTCU_SUM_YY] += y * y;
}

/* The root of the points' mean squared distance from their centre. */
SIFTCU_MATH float siftcu_spread(const double *sums, int count)
{
    const double x = sums[SIFTCU_SUM_X] / count, y = sums[SIFTCU_SUM_Y] / count;
    return sqrtf((float)((sums[SIFTCU_SUM_XX] + sums[SIFTCU_SUM_YY]) / count - x * x - y * y));
}

/* Outliers draw the line away from the rest, so its tolerance is at least this share of the points' standard deviation
 * about it. */
#define SIFTCU_LINE_SCATTER_SHARE 0.5f

SIFTCU_MATH siftcu_line siftcu_nearest_line(const double *sums, int count, float min_tolerance)
{
    const double share = 1.0 / count, x = sums[SIFTCU_SUM_X] * share, y = sums[SIFTCU_SUM_Y] * share;
    const float xx = (float)(sums[SIFTCU_SUM_XX] * share - x * x), yy = (float)(sums[SIFTCU_SUM_YY] * share - y * y);
    const float xy = (float)(sums[SIFTCU_SUM_XY] * share - x * y), along = 0.5f * atan2f(2.0f * xy, xx - yy);
    const float normal_x = -sinf(along), normal_y = cosf(along);
    const float variance = normal_x * normal_x * xx + 2.0f * normal_x * normal_y * xy + normal_y * normal_y * yy;
    const siftcu_line line = {(float)x, (float)y, normal_x, normal_y,
                              fmaxf(min_tolerance, SIFTCU_LINE_SCATTER_SHARE * sqrtf(fabsf(variance)))};
    return line;
}

SIFTCU_MATH bool siftcu_is_off_line(siftcu_line line, float x, float y)
{
    return fabsf((x - line.x) * line.normal_x + (y - line.y) * line.normal_y) > line.tolerance;
}

#endif
