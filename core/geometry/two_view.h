/* What the two-view models share. Their data is a siftcu_fitting, and their parameters begin with a 3x3 matrix. */
#ifndef SIFTCU_CORE_GEOMETRY_TWO_VIEW_H
#define SIFTCU_CORE_GEOMETRY_TWO_VIEW_H

#include "core/geometry/collinearity.h"
#include "core/geometry/dlt.h"
#include "core/geometry/ransac.h"
#include "core/geometry/residuals.h"

/* A point is off a line only if it is this many inlier thresholds away, which noise alone cannot do. */
#define SIFTCU_OFF_LINE_THRESHOLDS 2.0f

/* In a matrix of norm 1, a last entry below this is rounding error, and cannot be scaled to 1. */
#define SIFTCU_MIN_LAST_ENTRY 1e-9

/* An estimator, and what its inliers must be for the model to be believed. */
typedef struct siftcu_two_view_model {
    siftcu_estimator estimator;
    int pairs_per_chance_inlier; /* among so many outliers, one may fit by chance */
    /* Points on a line leave a model the freedom to fit a few outliers too. So this many inliers, and this share of
     * them, must be off their line in each image. */
    int min_off_line;
    float min_share_off_line;
} siftcu_two_view_model;

/* The determinant follows the matrix, since a homography's error needs it. */
enum { SIFTCU_DETERMINANT = 9, SIFTCU_TWO_VIEW_PARAMETERS };

SIFTCU_MATH siftcu_solution siftcu_solution_of(siftcu_mat3 matrix)
{
    siftcu_solution solution = {{0}};
    for (int i = 0; i < 9; i++)
        solution.parameters[i] = matrix.m[i];
    solution.parameters[SIFTCU_DETERMINANT] = siftcu_determinant_3x3(matrix);
    return solution;
}

SIFTCU_STEP void siftcu_gather_sample(siftcu_pair *pairs, const siftcu_fitting *fitting, const int *sample, int size)
{
    for (int i = 0; i < size; i++)
        pairs[i] = fitting->pairs[sample[i]];
}

/* For a block: the DLT's sums over the inliers, with Cauchy's weights on their errors in pixels. */
SIFTCU_STEP siftcu_dlt siftcu_sum_inliers(const siftcu_fitting *fitting, const siftcu_hypothesis *hypothesis,
                                          siftcu_residual (*residual)(const siftcu_hypothesis *, siftcu_pair),
                                          float scale)
{
    const int count = fitting->ransac.state->count;
    const siftcu_pair_weight plain = {1.0f, 1.0f};
    siftcu_dlt dlt = {{0}};
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        const siftcu_residual error = residual(hypothesis, pair);
        const siftcu_pair_weight weight = fitting->weights ? fitting->weights[i] : plain;
        const float squared = weight.strictness * error.squared;
        if (siftcu_is_inlier(&fitting->ransac, squared))
            siftcu_dlt_add(&dlt, &fitting->centring, pair,
                           weight.vote * weight.strictness * error.scale / (squared + scale * scale));
    }
    SIFTCU_BLOCK_SUM(dlt.sums);
    return dlt;
}

/* For a block: the fewer, in the two images, of the inliers that are off the line which they lie nearest. */
SIFTCU_STEP int siftcu_count_off_line(const siftcu_fitting *fitting, int count, siftcu_estimator estimator,
                                      const siftcu_hypothesis *hypothesis, const double *moments, int inliers)
{
    const float tolerance = SIFTCU_OFF_LINE_THRESHOLDS * fitting->ransac.threshold;
    const siftcu_line first = siftcu_nearest_line(moments, inliers, tolerance);
    const siftcu_line second = siftcu_nearest_line(moments + SIFTCU_MOMENTS, inliers, tolerance);
    double off[2] = {0};
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        if (!siftcu_is_inlier(&fitting->ransac, estimator.squared_error(fitting, hypothesis, i)))
            continue;
        off[0] += siftcu_is_off_line(first, pair.x1, pair.y1);
        off[1] += siftcu_is_off_line(second, pair.x2, pair.y2);
    }
    SIFTCU_BLOCK_SUM(off);
    return (int)fmin(off[0], off[1]);
}

