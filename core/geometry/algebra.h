/* Small symmetric systems. Sizes are constants at every call, so that the loops unroll and the GPU keeps all in
 * registers. */
#ifndef SIFTCU_CORE_GEOMETRY_ALGEBRA_H
#define SIFTCU_CORE_GEOMETRY_ALGEBRA_H

#include "core/maths.h"

/* A symmetric matrix is its lower triangle, by rows. */
#define SIFTCU_TRIANGLE(rows) ((rows) * ((rows) + 1) / 2)

SIFTCU_MATH int siftcu_symmetric_index(int a, int b)
{
    return SIFTCU_TRIANGLE(siftcu_max(a, b)) + siftcu_min(a, b);
}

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

/* Replaces a whole positive definite matrix, by rows, with its inverse, by Gauss and Jordan's method. It is for one
 * that is damped, and so well enough conditioned for floats. */
SIFTCU_MATH void siftcu_invert_damped(float *m, int size)
{
    SIFTCU_UNROLL
    for (int pivot = 0; pivot < size; pivot++) {
        float *own = m + pivot * size;
        const float reciprocal = 1.0f / own[pivot];
        own[pivot] = 1.0f;
        SIFTCU_UNROLL
        for (int column = 0; column < size; column++)
            own[column] *= reciprocal;
        SIFTCU_UNROLL
        for (int row = 0; row < size; row++) {
            if (row == pivot)
                continue;
            const float factor = m[row * size + pivot];
            m[row * size + pivot] = 0.0f;
            SIFTCU_UNROLL
            for (int column = 0; column < size; column++)
                m[row * size + column] -= factor * own[column];
        }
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

/* Exact data makes a sum of squares singular. This share of its trace, on the diagonal, is just above its rounding. */
#define SIFTCU_EIGENVALUE_SHIFT 1e-13

/* Each divides the error by the ratio of the two least eigenvalues, which is large if the answer is determined. */
enum { SIFTCU_INVERSE_ITERATIONS = 2 };

/* The unit v that makes v' M v least, by inverse iteration. M is a sum of squares, and is used up. */
SIFTCU_MATH void siftcu_least_eigenvector(double *m, int size, double *v)
{
    double trace = 0.0;
    for (int i = 0; i < size; i++)
        trace += m[SIFTCU_TRIANGLE(i) + i];
    for (int i = 0; i < size; i++) {
        m[SIFTCU_TRIANGLE(i) + i] += SIFTCU_EIGENVALUE_SHIFT * trace;
        v[i] = 1.0 / (i + SIFTCU_PI); /* at right angles to no likely answer */
    }
    siftcu_factorise(m, size);
    for (int round = 0; round < SIFTCU_INVERSE_ITERATIONS; round++)
        siftcu_solve(m, size, v);
    siftcu_scale_to_unit(v, size);
}

#endif
