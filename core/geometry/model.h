/* Homographies and fundamental matrices: how well one explains a pair, and the one that best explains many.
 *
 * Either makes equations that are linear in its nine entries, so one least-squares solver fits both, to a minimal
 * sample or to every inlier. */
#ifndef SIFTCU_CORE_GEOMETRY_MODEL_H
#define SIFTCU_CORE_GEOMETRY_MODEL_H

#include "core/geometry/algebra.h"
#include "core/geometry/fitting.h"

/* A homography that shrinks or swells an area by more than this is a collapse, not a view. */
#define SIFTCU_MAX_AREA_RATIO 4096.0f

typedef struct siftcu_error_in_pair {
    float squared; /* in pixels; infinite, or NaN, where the model does not apply */
    float scale;   /* from the square of an equation's residual to that */
} siftcu_error_in_pair;

SIFTCU_MATH int siftcu_minimal_pairs(siftcu_model model)
{
    return model == SIFTCU_MODEL_HOMOGRAPHY ? 4 : 8;
}

/* Some outliers fit any model by chance, and far more of them fit a line than a point. */
SIFTCU_MATH int siftcu_inliers_needed(siftcu_model model, int count)
{
    return 2 * siftcu_minimal_pairs(model) + count / (model == SIFTCU_MODEL_HOMOGRAPHY ? 200 : 20);
}

/* How many guesses, up to `most`, to make when this share of the pairs are inliers. One sample without an outlier is
 * not enough, since noise spoils many. */
SIFTCU_MATH int siftcu_guesses_needed(siftcu_model model, float inlier_share, int most)
{
    const float clean_samples = 32.0f, chance = powf(inlier_share, (float)siftcu_minimal_pairs(model));
    return chance * (float)most > clean_samples ? (int)(clean_samples / chance) : most;
}

SIFTCU_MATH siftcu_matrix siftcu_narrow_matrix(const double *entries)
{
    siftcu_matrix matrix;
    for (int i = 0; i < 9; i++)
        matrix.m[i] = (float)entries[i];
    matrix.determinant = (float)siftcu_determinant_3x3(entries);
    return matrix;
}

SIFTCU_MATH float siftcu_inverse_depth(const siftcu_matrix *h, float x, float y)
{
    return 1.0f / (h->m[6] * x + h->m[7] * y + h->m[8]);
}

SIFTCU_MATH siftcu_point siftcu_project(const siftcu_matrix *h, float x, float y)
{
    const float inverse = siftcu_inverse_depth(h, x, y);
    const siftcu_point point = {(h->m[0] * x + h->m[1] * y + h->m[2]) * inverse,
                                (h->m[3] * x + h->m[4] * y + h->m[5]) * inverse};
    return point;
}

/* False behind the camera, in a mirror and in a collapse. */
SIFTCU_MATH bool siftcu_projects_soundly(const siftcu_matrix *h, float x, float y)
{
    const float inverse = siftcu_inverse_depth(h, x, y), area = h->determinant * inverse * inverse * inverse;
    return (area > 1.0f / SIFTCU_MAX_AREA_RATIO) & (area < SIFTCU_MAX_AREA_RATIO);
}

SIFTCU_MATH siftcu_error_in_pair siftcu_transfer_error(const siftcu_matrix *h, siftcu_pair pair)
{
    const siftcu_point to = siftcu_project(h, pair.x1, pair.y1);
    const float inverse = siftcu_inverse_depth(h, pair.x1, pair.y1), dx = to.x - pair.x2, dy = to.y - pair.y2;
    const siftcu_error_in_pair error = {siftcu_projects_soundly(h, pair.x1, pair.y1) ? dx * dx + dy * dy : INFINITY,
                                        inverse * inverse};
    return error;
}

SIFTCU_MATH siftcu_error_in_pair siftcu_sampson_error(const siftcu_matrix *f, siftcu_pair pair)
{
    const float *m = f->m;
    const float a = m[0] * pair.x1 + m[1] * pair.y1 + m[2], b = m[3] * pair.x1 + m[4] * pair.y1 + m[5];
    const float c = m[0] * pair.x2 + m[3] * pair.y2 + m[6], d = m[1] * pair.x2 + m[4] * pair.y2 + m[7];
    const float residual = a * pair.x2 + b * pair.y2 + m[6] * pair.x1 + m[7] * pair.y1 + m[8];
    const float scale = 1.0f / (a * a + b * b + c * c + d * d);
    const siftcu_error_in_pair error = {residual * residual * scale, scale};
    return error;
}

SIFTCU_MATH siftcu_error_in_pair siftcu_pair_error(siftcu_model model, const siftcu_matrix *matrix, siftcu_pair pair)
{
    return model == SIFTCU_MODEL_HOMOGRAPHY ? siftcu_transfer_error(matrix, pair) : siftcu_sampson_error(matrix, pair);
}

