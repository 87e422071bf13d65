/* Fitting a model to pairs with outliers, in three steps: centre the pairs, guess from random samples, and refine the
 * best guess. A guess's sample follows from its number alone. */
#ifndef SIFTCU_CORE_GEOMETRY_RANSAC_H
#define SIFTCU_CORE_GEOMETRY_RANSAC_H

#include "core/geometry/model.h"
#include "core/parallel.h"

enum {
    SIFTCU_JURY = 512, /* the most pairs that judge a guess */
    SIFTCU_REFINEMENTS = 3,
};

/* Sums over points, from which their mean and spread follow. */
enum { SIFTCU_SUM_X, SIFTCU_SUM_Y, SIFTCU_SUM_XX, SIFTCU_SUM_XY, SIFTCU_SUM_YY, SIFTCU_MOMENTS };

typedef struct siftcu_spread {
    double x, y;       /* the mean */
    double xx, xy, yy; /* the covariance */
} siftcu_spread;

SIFTCU_MATH void siftcu_add_moments(double *sums, double x, double y)
{
    sums[SIFTCU_SUM_X] += x, sums[SIFTCU_SUM_Y] += y;
    sums[SIFTCU_SUM_XX] += x * x, sums[SIFTCU_SUM_XY] += x * y, sums[SIFTCU_SUM_YY] += y * y;
}

SIFTCU_MATH siftcu_spread siftcu_spread_of(const double *sums, double count)
{
    const double share = 1.0 / fmax(count, 1.0), x = sums[SIFTCU_SUM_X] * share, y = sums[SIFTCU_SUM_Y] * share;
    const siftcu_spread spread = {x, y, sums[SIFTCU_SUM_XX] * share - x * x, sums[SIFTCU_SUM_XY] * share - x * y,
                                  sums[SIFTCU_SUM_YY] * share - y * y};
    return spread;
}

SIFTCU_MATH siftcu_centre siftcu_centre_of(siftcu_spread spread)
{
    const siftcu_centre centre = {spread.x, spread.y, 1.0 / sqrt(fmax(0.5 * (spread.xx + spread.yy), 1e-12))};
    return centre;
}

/* For a crew, once the pairs are in place. */
SIFTCU_STEP void siftcu_centre_pairs(const siftcu_fitting *fitting, int count)
{
    double sums[2 * SIFTCU_MOMENTS] = {0};
    SIFTCU_FOR_CREW (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        siftcu_add_moments(sums, pair.x1, pair.y1);
        siftcu_add_moments(sums + SIFTCU_MOMENTS, pair.x2, pair.y2);
    }
    SIFTCU_CREW_SUM(sums);
    if (siftcu_crew_member() == 0) {
        const siftcu_fitting_state state = {count,
                                            {siftcu_centre_of(siftcu_spread_of(sums, count)),
                                             siftcu_centre_of(siftcu_spread_of(sums + SIFTCU_MOMENTS, count))},
                                            0};
        *fitting->state = state;
    }
}

/* For a team. Each inlier counts for more the better it fits. */
SIFTCU_STEP float siftcu_support(const siftcu_fitting *fitting, siftcu_model model, const siftcu_matrix *guess,
                                 int count)
{
    const int stride = siftcu_divide_up(count, SIFTCU_JURY), jury = count / stride;
    const float limit = fitting->threshold * fitting->threshold;
    float support = 0.0f;
    SIFTCU_FOR_MEMBERS (i, jury) {
        const float error = siftcu_pair_error(model, guess, fitting->pairs[(size_t)i * stride]).squared;
        support += error < limit ? limit - error : 0.0f;
    }
    return siftcu_team_sum(support);
}

/* A sample that draws a pair twice makes a poor guess, which simply loses. */
SIFTCU_STEP void siftcu_guess_models(const siftcu_fitting *fitting, siftcu_model model, siftcu_part part)
{
    const int count = fitting->state->count, minimal = siftcu_minimal_pairs(model);
    const siftcu_centring centring = fitting->state->centring;
    SIFTCU_FOR_TEAMS (number, count < minimal ? 0 : fitting->guess_count, part) {
        double squares[SIFTCU_TRIANGLE(9)] = {0}, entries[9];
        for (int i = 0; i < minimal; i++)
            siftcu_add_pair(squares, model, &centring,
                            fitting->pairs[(uint64_t)siftcu_scatter(number * minimal + i + 1) * count >> 32], 1.0);
        siftcu_solve_model(entries, model, &centring, squares);
        const siftcu_matrix guess = siftcu_narrow_matrix(entries);
        const float support = siftcu_support(fitting, model, &guess, count);
        if (siftcu_member() == 0 && support > 0.0f) {
            fitting->guesses[number] = guess;
            siftcu_raise(&fitting->state->best, (uint64_t)siftcu_float_bits(support) << 32 | (uint32_t)number);
        }
    }
}

