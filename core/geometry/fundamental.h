/* The fundamental matrix, as a model for RANSAC. */
#ifndef SIFTCU_CORE_GEOMETRY_FUNDAMENTAL_H
#define SIFTCU_CORE_GEOMETRY_FUNDAMENTAL_H

#include "core/geometry/solvers/eight_point.h"
#include "core/geometry/two_view.h"

enum { SIFTCU_FUNDAMENTAL_CHANCE = 20 }; /* outliers for each that fits: it need only land near a line */

/* Epipolar lines can be laid through many outliers, if the inliers are in line. */
#define SIFTCU_FUNDAMENTAL_SHARE_OFF_LINE 0.25f

SIFTCU_STEP int siftcu_solve_fundamental(const void *data, const int *sample, siftcu_solution *solutions)
{
    const siftcu_fitting *fitting = (const siftcu_fitting *)data;
    siftcu_pair pairs[SIFTCU_FUNDAMENTAL_SAMPLE];
    siftcu_gather_sample(pairs, fitting, sample, SIFTCU_FUNDAMENTAL_SAMPLE);
    solutions[0] = siftcu_solution_of(siftcu_solve_eight_point(pairs, &fitting->centring));
    return 1;
}

SIFTCU_STEP siftcu_residual siftcu_fundamental_residual(const siftcu_hypothesis *hypothesis, siftcu_pair pair)
{
    return siftcu_sampson_error(hypothesis->parameters, pair);
}

SIFTCU_STEP float siftcu_fundamental_error(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    return siftcu_fundamental_residual(hypothesis, ((const siftcu_fitting *)data)->pairs[index]).squared;
}

SIFTCU_STEP siftcu_solution siftcu_refine_fundamental(const void *data, const siftcu_hypothesis *hypothesis,
                                                      float scale)
{
    const siftcu_fitting *fitting = (const siftcu_fitting *)data;
    const siftcu_dlt dlt = siftcu_sum_inliers(fitting, hypothesis, siftcu_fundamental_residual, scale);
    return siftcu_solution_of(siftcu_dlt_fundamental(&dlt, &fitting->centring));
}

SIFTCU_STEP siftcu_two_view_model siftcu_fundamental_model(void)
{
    const siftcu_estimator estimator = {SIFTCU_FUNDAMENTAL_SAMPLE, SIFTCU_TWO_VIEW_PARAMETERS, siftcu_solve_fundamental,
                                        siftcu_fundamental_error,  siftcu_refine_fundamental,  NULL};
    const siftcu_two_view_model model = {estimator, SIFTCU_FUNDAMENTAL_CHANCE, 0, SIFTCU_FUNDAMENTAL_SHARE_OFF_LINE};
    return model;
}

#endif
