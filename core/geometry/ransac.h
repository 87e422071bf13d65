/* Fitting a model to pairs with outliers, in two steps: guess from random samples, and refine the
 * best guess. A guess's sample follows from its number alone. */
#ifndef SIFTCU_CORE_GEOMETRY_RANSAC_H
#define SIFTCU_CORE_GEOMETRY_RANSAC_H

#include "core/geometry/line.h"
#include "core/geometry/model.h"
#include "core/parallel.h"

enum {
    SIFTCU_JURY = 512, /* the most pairs that judge a guess */
    SIFTCU_REFINEMENTS = 2,
};

/* A number below `count` that is as good as random. */
SIFTCU_MATH int siftcu_draw(int ticket, int count)
{
    return (int)((uint64_t)siftcu_scatter(ticket) * count >> 32);
}

/* For a warp. Each inlier counts for more the better it fits. */
SIFTCU_STEP float siftcu_support(const siftcu_fitting *fitting, siftcu_model model, const siftcu_matrix *guess,
                                 int count)
{
    const int jury = siftcu_min(count, SIFTCU_JURY);
    const float limit = fitting->threshold * fitting->threshold;
    float support = 0.0f;
    SIFTCU_FOR_LANES (i, jury) {
        const siftcu_pair pair = fitting->pairs[count > SIFTCU_JURY ? siftcu_draw(~i, count) : i];
        const float error = siftcu_pair_error(model, guess, pair).squared;
        support += error < limit ? limit - error : 0.0f;
    }
    return siftcu_warp_sum(support);
}

/* A sample that draws a pair twice makes a poor guess, which simply loses. */
SIFTCU_STEP void siftcu_guess_between(const siftcu_fitting *fitting, siftcu_model model, int first, int end,
                                      siftcu_part part)
{
    const int count = fitting->state->count, minimal = siftcu_minimal_pairs(model);
    SIFTCU_FOR_WARPS (place, count < minimal ? 0 : end - first, part) {
        const int number = first + place;
        double sums[SIFTCU_PAIR_SUMS] = {0}, entries[9];
        for (int i = 0; i < minimal; i++)
            siftcu_add_pair(sums, &fitting->centring, fitting->pairs[siftcu_draw(number * minimal + i + 1, count)],
                            1.0);
        siftcu_solve_model(entries, model, &fitting->centring, sums);
        const siftcu_matrix guess = siftcu_narrow_matrix(entries);
        const float support = siftcu_support(fitting, model, &guess, count);
        if (siftcu_lane() == 0 && support > 0.0f) {
            fitting->guesses[number] = guess;
            siftcu_atomic_max(&fitting->state->best, (uint64_t)siftcu_float_bits(support) << 32 | (uint32_t)number);
        }
    }
}

SIFTCU_STEP void siftcu_guess_models(const siftcu_fitting *fitting, siftcu_model model, siftcu_part part)
{
    siftcu_guess_between(fitting, model, 0, fitting->guess_count, part);
}

SIFTCU_STEP bool siftcu_is_inlier(const siftcu_fitting *fitting, siftcu_model model, const siftcu_matrix *matrix,
                                  siftcu_pair pair)
{
    return siftcu_pair_error(model, matrix, pair).squared < fitting->threshold * fitting->threshold;
}

/* Least squares over the inliers, each weighed down by its error (Cauchy) on a scale of `usual_error`. */
SIFTCU_STEP void siftcu_refit(double *entries, const siftcu_fitting *fitting, int count, siftcu_model model,
                              const siftcu_matrix *matrix, float usual_error)
{
    double sums[SIFTCU_PAIR_SUMS] = {0};
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        const siftcu_error_in_pair error = siftcu_pair_error(model, matrix, pair);
        if (siftcu_is_inlier(fitting, model, matrix, pair))
            siftcu_add_pair(sums, &fitting->centring, pair, error.scale / (error.squared + usual_error * usual_error));
    }
    SIFTCU_BLOCK_SUM(sums);
    siftcu_solve_model(entries, model, &fitting->centring, sums);
}

