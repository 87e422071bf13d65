/* Parallax. When the camera travels through a still scene, whatever its homography leaves over points along the lines
 * through one epipole (Irani and Anandan 1996). Any one thing that moves straight does the same, so it counts only if
 * much of the picture does, and at many depths. The data here are those left-over steps. */
#ifndef SIFTCU_CORE_TRACKING_PARALLAX_H
#define SIFTCU_CORE_TRACKING_PARALLAX_H

#include "core/geometry/fundamental.h"
#include "core/tracking/tracking.h"

enum { SIFTCU_EPIPOLE_SAMPLE = 4, SIFTCU_EPIPOLE_PARAMETERS = 3 };

#define SIFTCU_MIN_PARALLAX_SHARE 0.17f /* of the steps, beyond those that would point that way by chance */
#define SIFTCU_CLEAR_SUPPORT 0.6f       /* of a step that surely shows parallax */
#define SIFTCU_MIN_DEPTH_VARIETY 1.2f   /* their mean squared length, over the square of their mean length */
#define SIFTCU_MIN_CAMERA_SHARE 0.15f   /* of that mean: a camera whose step is shorter stands still */
#define SIFTCU_EPIPOLAR_PRECISION                                                                                      \
    0.2f /* of the inlier threshold: the scale of the errors that the refinement trusts                                \
          */

/* A point is fixed to the frame if it moves less than so many pixels, and than this share of the camera's step. */
#define SIFTCU_FIXED_STEP 0.15f
#define SIFTCU_FIXED_SHARE 0.25f

/* The longer of each two steps, whose direction is the surer, gives a line. The lines cross at the epipole. */
SIFTCU_STEP int siftcu_solve_epipole(const void *data, const int *sample, siftcu_solution *solutions)
{
    const siftcu_pair *steps = ((const siftcu_fitting *)data)->pairs;
    float lines[2][3];
    for (int i = 0; i < 2; i++) {
        const siftcu_pair one = steps[sample[i]], other = steps[sample[i + 2]];
        const siftcu_pair step = siftcu_squared_step(one) > siftcu_squared_step(other) ? one : other;
        lines[i][0] = step.y1 - step.y2;
        lines[i][1] = step.x2 - step.x1;
        lines[i][2] = -lines[i][0] * step.x1 - lines[i][1] * step.y1;
    }
    for (int i = 0; i < 3; i++)
        solutions->parameters[i] =
            lines[0][(i + 1) % 3] * lines[1][(i + 2) % 3] - lines[0][(i + 2) % 3] * lines[1][(i + 1) % 3];
    return 1;
}

/* From 1 for a long step along its line to -1 for one across it, so that noise adds up to nothing. */
SIFTCU_STEP float siftcu_epipole_support(const void *data, const siftcu_hypothesis *hypothesis, int index)
{
    const siftcu_fitting *fitting = (const siftcu_fitting *)data;
    const siftcu_pair step = fitting->pairs[index];
    const float *epipole = hypothesis->parameters, noise = fitting->ransac.threshold;
    const float x = epipole[0] - epipole[2] * step.x1, y = epipole[1] - epipole[2] * step.y1;
    const float dx = step.x2 - step.x1, dy = step.y2 - step.y1, along = dx * x + dy * y, across = dx * y - dy * x;
    return (along * along - across * across) /
           (siftcu_square_distance(x, y) * (siftcu_square_distance(dx, dy) + noise * noise) + SIFTCU_TINY);
}

/* `expected` is where the camera's homography takes the pair's first point. */
SIFTCU_MATH bool siftcu_is_fixed_to_frame(siftcu_pair pair, siftcu_point expected)
{
    const float camera = siftcu_square_distance(expected.x - pair.x1, expected.y - pair.y1);
    return siftcu_squared_step(pair) <
           siftcu_lesser(SIFTCU_FIXED_STEP * SIFTCU_FIXED_STEP, SIFTCU_FIXED_SHARE * SIFTCU_FIXED_SHARE * camera);
}

