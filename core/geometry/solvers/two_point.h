/* The similarity through two pairs: a turn, a zoom and a shift. */
#ifndef SIFTCU_CORE_GEOMETRY_SOLVERS_TWO_POINT_H
#define SIFTCU_CORE_GEOMETRY_SOLVERS_TWO_POINT_H

#include "core/geometry/matrix.h"

/* If the points coincide, it is singular or NaN, and has no inliers. */
SIFTCU_MATH siftcu_mat3 siftcu_solve_two_point(siftcu_pair a, siftcu_pair b)
{
    const float x = b.x1 - a.x1, y = b.y1 - a.y1, u = b.x2 - a.x2, v = b.y2 - a.y2;
    const float scale = 1.0f / siftcu_square_distance(x, y);
    return siftcu_similarity((x * u + y * v) * scale, (x * v - y * u) * scale, a.x1, a.y1, a.x2, a.y2);
}

#endif
