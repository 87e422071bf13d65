/* The fundamental matrix through eight pairs, by the normalised eight-point algorithm (Hartley 1997). */
#ifndef SIFTCU_CORE_GEOMETRY_SOLVERS_EIGHT_POINT_H
#define SIFTCU_CORE_GEOMETRY_SOLVERS_EIGHT_POINT_H

#include "core/geometry/dlt.h"

SIFTCU_MATH siftcu_mat3 siftcu_solve_eight_point(const siftcu_pair pairs[8], const siftcu_centring *centring)
{
    siftcu_dlt dlt = {{0}};
    for (int i = 0; i < 8; i++)
        siftcu_dlt_add(&dlt, centring, pairs[i], 1.0);
    return siftcu_dlt_fundamental(&dlt, centring);
}

#endif
