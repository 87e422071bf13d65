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

typedef struct siftcu_point {
    float x, y;
} siftcu_point;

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

SIFTCU_MATH void siftcu_add_pair(double *squares, siftcu_model model, const siftcu_centring *centring, siftcu_pair pair,
                                 double weight)
{
    const double x = (pair.x1 - centring->first.x) * centring->first.scale;
    const double y = (pair.y1 - centring->first.y) * centring->first.scale;
    const double u = (pair.x2 - centring->second.x) * centring->second.scale;
    const double v = (pair.y2 - centring->second.y) * centring->second.scale;
    if (model == SIFTCU_MODEL_HOMOGRAPHY) {
        const double across[9] = {x, y, 1, 0, 0, 0, -u * x, -u * y, -u},
                     down[9] = {0, 0, 0, x, y, 1, -v * x, -v * y, -v};
        siftcu_add_square(squares, 9, across, weight);
        siftcu_add_square(squares, 9, down, weight);
    } else {
        const double epipolar[9] = {u * x, u * y, u, v * x, v * y, v, x, y, 1};
        siftcu_add_square(squares, 9, epipolar, weight);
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

/* The model, in pixels, that best fits the pairs added to `squares`, which are used up. */
SIFTCU_MATH void siftcu_solve_model(double *matrix, siftcu_model model, const siftcu_centring *centring,
                                    double *squares)
{
    const siftcu_centre a = centring->first, b = centring->second;
    const double into_first[9] = {a.scale, 0, -a.scale * a.x, 0, a.scale, -a.scale * a.y, 0, 0, 1};
    const double out_of_second[9] = {1 / b.scale, 0, b.x, 0, 1 / b.scale, b.y, 0, 0, 1};
    const double into_second_transposed[9] = {b.scale, 0, 0, 0, b.scale, 0, -b.scale * b.x, -b.scale * b.y, 1};
    double centred[9], half_way[9];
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
