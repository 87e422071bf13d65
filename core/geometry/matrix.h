/* 3x3 matrices and projection. They are made in double precision, and applied to many points in single, since most GPUs
 * are 64 times slower at doubles. */
#ifndef SIFTCU_CORE_GEOMETRY_MATRIX_H
#define SIFTCU_CORE_GEOMETRY_MATRIX_H

#include "core/maths.h"
#include "siftcu.h"

/* In either precision: a row, or a column, of a matrix's nine entries, times (x, y, w). */
#define SIFTCU_ROW_TIMES(m, row, x, y, w)                                                                              \
    ((m)[3L * (row)] * (x) + (m)[3L * (row) + 1] * (y) + (m)[3L * (row) + 2] * (w))
#define SIFTCU_COLUMN_TIMES(m, column, x, y, w) ((m)[column] * (x) + (m)[(column) + 3] * (y) + (m)[(column) + 6] * (w))

/* In either precision: the initialiser of the point to which a homography takes (x, y). */
#define SIFTCU_INVERSE_DEPTH(m, x, y) (1 / SIFTCU_ROW_TIMES(m, 2, x, y, 1))
#define SIFTCU_PROJECTION(m, x, y)                                                                                     \
    {                                                                                                                  \
        SIFTCU_ROW_TIMES(m, 0, x, y, 1) * SIFTCU_INVERSE_DEPTH(m, x, y),                                               \
            SIFTCU_ROW_TIMES(m, 1, x, y, 1) * SIFTCU_INVERSE_DEPTH(m, x, y)                                            \
    }

SIFTCU_MATH siftcu_mat3 siftcu_load_3x3(const double *by_rows)
{
    siftcu_mat3 matrix;
    for (int i = 0; i < 9; i++)
        matrix.m[i] = by_rows[i];
    return matrix;
}

SIFTCU_MATH siftcu_mat3 siftcu_multiply_3x3(siftcu_mat3 left, siftcu_mat3 right)
{
    siftcu_mat3 product;
    SIFTCU_UNROLL
    for (int i = 0; i < 9; i++)
        product.m[i] = SIFTCU_ROW_TIMES(left.m, i / 3, right.m[i % 3], right.m[3 + i % 3], right.m[6 + i % 3]);
    return product;
}

SIFTCU_MATH siftcu_mat3 siftcu_scale_3x3(siftcu_mat3 matrix, double factor)
{
    for (int i = 0; i < 9; i++)
        matrix.m[i] *= factor;
    return matrix;
}

SIFTCU_MATH siftcu_mat3 siftcu_transpose_3x3(siftcu_mat3 matrix)
{
    const double *m = matrix.m;
    const siftcu_mat3 transposed = {{m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]}};
    return transposed;
}

/* The inverse times the determinant. A homography ignores the factor. */
SIFTCU_MATH siftcu_mat3 siftcu_adjugate_3x3(siftcu_mat3 matrix)
{
    siftcu_mat3 adjugate;
    SIFTCU_UNROLL
    for (int i = 0; i < 9; i++) {
        const int upper = (i + 1) % 3 * 3, lower = (i + 2) % 3 * 3, left = (i / 3 + 1) % 3, right = (i / 3 + 2) % 3;
        adjugate.m[i] =
            matrix.m[upper + left] * matrix.m[lower + right] - matrix.m[upper + right] * matrix.m[lower + left];
    }
    return adjugate;
}

SIFTCU_MATH double siftcu_determinant_3x3(siftcu_mat3 matrix)
{
    const siftcu_mat3 adjugate = siftcu_adjugate_3x3(matrix);
    return SIFTCU_ROW_TIMES(matrix.m, 0, adjugate.m[0], adjugate.m[3], adjugate.m[6]);
}

SIFTCU_MATH double siftcu_trace_3x3(siftcu_mat3 matrix)
{
    return matrix.m[0] + matrix.m[4] + matrix.m[8];
}

/* The similarity that takes (x, y) to (u, v), and a step (1, 0) to (c, s). */
SIFTCU_MATH siftcu_mat3 siftcu_similarity(double c, double s, double x, double y, double u, double v)
{
    const siftcu_mat3 similarity = {{c, -s, u - c * x + s * y, s, c, v - s * x - c * y, 0, 0, 1}};
    return similarity;
}

/* Cayley's rotation, which for a small vector is about it by its length. */
SIFTCU_MATH siftcu_mat3 siftcu_cayley_rotation(const double *vector)
{
    const double x = vector[0] / 2, y = vector[1] / 2, z = vector[2] / 2, s = 2 / (1 + x * x + y * y + z * z);
    const siftcu_mat3 rotation = {{1 - s * (y * y + z * z), s * (x * y - z), s * (x * z + y), // by rows
                                   s * (x * y + z), 1 - s * (x * x + z * z), s * (y * z - x), //
                                   s * (x * z - y), s * (y * z + x), 1 - s * (x * x + y * y)}};
    return rotation;
}

typedef struct siftcu_point {
    float x, y;
} siftcu_point;

/* A homography in single precision. */
typedef struct siftcu_matrix {
    float m[9], determinant;
} siftcu_matrix;

/* A homography that shrinks or swells an area by more than this is a collapse, not a view. */
#define SIFTCU_MAX_AREA_RATIO 4096.0f

SIFTCU_MATH siftcu_matrix siftcu_narrow_matrix(const double *entries)
{
    siftcu_matrix matrix;
    for (int i = 0; i < 9; i++)
        matrix.m[i] = (float)entries[i];
    matrix.determinant = (float)siftcu_determinant_3x3(siftcu_load_3x3(entries));
    return matrix;
}

SIFTCU_MATH float siftcu_inverse_depth(const siftcu_matrix *h, float x, float y)
{
    return SIFTCU_INVERSE_DEPTH(h->m, x, y);
}

SIFTCU_MATH siftcu_point siftcu_project(const siftcu_matrix *h, float x, float y)
{
    const siftcu_point point = SIFTCU_PROJECTION(h->m, x, y);
    return point;
}

/* False behind the camera, in a mirror and in a collapse. */
SIFTCU_MATH bool siftcu_projects_soundly(const siftcu_matrix *h, float x, float y)
{
    const float inverse = siftcu_inverse_depth(h, x, y), area = h->determinant * inverse * inverse * inverse;
    return (area > 1.0f / SIFTCU_MAX_AREA_RATIO) & (area < SIFTCU_MAX_AREA_RATIO);
}

#endif
