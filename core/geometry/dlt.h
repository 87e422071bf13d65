/* The normalised direct linear transform (Hartley and Zisserman 2004, 4.4 and 11.2): the homography or fundamental
 * matrix that fits weighted pairs by least squares.
 *
 * With p = (x1, y1, 1) and q = (x2, y2, 1), centred, either needs only the sums of each entry of q q' times each entry
 * of p p'. Both are symmetric, which leaves 6 x 6 sums. */
#ifndef SIFTCU_CORE_GEOMETRY_DLT_H
#define SIFTCU_CORE_GEOMETRY_DLT_H

#include "core/geometry/algebra.h"
#include "core/geometry/fitting.h"

/* The entries of q q', with q = (u, v, 1). */
enum { SIFTCU_UU, SIFTCU_UV, SIFTCU_VV, SIFTCU_U, SIFTCU_V, SIFTCU_ONE, SIFTCU_MONOMIALS };

/* A symmetric 9x9 matrix, as 6 blocks that are each a symmetric 3x3. Start from zeros. */
typedef struct siftcu_dlt {
    double sums[SIFTCU_MONOMIALS * SIFTCU_MONOMIALS];
} siftcu_dlt;

SIFTCU_MATH void siftcu_dlt_add(siftcu_dlt *dlt, const siftcu_centring *centring, siftcu_pair pair, double weight)
{
    const double x = (pair.x1 - centring->first.x) * centring->first.scale;
    const double y = (pair.y1 - centring->first.y) * centring->first.scale;
    const double u = (pair.x2 - centring->second.x) * centring->second.scale;
    const double v = (pair.y2 - centring->second.y) * centring->second.scale;
    const double first[] = {x * x, x * y, y * y, x, y, 1.0}, second[] = {u * u, u * v, v * v, u, v, 1.0};
    SIFTCU_UNROLL
    for (int i = 0; i < SIFTCU_MONOMIALS; i++) {
        SIFTCU_UNROLL
        for (int j = 0; j < SIFTCU_MONOMIALS; j++)
            dlt->sums[i * SIFTCU_MONOMIALS + j] += weight * second[i] * first[j];
    }
}

/* The unit matrix that makes the quadratic form least, where its rows i and j meet in block (i, j). */
SIFTCU_MATH siftcu_mat3 siftcu_dlt_solve(const siftcu_dlt *blocks)
{
    double squares[SIFTCU_TRIANGLE(9)];
    SIFTCU_UNROLL
    for (int a = 0; a < 9; a++) {
        SIFTCU_UNROLL
        for (int b = 0; b <= a; b++)
            squares[SIFTCU_TRIANGLE(a) + b] = blocks->sums[siftcu_symmetric_index(a / 3, b / 3) * SIFTCU_MONOMIALS +
                                                           siftcu_symmetric_index(a % 3, b % 3)];
    }
    siftcu_mat3 matrix;
    siftcu_least_eigenvector(squares, 9, matrix.m);
    return matrix;
}

SIFTCU_MATH siftcu_mat3 siftcu_from_pixels(siftcu_centre c)
{
    const siftcu_mat3 matrix = {{c.scale, 0, -c.scale * c.x, 0, c.scale, -c.scale * c.y, 0, 0, 1}};
    return matrix;
}

SIFTCU_MATH siftcu_mat3 siftcu_to_pixels(siftcu_centre c)
{
    const siftcu_mat3 matrix = {{1 / c.scale, 0, c.x, 0, 1 / c.scale, c.y, 0, 0, 1}};
    return matrix;
}

SIFTCU_MATH siftcu_mat3 siftcu_uncentre_homography(siftcu_mat3 centred, const siftcu_centring *centring)
{
    return siftcu_multiply_3x3(siftcu_to_pixels(centring->second),
                               siftcu_multiply_3x3(centred, siftcu_from_pixels(centring->first)));
}

/* The least squares need only the means and the covariances. */
SIFTCU_MATH siftcu_mat3 siftcu_dlt_similarity(const siftcu_dlt *dlt, const siftcu_centring *centring)
{
    const double *times_u = dlt->sums + SIFTCU_U * SIFTCU_MONOMIALS, *times_v = dlt->sums + SIFTCU_V * SIFTCU_MONOMIALS;
    const double *alone = dlt->sums + SIFTCU_ONE * SIFTCU_MONOMIALS, total = alone[SIFTCU_ONE], share = 1 / total;
    const double x = alone[SIFTCU_U] * share, y = alone[SIFTCU_V] * share;
    const double u = times_u[SIFTCU_ONE] * share, v = times_v[SIFTCU_ONE] * share;
    const double scale = 1 / (alone[SIFTCU_UU] + alone[SIFTCU_VV] - total * (x * x + y * y));
    const double c = (times_u[SIFTCU_U] + times_v[SIFTCU_V] - total * (x * u + y * v)) * scale;
    const double s = (times_v[SIFTCU_U] - times_u[SIFTCU_V] - total * (x * v - y * u)) * scale;
    return siftcu_uncentre_homography(siftcu_similarity(c, s, x, y, u, v), centring);
}

/* Its errors are row 0 - u row 2 and row 1 - v row 2, each times p. */
SIFTCU_MATH siftcu_mat3 siftcu_dlt_homography(const siftcu_dlt *dlt, const siftcu_centring *centring)
{
    siftcu_dlt blocks;
    SIFTCU_UNROLL
    for (int j = 0; j < SIFTCU_MONOMIALS; j++) {
        double with[SIFTCU_MONOMIALS];
        for (int i = 0; i < SIFTCU_MONOMIALS; i++)
            with[i] = dlt->sums[i * SIFTCU_MONOMIALS + j];
        const double meetings[SIFTCU_MONOMIALS] = {with[SIFTCU_ONE], 0.0,
                                                   with[SIFTCU_ONE], -with[SIFTCU_U],
                                                   -with[SIFTCU_V],  with[SIFTCU_UU] + with[SIFTCU_VV]};
        for (int i = 0; i < SIFTCU_MONOMIALS; i++)
            blocks.sums[i * SIFTCU_MONOMIALS + j] = meetings[i];
    }
    return siftcu_uncentre_homography(siftcu_dlt_solve(&blocks), centring);
}

/* The nearest matrix of rank 2, which makes all epipolar lines meet. */
SIFTCU_MATH siftcu_mat3 siftcu_drop_rank(siftcu_mat3 f)
{
    double squares[SIFTCU_TRIANGLE(3)] = {0}, epipole[3];
    for (int row = 0; row < 9; row += 3)
        siftcu_add_square(squares, 3, f.m + row, 1.0);
    siftcu_least_eigenvector(squares, 3, epipole);
    for (int row = 0; row < 3; row++) {
        const double along = SIFTCU_ROW_TIMES(f.m, row, epipole[0], epipole[1], epipole[2]);
        for (int column = 0; column < 3; column++)
            f.m[3 * row + column] -= along * epipole[column];
    }
    return f;
}

/* Its error is q' F p, so the sums are the blocks. */
SIFTCU_MATH siftcu_mat3 siftcu_dlt_fundamental(const siftcu_dlt *dlt, const siftcu_centring *centring)
{
    const siftcu_mat3 centred = siftcu_drop_rank(siftcu_dlt_solve(dlt));
    return siftcu_multiply_3x3(siftcu_transpose_3x3(siftcu_from_pixels(centring->second)),
                               siftcu_multiply_3x3(centred, siftcu_from_pixels(centring->first)));
}

#endif