/* With p = (x1, y1, 1) and q = (x2, y2, 1), centred, least squares needs only the sums of each entry of q q' times each
 * entry of p p'. Both are symmetric, which leaves 6 x 6 sums. */
enum { SIFTCU_PAIR_SUMS = SIFTCU_TRIANGLE(3) * SIFTCU_TRIANGLE(3) };

SIFTCU_MATH void siftcu_add_pair(double *sums, const siftcu_centring *centring, siftcu_pair pair, double weight)
{
    const double x = (pair.x1 - centring->first.x) * centring->first.scale;
    const double y = (pair.y1 - centring->first.y) * centring->first.scale;
    const double u = (pair.x2 - centring->second.x) * centring->second.scale;
    const double v = (pair.y2 - centring->second.y) * centring->second.scale;
    const double first[] = {x * x, x * y, y * y, x, y, 1.0}, second[] = {u * u, u * v, v * v, u, v, 1.0};
    SIFTCU_UNROLL
    for (int i = 0; i < SIFTCU_TRIANGLE(3); i++) {
        SIFTCU_UNROLL
        for (int j = 0; j < SIFTCU_TRIANGLE(3); j++)
            sums[i * SIFTCU_TRIANGLE(3) + j] += weight * second[i] * first[j];
    }
}

SIFTCU_MATH int siftcu_symmetric_index(int a, int b)
{
    return SIFTCU_TRIANGLE(siftcu_max(a, b)) + siftcu_min(a, b);
}

/* The squared residuals, as a quadratic form in the model's entries. Rows i and j of a fundamental matrix meet in
 * q[i] q[j] p p'. A homography's residuals are row 0 - x2 row 2 and row 1 - y2 row 2, each times p. */
SIFTCU_MATH void siftcu_residual_squares(double *squares, siftcu_model model, const double *sums)
{
    enum { UU, UV, VV, U, V, ONE, KINDS };
    SIFTCU_UNROLL
    for (int a = 0; a < 9; a++) {
        SIFTCU_UNROLL
        for (int b = 0; b <= a; b++) {
            const double *with = sums + siftcu_symmetric_index(a % 3, b % 3);
            const double one = with[(size_t)ONE * KINDS], both = with[(size_t)UU * KINDS] + with[(size_t)VV * KINDS];
            const double homography[KINDS] = {one, 0.0, one, -with[(size_t)U * KINDS], -with[(size_t)V * KINDS], both};
            const int rows = siftcu_symmetric_index(a / 3, b / 3);
            squares[SIFTCU_TRIANGLE(a) + b] =
                model == SIFTCU_MODEL_HOMOGRAPHY ? homography[rows] : with[(size_t)rows * KINDS];
        }
    }
}

/* The nearest matrix of rank 2, which makes all epipolar lines meet. */
SIFTCU_MATH void siftcu_drop_rank(double *f)
{
    double squares[SIFTCU_TRIANGLE(3)] = {0}, epipole[3];
    for (int row = 0; row < 9; row += 3)
        siftcu_add_square(squares, 3, f + row, 1.0);
    siftcu_least_direction(squares, 3, epipole);
    for (int row = 0; row < 9; row += 3) {
        const double along = f[row] * epipole[0] + f[row + 1] * epipole[1] + f[row + 2] * epipole[2];
        for (int column = 0; column < 3; column++)
            f[row + column] -= along * epipole[column];
    }
}

/* The model, in pixels, that best fits the pairs added to `sums`. */
SIFTCU_MATH void siftcu_solve_model(double *matrix, siftcu_model model, const siftcu_centring *centring,
                                    const double *sums)
{
    const siftcu_centre a = centring->first, b = centring->second;
    const double into_first[9] = {a.scale, 0, -a.scale * a.x, 0, a.scale, -a.scale * a.y, 0, 0, 1};
    const double out_of_second[9] = {1 / b.scale, 0, b.x, 0, 1 / b.scale, b.y, 0, 0, 1};
    const double into_second_transposed[9] = {b.scale, 0, 0, 0, b.scale, 0, -b.scale * b.x, -b.scale * b.y, 1};
    double squares[SIFTCU_TRIANGLE(9)], centred[9], half_way[9];
    siftcu_residual_squares(squares, model, sums);
    siftcu_least_direction(squares, 9, centred);
    if (model == SIFTCU_MODEL_FUNDAMENTAL)
        siftcu_drop_rank(centred);
    siftcu_multiply_3x3(half_way, centred, into_first);
    if (model == SIFTCU_MODEL_FUNDAMENTAL)
        siftcu_multiply_3x3(matrix, into_second_transposed, half_way);
    else
        siftcu_multiply_3x3(matrix, out_of_second, half_way);
}

#endif
