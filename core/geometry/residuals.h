/* How far a pair is from fitting a homography or an epipolar geometry (Hartley and Zisserman 2004, 4.2 and 11.4). */
#ifndef SIFTCU_CORE_GEOMETRY_RESIDUALS_H
#define SIFTCU_CORE_GEOMETRY_RESIDUALS_H

#include "core/geometry/matrix.h"

typedef struct siftcu_residual {
    float squared; /* in pixels; infinite, or NaN, where the model does not apply */
    float scale;   /* from the square of the algebraic error to that */
} siftcu_residual;

SIFTCU_MATH float siftcu_squared_step(siftcu_pair pair)
{
    return siftcu_square_distance(pair.x2 - pair.x1, pair.y2 - pair.y1);
}

SIFTCU_MATH siftcu_residual siftcu_transfer_error(const siftcu_matrix *h, siftcu_pair pair)
{
    const siftcu_point to = siftcu_project(h, pair.x1, pair.y1);
    const float inverse = siftcu_inverse_depth(h, pair.x1, pair.y1);
    const float squared = siftcu_square_distance(to.x - pair.x2, to.y - pair.y2);
    const siftcu_residual error = {siftcu_projects_soundly(h, pair.x1, pair.y1) ? squared : INFINITY,
                                   inverse * inverse};
    return error;
}

/* Sampson's error is the algebraic error q' F p, which this gives, over the length of its gradient in the four image
 * coordinates. RANSAC needs it in single precision, and calibration in double. */
// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
#define SIFTCU_DEFINE_EPIPOLAR_ERROR(name, real)                                                                       \
    SIFTCU_MATH real name(const real *f, const real p[3], const real q[3], real *gradient_squared)                     \
    {                                                                                                                  \
        const real a = SIFTCU_ROW_TIMES(f, 0, p[0], p[1], p[2]), b = SIFTCU_ROW_TIMES(f, 1, p[0], p[1], p[2]);         \
        const real c = SIFTCU_COLUMN_TIMES(f, 0, q[0], q[1], q[2]), d = SIFTCU_COLUMN_TIMES(f, 1, q[0], q[1], q[2]);   \
        *gradient_squared = a * a + b * b + c * c + d * d;                                                             \
        return a * q[0] + b * q[1] + SIFTCU_ROW_TIMES(f, 2, p[0], p[1], p[2]) * q[2];                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

SIFTCU_DEFINE_EPIPOLAR_ERROR(siftcu_epipolar_error, double)
SIFTCU_DEFINE_EPIPOLAR_ERROR(siftcu_epipolar_errorf, float)

SIFTCU_MATH siftcu_residual siftcu_sampson_error(const float *f, siftcu_pair pair)
{
    const float p[3] = {pair.x1, pair.y1, 1.0f}, q[3] = {pair.x2, pair.y2, 1.0f};
    float gradient_squared;
    const float algebraic = siftcu_epipolar_errorf(f, p, q, &gradient_squared), scale = 1.0f / gradient_squared;
    const siftcu_residual error = {algebraic * algebraic * scale, scale};
    return error;
}

#endif