SIFTCU_MATH siftcu_fit siftcu_no_fit(int pairs)
{
    const siftcu_fit none = {false, pairs, 0, 0.0f, {0}};
    return none;
}

/* Scales a matrix as siftcu_fit has it. */
SIFTCU_MATH void siftcu_normalise_matrix(double *m)
{
    siftcu_scale_to_unit(m, 9);
    if (fabs(m[8]) <= SIFTCU_MIN_LAST_ENTRY)
        return;
    const double scale = 1.0 / m[8];
    for (int i = 0; i < 8; i++)
        m[i] *= scale;
    m[8] = 1.0;
}

/* The moments of the inliers in each image, their count, and their squared errors. */
enum { SIFTCU_INLIER_COUNT = 2 * SIFTCU_MOMENTS, SIFTCU_INLIER_ERROR, SIFTCU_INLIER_SUMS };

typedef struct siftcu_inliers {
    double sums[SIFTCU_INLIER_SUMS];
} siftcu_inliers;

/* For a block, all of whom get the answer. The estimator tells the inliers, and `squared_error` what to sum. */
SIFTCU_STEP siftcu_inliers siftcu_sum_up_inliers(const siftcu_fitting *fitting, siftcu_estimator estimator,
                                                 const siftcu_solution *solution,
                                                 float (*squared_error)(const void *, const siftcu_hypothesis *, int))
{
    const siftcu_hypothesis hypothesis = siftcu_narrow_solution(estimator, solution);
    const int count = fitting->ransac.state->count;
    siftcu_inliers inliers = {{0}};
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        if (!siftcu_is_inlier(&fitting->ransac, estimator.squared_error(fitting, &hypothesis, i)))
            continue;
        siftcu_add_moments(inliers.sums, pair.x1, pair.y1);
        siftcu_add_moments(inliers.sums + SIFTCU_MOMENTS, pair.x2, pair.y2);
        inliers.sums[SIFTCU_INLIER_COUNT] += 1.0;
        inliers.sums[SIFTCU_INLIER_ERROR] += squared_error(fitting, &hypothesis, i);
    }
    SIFTCU_BLOCK_SUM(inliers.sums);
    return inliers;
}

SIFTCU_STEP siftcu_fit siftcu_fit_of(const siftcu_fitting *fitting, const siftcu_solution *solution,
                                     const siftcu_inliers *inliers)
{
    const int count = (int)inliers->sums[SIFTCU_INLIER_COUNT];
    const float error = sqrtf((float)inliers->sums[SIFTCU_INLIER_ERROR] / (float)count);
    siftcu_fit fit = {true, fitting->ransac.state->count, count, error, {0}};
    for (int i = 0; i < 9; i++)
        fit.matrix[i] = solution->parameters[i];
    siftcu_normalise_matrix(fit.matrix);
    return fit;
}

/* For a block, all of whom get the answer: the solution as a fit, or none if its inliers prove nothing. */
SIFTCU_STEP siftcu_fit siftcu_verify_solution(const siftcu_fitting *fitting, siftcu_two_view_model model,
                                              const siftcu_solution *solution)
{
    const siftcu_inliers inliers =
        siftcu_sum_up_inliers(fitting, model.estimator, solution, model.estimator.squared_error);
    const siftcu_fit fit = siftcu_fit_of(fitting, solution, &inliers);
    if (fit.inliers < SIFTCU_MIN_REDUNDANCY * model.estimator.sample_size + fit.pairs / model.pairs_per_chance_inlier)
        return siftcu_no_fit(fit.pairs);
    const siftcu_hypothesis hypothesis = siftcu_narrow_solution(model.estimator, solution);
    const int off_line =
        siftcu_count_off_line(fitting, fit.pairs, model.estimator, &hypothesis, inliers.sums, fit.inliers);
    if (off_line < model.min_off_line || (float)off_line < model.min_share_off_line * (float)fit.inliers)
        return siftcu_no_fit(fit.pairs);
    return fit;
}

#endif
