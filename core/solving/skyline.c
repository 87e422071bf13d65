#include "core/solving/skyline.h"

#include "core/vector.h"

size_t siftcu_skyline_lay_out(siftcu_skyline *matrix)
{
    size_t count = 0;
    for (int row = 0; row < matrix->size; row++) {
        matrix->offsets[row] = count - matrix->first[row];
        count += row + 1 - matrix->first[row];
    }
    return count;
}

SIFTCU_INLINE double dot(const double *a, const double *b, int first, int end)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = first; i < end; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Each entry waits for the one before it in its row, so several rows are taken together. */
enum { ROWS_AT_ONCE = 6 };

SIFTCU_CLONED static bool factorise(siftcu_skyline *matrix)
{
    for (int top = 0; top < matrix->size; top += ROWS_AT_ONCE) {
        const int end = siftcu_min(top + ROWS_AT_ONCE, matrix->size);
        int leftmost = top;
        for (int row = top; row < end; row++)
            leftmost = siftcu_min(leftmost, matrix->first[row]);
        for (int column = leftmost; column < end; column++) {
            double *above = siftcu_skyline_row(matrix, column);
            if (column >= top) {
                const double pivot = above[column] - dot(above, above, matrix->first[column], column);
                if (!(pivot > 0))
                    return false;
                above[column] = 1 / sqrt(pivot);
            }
            for (int row = siftcu_max(top, column + 1); row < end; row++) {
                double *own = siftcu_skyline_row(matrix, row);
                const int first = siftcu_max(matrix->first[row], matrix->first[column]);
                if (column >= first)
                    own[column] = (own[column] - dot(own, above, first, column)) * above[column];
            }
        }
    }
    return true;
}

bool siftcu_skyline_factorise(siftcu_skyline *matrix)
{
    return factorise(matrix);
}

SIFTCU_CLONED static void solve(const siftcu_skyline *factor, double *v)
{
    for (int row = 0; row < factor->size; row++) {
        const double *own = siftcu_skyline_row(factor, row);
        v[row] = (v[row] - dot(own, v, factor->first[row], row)) * own[row];
    }
    for (int row = factor->size - 1; row >= 0; row--) {
        const double *own = siftcu_skyline_row(factor, row), value = v[row] *= own[row];
        for (int column = factor->first[row]; column < row; column++)
            v[column] -= own[column] * value;
    }
}

void siftcu_skyline_solve(const siftcu_skyline *factor, double *v)
{
    solve(factor, v);
}
