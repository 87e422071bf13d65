/* The homography, as a model for RANSAC. */
#ifndef SIFTCU_CORE_GEOMETRY_HOMOGRAPHY_H
#define SIFTCU_CORE_GEOMETRY_HOMOGRAPHY_H

#include "core/geometry/solvers/four_point.h"
#include "core/geometry/solvers/two_point.h"
#include "core/geometry/two_view.h"

enum {
    SIFTCU_HOMOGRAPHY_CHANCE = 200, /* outliers for each that fits: it must land near one point */
    SIFTCU_HOMOGRAPHY_OFF_LINE = 3, /* a line of inliers leaves it the freedom to fit two outliers */
};

SIFTCU_STEP int siftcu_solve_homography(const void *data, const int *sample, siftcu_solution *solutions)
{
    siftcu_pair pairs[SIFTCU_HOMOGRAPHY_SAMPLE];
    siftcu_gather_sample(pairs, (const siftcu_fitting *)data, sample, SIFTCU_HOMOGRAPHY_SAMPLE);
    solutions[0] = siftcu_solution_of(siftcu_solve_four_point(pairs));
    return 1;
}

/* A similarity comes from two pairs, so it is found even where few are right. */
SIFTCU_STEP int siftcu_solve_similarity_too(const void *data, const int *sample, siftcu_solution *solutions)
{
    const siftcu_pair *pairs = ((const siftcu_fitting *)data)->pairs;
    solutions[0] = siftcu_solution_of(siftcu_solve_two_point(pairs[sample[0]], pairs[sample[1]]));
    return 1 + siftcu_solve_homography(data, sample, solutions + 1);
}

SIFTCU_STEP siftcu_matrix siftcu_matrix_of(const siftcu_hypothesis *hypothesis)
{
    const float *p = hypothesis->parameters;
    const siftcu_matrix h = {{p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8]}, p[SIFTCU_DETERMINANT]};
    return h;
}

SIFTCU_STEP siftcu_residual siftcu_homography_residual(const siftcu_hypothesis *hypothesis, siftcu_pair pair)
{
    const siftcu_matrix h = siftcu_matrix_of(hypothesis);
    return siftcu_transfer_error(&h, pair);
}

SIFTCU_STEP float siftcu_homography_error(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    return siftcu_homography_residual(hypothesis, ((const siftcu_fitting *)data)->pairs[index]).squared;
}

SIFTCU_STEP siftcu_solution siftcu_refine_homography(const void *data, const siftcu_hypothesis *hypothesis, float scale)
{
    const siftcu_fitting *fitting = (const siftcu_fitting *)data;
    const siftcu_dlt dlt = siftcu_sum_inliers(fitting, hypothesis, siftcu_homography_residual, scale);
    return siftcu_solution_of(siftcu_dlt_homography(&dlt, &fitting->centring));
}

SIFTCU_STEP siftcu_two_view_model siftcu_homography_model(void)
{
    const siftcu_estimator estimator = {SIFTCU_HOMOGRAPHY_SAMPLE, SIFTCU_TWO_VIEW_PARAMETERS, siftcu_solve_homography,
                                        siftcu_homography_error,  siftcu_refine_homography,   NULL};
    const siftcu_two_view_model model = {estimator, SIFTCU_HOMOGRAPHY_CHANCE, SIFTCU_HOMOGRAPHY_OFF_LINE, 0.0f};
    return model;
}

/* For a wide step: tries all of the samples in one batch. */
SIFTCU_STEP void siftcu_search_homographies(const siftcu_fitting *fitting, siftcu_part part)
{
    const siftcu_ransac *ransac = &fitting->ransac;
    siftcu_ransac_search(ransac, siftcu_homography_model().estimator, fitting, 0, ransac->max_samples, part);
}

#endif