/* For a block: leaves the best epipole in the fitting's RANSAC. What is fixed to the frame has no say. */
SIFTCU_STEP void siftcu_search_epipoles(const siftcu_fitting *fitting, const siftcu_fitting *camera,
                                        const siftcu_matrix *motion)
{
    const int count = camera->ransac.state->count;
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = camera->pairs[i];
        const siftcu_point from = siftcu_project(motion, pair.x1, pair.y1);
        const bool is_fixed = siftcu_is_fixed_to_frame(pair, from);
        const siftcu_pair step = {from.x, from.y, is_fixed ? from.x : pair.x2, is_fixed ? from.y : pair.y2};
        fitting->pairs[i] = step;
    }
    if (siftcu_block_thread() == 0)
        siftcu_ransac_reset(&fitting->ransac, count);
    siftcu_block_sync();
    const siftcu_estimator estimator = {
        SIFTCU_EPIPOLE_SAMPLE, SIFTCU_EPIPOLE_PARAMETERS, siftcu_solve_epipole, NULL, NULL, siftcu_epipole_support};
    siftcu_ransac_search(&fitting->ransac, estimator, fitting, 0, fitting->ransac.max_samples, siftcu_block_part());
    siftcu_block_sync();
}

/* For a block, all of whom get the answer. A camera that stands still has none, whatever passes it. */
SIFTCU_STEP bool siftcu_shows_depth(const siftcu_fitting *fitting, const siftcu_fitting *camera)
{
    enum { CLEAR, LENGTHS, SQUARES, CAMERA_SQUARES, SUMS };
    const siftcu_ransac *ransac = &fitting->ransac;
    if (siftcu_best_share(ransac) < SIFTCU_MIN_PARALLAX_SHARE)
        return false;
    double sums[SUMS] = {0};
    SIFTCU_FOR_BLOCK (i, ransac->state->count) {
        const siftcu_pair step = fitting->pairs[i], pair = camera->pairs[i];
        sums[CAMERA_SQUARES] += siftcu_square_distance(step.x1 - pair.x1, step.y1 - pair.y1);
        if (siftcu_epipole_support(fitting, siftcu_best_hypothesis(ransac), i) < SIFTCU_CLEAR_SUPPORT)
            continue;
        sums[CLEAR] += 1.0;
        sums[LENGTHS] += sqrtf(siftcu_squared_step(step));
        sums[SQUARES] += siftcu_squared_step(step);
    }
    SIFTCU_BLOCK_SUM(sums);
    const float least_step = fmaxf(ransac->threshold, SIFTCU_MIN_CAMERA_SHARE * (float)(sums[LENGTHS] / sums[CLEAR]));
    return sums[CAMERA_SQUARES] > (float)ransac->state->count * least_step * least_step &&
           sums[SQUARES] * sums[CLEAR] > SIFTCU_MIN_DEPTH_VARIETY * sums[LENGTHS] * sums[LENGTHS];
}

/* For a block, likewise. The epipole and the homography make a fundamental matrix, which is then refined, since the
 * homography is a compromise and belongs to no true plane. */
SIFTCU_STEP siftcu_parallax siftcu_find_parallax(const siftcu_tracking *tracking, const siftcu_matrix *motion)
{
    siftcu_search_epipoles(&tracking->parallax, &tracking->camera, motion);
    siftcu_parallax parallax = {siftcu_shows_depth(&tracking->parallax, &tracking->camera), {{0}}};
    if (!parallax.found)
        return parallax;
    const float *e = siftcu_best_hypothesis(&tracking->parallax.ransac)->parameters;
    const siftcu_mat3 cross_epipole = {{0, -e[2], e[1], e[2], 0, -e[0], -e[1], e[0], 0}};
    siftcu_mat3 rough;
    for (int i = 0; i < 9; i++)
        rough.m[i] = motion->m[i];
    rough = siftcu_multiply_3x3(cross_epipole, rough);
    siftcu_scale_to_unit(rough.m, 9);
    const siftcu_estimator estimator = siftcu_fundamental_model().estimator;
    siftcu_solution solution = siftcu_solution_of(rough);
    parallax.fundamental = siftcu_narrow_solution(estimator, &solution);
    solution = estimator.refine(&tracking->camera, &parallax.fundamental,
                                SIFTCU_EPIPOLAR_PRECISION * tracking->camera.ransac.threshold);
    parallax.fundamental = siftcu_narrow_solution(estimator, &solution);
    return parallax;
}

#endif
