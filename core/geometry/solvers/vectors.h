/* A matrix's rows and columns as vectors, for the solvers of poses. */
#ifndef SIFTCU_CORE_GEOMETRY_SOLVERS_VECTORS_H
#define SIFTCU_CORE_GEOMETRY_SOLVERS_VECTORS_H

#include "core/geometry/rigid.h"

static inline siftcu_vec3 siftcu_matrix_row(const siftcu_mat3 *matrix, int row)
{
    return (siftcu_vec3){matrix->m[3L * row], matrix->m[3L * row + 1], matrix->m[3L * row + 2]};
}

static inline siftcu_mat3 siftcu_matrix_of_rows(siftcu_vec3 a, siftcu_vec3 b, siftcu_vec3 c)
{
    return (siftcu_mat3){{a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z}};
}

/* The matrix that takes w to v x w. */
static inline siftcu_mat3 siftcu_skew_matrix(siftcu_vec3 v)
{
    return (siftcu_mat3){{0, -v.z, v.y, v.z, 0, -v.x, -v.y, v.x, 0}};
}

/* a + factor b. */
static inline siftcu_mat3 siftcu_combine_3x3(siftcu_mat3 a, siftcu_mat3 b, double factor)
{
    for (int i = 0; i < 9; i++)
        a.m[i] += factor * b.m[i];
    return a;
}

/* Of a matrix of rank 1, it is the soundest multiple of what all the rows are. */
static inline siftcu_vec3 siftcu_longest_row(siftcu_mat3 matrix)
{
    siftcu_vec3 longest = siftcu_matrix_row(&matrix, 0);
    for (int i = 1; i < 3; i++) {
        const siftcu_vec3 row = siftcu_matrix_row(&matrix, i);
        if (siftcu_dot(row, row) > siftcu_dot(longest, longest))
            longest = row;
    }
    return longest;
}

/* A vector at right angles to the columns of a matrix of rank 2. */
static inline siftcu_vec3 siftcu_left_null_vector(siftcu_mat3 matrix)
{
    return siftcu_longest_row(siftcu_adjugate_3x3(matrix));
}

/* The rotation whose first row lies along a, and whose second is in the plane of a and b. */
static inline siftcu_mat3 siftcu_orthonormal_rows(siftcu_vec3 a, siftcu_vec3 b)
{
    const siftcu_vec3 x = siftcu_unit(a), z = siftcu_unit(siftcu_cross(a, b));
    return siftcu_matrix_of_rows(x, siftcu_cross(z, x), z);
}

#endif