/* Least squares over the inliers, each weighed down by its error (Cauchy) on a scale of `usual_error`. */
SIFTCU_STEP void siftcu_refit(double *entries, const siftcu_fitting *fitting, const siftcu_fitting_state *state,
                              siftcu_model model, const siftcu_matrix *matrix, float usual_error)
{
    double squares[SIFTCU_TRIANGLE(9)] = {0};
    SIFTCU_FOR_CREW (i, state->count) {
        const siftcu_pair pair = fitting->pairs[i];
        const siftcu_error_in_pair error = siftcu_pair_error(model, matrix, pair);
        if (error.squared < fitting->threshold * fitting->threshold)
            siftcu_add_pair(squares, model, &state->centring, pair,
                            error.scale / (error.squared + usual_error * usual_error));
    }
    SIFTCU_CREW_SUM(squares);
    siftcu_solve_model(entries, model, &state->centring, squares);
}

/* Whether the inliers leave the line that they lie nearest. A stray one or two prove nothing: a line leaves a model
 * the freedom to fit those exactly. */
SIFTCU_STEP bool siftcu_inliers_leave_line(const siftcu_fitting *fitting, int count, siftcu_model model,
                                           const siftcu_matrix *matrix, siftcu_spread spread)
{
    const float along = 0.5f * atan2f((float)(2.0 * spread.xy), (float)(spread.xx - spread.yy));
    const float normal_x = -sinf(along), normal_y = cosf(along);
    const float variance = (float)(normal_x * normal_x * spread.xx + 2.0f * normal_x * normal_y * spread.xy +
                                   normal_y * normal_y * spread.yy);
    const float limit = fitting->threshold * fitting->threshold, far = fmaxf(4.0f * limit, 0.25f * variance);
    int own = 0, all;
    SIFTCU_FOR_CREW (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        const float distance = (pair.x2 - (float)spread.x) * normal_x + (pair.y2 - (float)spread.y) * normal_y;
        own += distance * distance > far && siftcu_pair_error(model, matrix, pair).squared < limit;
    }
    siftcu_crew_sum_below(own, &all);
    return all >= 3;
}

typedef struct siftcu_verdict {
    siftcu_fit fit;
    siftcu_spread spread; /* of the inliers, in the second image */
} siftcu_verdict;

/* For a crew, all of whom get the answer. */
SIFTCU_STEP siftcu_verdict siftcu_judge_model(const siftcu_fitting *fitting, int count, siftcu_model model,
                                              double *entries)
{
    enum { INLIERS = SIFTCU_MOMENTS, ERROR, SUMS };
    const siftcu_matrix matrix = siftcu_narrow_matrix(entries);
    double sums[SUMS] = {0};
    SIFTCU_FOR_CREW (i, count) {
        const siftcu_pair pair = fitting->pairs[i];
        const float error = siftcu_pair_error(model, &matrix, pair).squared;
        if (error < fitting->threshold * fitting->threshold) {
            siftcu_add_moments(sums, pair.x2, pair.y2);
            sums[INLIERS] += 1.0, sums[ERROR] += error;
        }
    }
    SIFTCU_CREW_SUM(sums);
    siftcu_verdict verdict = {{false, count, 0, 0.0f, {0}}, siftcu_spread_of(sums, sums[INLIERS])};
    if (sums[INLIERS] < siftcu_inliers_needed(model, count) ||
        !siftcu_inliers_leave_line(fitting, count, model, &matrix, verdict.spread))
        return verdict;

    verdict.fit.found = true;
    verdict.fit.inliers = (int)sums[INLIERS];
    verdict.fit.error = sqrtf((float)sums[ERROR] / (float)sums[INLIERS]);
    siftcu_scale_to_unit(entries, 9);
    const bool last_is_one = fabs(entries[8]) > 1e-9;
    const double scale = last_is_one ? 1.0 / entries[8] : 1.0;
    for (int i = 0; i < 9; i++)
        verdict.fit.matrix[i] = i == 8 && last_is_one ? 1.0 : entries[i] * scale;
    return verdict;
}

/* For a crew, all of whom get the answer. */
SIFTCU_STEP siftcu_verdict siftcu_refine_model(const siftcu_fitting *fitting, siftcu_model model)
{
    const siftcu_fitting_state state = *fitting->state;
    double entries[9] = {0};
    if (state.best) {
        siftcu_matrix matrix = fitting->guesses[(uint32_t)state.best];
        float usual_error = fitting->threshold;
        for (int round = 0; round < SIFTCU_REFINEMENTS; round++) {
            usual_error *= 0.5f;
            siftcu_refit(entries, fitting, &state, model, &matrix, usual_error);
            matrix = siftcu_narrow_matrix(entries);
        }
    }
    return siftcu_judge_model(fitting, state.count, model, entries);
}

SIFTCU_STEP void siftcu_begin_fit(const siftcu_fit_job *job)
{
    siftcu_centre_pairs(&job->fitting, job->count);
}

SIFTCU_STEP void siftcu_guess_fit(const siftcu_fit_job *job, siftcu_part part)
{
    siftcu_guess_models(&job->fitting, job->model, part);
}

SIFTCU_STEP void siftcu_end_fit(const siftcu_fit_job *job)
{
    const siftcu_fit fit = siftcu_refine_model(&job->fitting, job->model).fit;
    const siftcu_matrix matrix = siftcu_narrow_matrix(fit.matrix);
    const float limit = job->fitting.threshold * job->fitting.threshold;
    SIFTCU_FOR_CREW (i, job->count)
        job->inliers[i] = fit.found && siftcu_pair_error(job->model, &matrix, job->fitting.pairs[i]).squared < limit;
    if (siftcu_crew_member() == 0)
        *job->fit = fit;
}

#endif
