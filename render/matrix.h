/* 3x3 matrices, as values. */
#ifndef RENDER_MATRIX_H
#define RENDER_MATRIX_H

#include <string.h>

typedef struct matrix {
    double m[3][3]; /* by rows */
} matrix;

#define MATRIX_IDENTITY ((matrix){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

static inline matrix matrix_of(const double by_rows[9])
{
    matrix copy;
    memcpy(copy.m, by_rows, sizeof copy.m);
    return copy;
}

static inline matrix matrix_multiply(matrix left, matrix right)
{
    matrix product = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                product.m[i][j] += left.m[i][k] * right.m[k][j];
    return product;
}

static inline matrix matrix_transpose(matrix a)
{
    matrix transposed;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            transposed.m[i][j] = a.m[j][i];
    return transposed;
}

#endif