/* For a block: whether the inliers leave the lines that they lie nearest, in both images. A few strays prove nothing,
 * since a line leaves a model the freedom to fit them: one or two for a homography, and many for epipolar lines. */
SIFTCU_STEP bool siftcu_inliers_leave_lines(const siftcu_fitting *fitting, int count, siftcu_model model,
                                            const siftcu_matrix *matrix, const double *moments, int inliers)
{
    const siftcu_line first = siftcu_nearest_line(moments, inliers, 2.0f * fitting->threshold);
    const siftcu_line second = siftcu_nearest_line(moments + SIFTCU_MOMENTS, inliers, 2.0f * fitting->threshold);
    double off[2] = {0};
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        if (siftcu_is_inlier(fitting, model, matrix, pair))
            off[0] += siftcu_is_off_line(first, pair.x1, pair.y1),
                off[1] += siftcu_is_off_line(second, pair.x2, pair.y2);
    }
    SIFTCU_BLOCK_SUM(off);
    return fmin(off[0], off[1]) >= (model == SIFTCU_MODEL_HOMOGRAPHY ? 3.0 : 0.25 * inliers);
}

SIFTCU_MATH siftcu_fit siftcu_no_fit(int pairs)
{
    const siftcu_fit none = {false, pairs, 0, 0.0f, {0}};
    return none;
}

/* For a block, all of whom get the answer. */
SIFTCU_STEP siftcu_fit siftcu_judge_model(const siftcu_fitting *fitting, int count, siftcu_model model, double *entries)
{
    enum { INLIERS = 2 * SIFTCU_MOMENTS, ERROR, SUMS };
    const siftcu_matrix matrix = siftcu_narrow_matrix(entries);
    double sums[SUMS] = {0};
    SIFTCU_FOR_BLOCK (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        if (!siftcu_is_inlier(fitting, model, &matrix, pair))
            continue;
        siftcu_add_moments(sums, pair.x1, pair.y1);
        siftcu_add_moments(sums + SIFTCU_MOMENTS, pair.x2, pair.y2);
        sums[INLIERS] += 1.0, sums[ERROR] += siftcu_pair_error(model, &matrix, pair).squared;
    }
    SIFTCU_BLOCK_SUM(sums);
    const int inliers = (int)sums[INLIERS];
    if (inliers < siftcu_inliers_needed(model, count) ||
        !siftcu_inliers_leave_lines(fitting, count, model, &matrix, sums, inliers))
        return siftcu_no_fit(count);

    siftcu_fit fit = {true, count, inliers, sqrtf((float)sums[ERROR] / (float)inliers), {0}};
    siftcu_scale_to_unit(entries, 9);
    const bool last_is_one = fabs(entries[8]) > 1e-9;
    const double scale = last_is_one ? 1.0 / entries[8] : 1.0;
    for (int i = 0; i < 9; i++)
        fit.matrix[i] = i == 8 && last_is_one ? 1.0 : entries[i] * scale;
    return fit;
}

/* For a block, all of whom get the answer. */
SIFTCU_STEP siftcu_fit siftcu_refine_model(const siftcu_fitting *fitting, siftcu_model model)
{
    const siftcu_fitting_state state = *fitting->state;
    double entries[9] = {0};
    if (state.best) {
        siftcu_matrix matrix = fitting->guesses[(uint32_t)state.best];
        float usual_error = fitting->threshold;
        for (int round = 0; round < SIFTCU_REFINEMENTS; round++) {
            usual_error *= 0.4f;
            siftcu_refit(entries, fitting, state.count, model, &matrix, usual_error);
            matrix = siftcu_narrow_matrix(entries);
        }
    }
    return siftcu_judge_model(fitting, state.count, model, entries);
}

#endif
