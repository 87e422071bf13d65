/* The homography through four pairs, in closed form: by way of the projective basis that each image's points make. */
#ifndef SIFTCU_CORE_GEOMETRY_SOLVERS_FOUR_POINT_H
#define SIFTCU_CORE_GEOMETRY_SOLVERS_FOUR_POINT_H

#include "core/geometry/algebra.h"
#include "core/geometry/matrix.h"

/* Takes the three axes, and (1, 1, 1), to the four points. */
SIFTCU_MATH siftcu_mat3 siftcu_projective_basis(const double x[4], const double y[4])
{
    siftcu_mat3 basis = {{x[0], x[1], x[2], y[0], y[1], y[2], 1.0, 1.0, 1.0}};
    const siftcu_mat3 inverse = siftcu_adjugate_3x3(basis);
    SIFTCU_UNROLL
    for (int i = 0; i < 9; i++)
        basis.m[i] *= SIFTCU_ROW_TIMES(inverse.m, i % 3, x[3], y[3], 1.0);
    return basis;
}

/* Of norm 1. If three of the points are in line, it is singular or NaN, and has no inliers. */
SIFTCU_MATH siftcu_mat3 siftcu_solve_four_point(const siftcu_pair pairs[4])
{
    double x1[4], y1[4], x2[4], y2[4];
    for (int i = 0; i < 4; i++) {
        x1[i] = pairs[i].x1;
        y1[i] = pairs[i].y1;
        x2[i] = pairs[i].x2;
        y2[i] = pairs[i].y2;
    }
    siftcu_mat3 homography =
        siftcu_multiply_3x3(siftcu_projective_basis(x2, y2), siftcu_adjugate_3x3(siftcu_projective_basis(x1, y1)));
    siftcu_scale_to_unit(homography.m, 9);
    return homography;
}

#endif
