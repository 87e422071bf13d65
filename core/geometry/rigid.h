/* Vectors in space, and rigid motions. */
#ifndef SIFTCU_CORE_GEOMETRY_RIGID_H
#define SIFTCU_CORE_GEOMETRY_RIGID_H

#include "core/geometry/matrix.h"

/* Takes x to rotation x + translation. */
typedef struct siftcu_rigid {
    siftcu_mat3 rotation;
    siftcu_vec3 translation;
} siftcu_rigid;

SIFTCU_MATH siftcu_vec3 siftcu_scaled(siftcu_vec3 v, double factor)
{
    return (siftcu_vec3){factor * v.x, factor * v.y, factor * v.z};
}

/* a + factor b. */
SIFTCU_MATH siftcu_vec3 siftcu_along(siftcu_vec3 a, siftcu_vec3 b, double factor)
{
    return (siftcu_vec3){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

SIFTCU_MATH siftcu_vec3 siftcu_minus(siftcu_vec3 a, siftcu_vec3 b)
{
    return siftcu_along(a, b, -1.0);
}

SIFTCU_MATH double siftcu_dot(siftcu_vec3 a, siftcu_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

SIFTCU_MATH siftcu_vec3 siftcu_cross(siftcu_vec3 a, siftcu_vec3 b)
{
    return (siftcu_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

SIFTCU_MATH double siftcu_length(siftcu_vec3 v)
{
    return sqrt(siftcu_dot(v, v));
}

SIFTCU_MATH siftcu_vec3 siftcu_unit(siftcu_vec3 v)
{
    return siftcu_scaled(v, 1.0 / siftcu_length(v));
}

SIFTCU_MATH siftcu_vec3 siftcu_rotate(const siftcu_mat3 *rotation, siftcu_vec3 v)
{
    const double *m = rotation->m;
    return (siftcu_vec3){SIFTCU_ROW_TIMES(m, 0, v.x, v.y, v.z), SIFTCU_ROW_TIMES(m, 1, v.x, v.y, v.z),
                         SIFTCU_ROW_TIMES(m, 2, v.x, v.y, v.z)};
}

SIFTCU_MATH siftcu_vec3 siftcu_rotate_back(const siftcu_mat3 *rotation, siftcu_vec3 v)
{
    const double *m = rotation->m;
    return (siftcu_vec3){SIFTCU_COLUMN_TIMES(m, 0, v.x, v.y, v.z), SIFTCU_COLUMN_TIMES(m, 1, v.x, v.y, v.z),
                         SIFTCU_COLUMN_TIMES(m, 2, v.x, v.y, v.z)};
}

#endif
