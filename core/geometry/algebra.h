/* Small matrices. Sizes are constants at every call, so that the loops unroll and the GPU keeps all in registers. */
#ifndef SIFTCU_CORE_GEOMETRY_ALGEBRA_H
#define SIFTCU_CORE_GEOMETRY_ALGEBRA_H

#include "core/maths.h"

/* A symmetric matrix is its lower triangle, by rows. */
#define SIFTCU_TRIANGLE(rows) ((rows) * ((rows) + 1) / 2)

/* Replaces a positive definite matrix with L D L', keeping the reciprocals of D on the diagonal. */
SIFTCU_MATH void siftcu_factorise(double *m, int size)
{
    SIFTCU_UNROLL
    for (int pivot = 0; pivot < size; pivot++) {
        const double reciprocal = m[SIFTCU_TRIANGLE(pivot) + pivot] = 1.0 / m[SIFTCU_TRIANGLE(pivot) + pivot];
        SIFTCU_UNROLL
        for (int row = size - 1; row > pivot; row--) {
            const double factor = m[SIFTCU_TRIANGLE(row) + pivot] * reciprocal;
            SIFTCU_UNROLL
            for (int column = pivot + 1; column <= row; column++)
                m[SIFTCU_TRIANGLE(row) + column] -= factor * m[SIFTCU_TRIANGLE(column) + pivot];
            m[SIFTCU_TRIANGLE(row) + pivot] = factor;
        }
    }
}

/* Replaces v with the solution of M x = v, given M's factors. */
SIFTCU_MATH void siftcu_solve(const double *factors, int size, double *v)
{
    SIFTCU_UNROLL
    for (int row = 1; row < size; row++) {
        SIFTCU_UNROLL
        for (int column = 0; column < row; column++)
            v[row] -= factors[SIFTCU_TRIANGLE(row) + column] * v[column];
    }
    SIFTCU_UNROLL
    for (int row = size - 1; row >= 0; row--) {
        v[row] *= factors[SIFTCU_TRIANGLE(row) + row];
        SIFTCU_UNROLL
        for (int below = size - 1; below > row; below--)
            v[row] -= factors[SIFTCU_TRIANGLE(below) + row] * v[below];
    }
}

SIFTCU_MATH void siftcu_scale_to_unit(double *v, int size)
{
    double squares = 0.0;
    for (int i = 0; i < size; i++)
        squares += v[i] * v[i];
    const double scale = 1.0 / sqrt(squares);
    for (int i = 0; i < size; i++)
        v[i] *= scale;
}

/* Adds weight v v' to a symmetric matrix. */
SIFTCU_MATH void siftcu_add_square(double *m, int size, const double *v, double weight)
{
    SIFTCU_UNROLL
    for (int row = 0; row < size; row++) {
        SIFTCU_UNROLL
        for (int column = 0; column <= row; column++)
            m[SIFTCU_TRIANGLE(row) + column] += weight * v[row] * v[column];
    }
}

/* The unit v that makes v' M v least, by inverse iteration. M is a sum of squares, and is used up. */
SIFTCU_MATH void siftcu_least_direction(double *m, int size, double *v)
{
    double trace = 0.0;
    for (int i = 0; i < size; i++)
        trace += m[SIFTCU_TRIANGLE(i) + i];
    for (int i = 0; i < size; i++) {
        m[SIFTCU_TRIANGLE(i) + i] += 1e-13 * trace; /* exact data makes M singular */
        v[i] = 1.0 / (i + SIFTCU_PI);               /* at right angles to no likely answer */
    }
    siftcu_factorise(m, size);
    for (int round = 0; round < 2; round++)
        siftcu_solve(m, size, v);
    siftcu_scale_to_unit(v, size);
}

SIFTCU_MATH void siftcu_multiply_3x3(double *product, const double *left, const double *right)
{
    for (int row = 0; row < 9; row += 3)
        for (int column = 0; column < 3; column++)
            product[row + column] =
                left[row] * right[column] + left[row + 1] * right[3 + column] + left[row + 2] * right[6 + column];
}

SIFTCU_MATH double siftcu_determinant_3x3(const double *m)
{
    return m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) + m[2] * (m[3] * m[7] - m[4] * m[6]);
}

#endif
