/* Self-calibration, by Gauss-Newton on Sampson's errors. A sample's pose is its essential matrix, which moves by a
 * rotation of either view. It is eliminated by the Schur complement before the lens is solved for, as points are in
 * bundle adjustment. */
#include "core/geometry/calibration.h"

#include "core/arguments.h"
#include "core/geometry/algebra.h"
#include "core/geometry/residuals.h"
#include "core/heap.h"

#include <stdlib.h>

/* Without the radial terms, distortion would bias the others. */
enum { LOG_FOCAL, CENTRE_X, CENTRE_Y, K1, K2, LENS_TERMS };
enum { POSE_TERMS = 6, TERMS = POSE_TERMS + LENS_TERMS };

enum {
    ITERATIONS = 12,     /* about twice what converges from a focal length that is 30% off */
    POSE_ITERATIONS = 2, /* the first, in which the lens waits for the poses */
};

/* The focal length starts from the best of these powers of 2, in tenths: from a fisheye's to a telephoto's. */
enum { FOCAL_STEPS_PER_OCTAVE = 10, FIRST_FOCAL_STEP = -15, LAST_FOCAL_STEP = 20 };

enum { ZOOM_STEPS = 100 }; /* of 1% each way, which reach a ratio of e */

#define DIFFERENCE_STEP 1e-8 /* for derivatives: the square root of a double's precision */
#define ERROR_FLOOR 2e-5     /* is added to a mean error, so that exact points do not outweigh all others */

/* Of a lens's error to the fundamental matrix's, which has more freedom and so always fits a little better. */
#define MAX_ERROR_RATIO 1.5

/* The prior: how far lenses commonly are from where the fit starts. */
static const double prior_deviations[LENS_TERMS] = {0.3, 0.01, 0.01, 1, 1};

typedef struct lens {
    double terms[LENS_TERMS];
} lens;

/* Takes lengths as they are, so that a fundamental matrix is its essential matrix. */
static const lens unit_lens = {0};

/* A sample's normal equations with its pose eliminated. In both, the lens's terms are followed by the errors. */
typedef struct reduced_system {
    double pose_changes[LENS_TERMS + 1][POSE_TERMS]; /* that do the most to cancel each */
    double normal[SIFTCU_TRIANGLE(LENS_TERMS + 1)];
} reduced_system;

static siftcu_mat3 times_own_transpose(siftcu_mat3 a)
{
    return siftcu_multiply_3x3(a, siftcu_transpose_3x3(a));
}

static siftcu_mat3 rotate_views(siftcu_mat3 pose, const double step[POSE_TERMS])
{
    return siftcu_multiply_3x3(siftcu_multiply_3x3(siftcu_cayley_rotation(step), pose),
                               siftcu_cayley_rotation(step + 3));
}

/* The fundamental matrix between rays, with a norm of 1. The second view's focal length is `zoom` times the first's. */
static siftcu_mat3 between_rays(const siftcu_lens_sample *sample, double focal, double zoom)
{
    siftcu_mat3 rays;
    for (int i = 0; i < 9; i++)
        rays.m[i] = sample->fundamental.m[i] * (i / 3 < 2 ? zoom * focal : 1) * (i % 3 < 2 ? focal : 1);
    siftcu_scale_to_unit(rays.m, 9);
    return rays;
}

/* The nearest essential matrix: the Newton-Schulz iteration takes both singular values to 1. */
static siftcu_mat3 initial_pose(const siftcu_lens_sample *sample, const lens *optics)
{
    siftcu_mat3 pose = between_rays(sample, exp(optics->terms[LOG_FOCAL]), 1);
    for (int round = 0; round < ITERATIONS; round++) {
        const siftcu_mat3 cube = siftcu_multiply_3x3(times_own_transpose(pose), pose);
        for (int i = 0; i < 9; i++)
            pose.m[i] = (3 * pose.m[i] - cube.m[i]) / 2;
    }
    return pose;
}

/* The right focal lengths make the matrix's two singular values equal, and this 0 (Mendonça and Cipolla 1999). */
static double singular_value_gap(const siftcu_lens_sample *sample, double focal, double zoom)
{
    const siftcu_mat3 square = times_own_transpose(between_rays(sample, focal, zoom));
    return sqrt(fabs(2 * siftcu_trace_3x3(siftcu_multiply_3x3(square, square)) - 1));
}

static double initial_focal(const siftcu_lens_sample *samples, int count)
{
    double best = 1, least = INFINITY;
    for (int step = FIRST_FOCAL_STEP; step <= LAST_FOCAL_STEP; step++) {
        const double focal = exp2((double)step / FOCAL_STEPS_PER_OCTAVE);
        double gap = 0;
        for (int i = 0; i < count; i++)
            gap += singular_value_gap(&samples[i], focal, 1);
        if (gap < least) {
            least = gap;
            best = focal;
        }
    }
    return best;
}

static double best_zoom(const siftcu_lens_sample *sample, double focal)
{
    double best = 1, least = singular_value_gap(sample, focal, best);
    for (int step = -ZOOM_STEPS; step <= ZOOM_STEPS; step++) {
        const double zoom = exp((double)step / ZOOM_STEPS), gap = singular_value_gap(sample, focal, zoom);
        if (gap < least) {
            least = gap;
            best = zoom;
        }
    }
    return best;
}

static inline void unproject(double ray[3], const double *terms, double focal, double x, double y)
{
    ray[0] = x - terms[CENTRE_X];
    ray[1] = y - terms[CENTRE_Y];
    const double r2 = ray[0] * ray[0] + ray[1] * ray[1];
    ray[2] = focal / (1 + r2 * (terms[K1] + r2 * terms[K2]));
}

/* Fills in each pair's signed error. */
static void measure(double *restrict errors, const siftcu_lens_sample *sample, siftcu_mat3 pose, const lens *optics)
{
    const double focal = exp(optics->terms[LOG_FOCAL]);
    for (int i = 0; i < sample->count; i++) {
        double first[3], second[3], gradient_squared;
        unproject(first, optics->terms, focal, sample->pairs[i].x1, sample->pairs[i].y1);
        unproject(second, optics->terms, focal, sample->pairs[i].x2, sample->pairs[i].y2);
        const double algebraic = siftcu_epipolar_error(pose.m, first, second, &gradient_squared);
        errors[i] = algebraic / sqrt(gradient_squared);
    }
}

static double mean_error(const siftcu_lens_sample *sample, siftcu_mat3 pose, const lens *optics)
{
    double errors[SIFTCU_LENS_SAMPLE_PAIRS], sum = 0;
    measure(errors, sample, pose, optics);
    for (int i = 0; i < sample->count; i++)
        sum += fabs(errors[i]);
    return sum / sample->count + ERROR_FLOOR;
}

/* `normal` has the pose's terms, the lens's and then the errors, and is used up. */
static reduced_system eliminate_pose(double normal[SIFTCU_TRIANGLE(TERMS + 1)])
{
    for (int term = 0; term < POSE_TERMS; term++)
        normal[SIFTCU_TRIANGLE(term) + term] += 1; /* rotating both views about the line between them changes nothing */
    siftcu_factorise(normal, POSE_TERMS);
    reduced_system system;
    for (int k = 0; k <= LENS_TERMS; k++) {
        const double *row = normal + SIFTCU_TRIANGLE(POSE_TERMS + k);
        memcpy(system.pose_changes[k], row, sizeof system.pose_changes[k]);
        siftcu_solve(normal, POSE_TERMS, system.pose_changes[k]);
        for (int j = 0; j <= k; j++) {
            double entry = row[POSE_TERMS + j];
            for (int term = 0; term < POSE_TERMS; term++)
                entry -= row[term] * system.pose_changes[j][term];
            system.normal[SIFTCU_TRIANGLE(k) + j] = entry;
        }
    }
    return system;
}

/* In the first `terms` unknowns. Weights are Cauchy's, on the scale of the sample's own errors, so that one which fits
 * badly has little say. */
static reduced_system linearise(const siftcu_lens_sample *sample, siftcu_mat3 pose, const lens *optics, int terms)
{
    double errors[SIFTCU_LENS_SAMPLE_PAIRS], perturbed[TERMS][SIFTCU_LENS_SAMPLE_PAIRS];
    measure(errors, sample, pose, optics);
    for (int term = 0; term < terms; term++) {
        double step[TERMS] = {0};
        step[term] = DIFFERENCE_STEP;
        lens other = *optics;
        for (int k = 0; k < LENS_TERMS; k++)
            other.terms[k] += step[POSE_TERMS + k];
        measure(perturbed[term], sample, rotate_views(pose, step), &other);
    }
    const double usual = mean_error(sample, pose, optics);
    double normal[SIFTCU_TRIANGLE(TERMS + 1)] = {0};
    for (int i = 0; i < sample->count; i++) {
        double row[TERMS + 1] = {[TERMS] = errors[i]};
        for (int term = 0; term < terms; term++)
            row[term] = (perturbed[term][i] - errors[i]) / DIFFERENCE_STEP;
        siftcu_add_square(normal, TERMS + 1, row, 1 / (errors[i] * errors[i] + 2 * usual * usual));
    }
    return eliminate_pose(normal);
}

static siftcu_mat3 improve_pose(siftcu_mat3 pose, const reduced_system *system, const double lens_step[LENS_TERMS])
{
    double step[POSE_TERMS];
    for (int i = 0; i < POSE_TERMS; i++) {
        step[i] = -system->pose_changes[LENS_TERMS][i];
        for (int k = 0; k < LENS_TERMS; k++)
            step[i] -= system->pose_changes[k][i] * lens_step[k];
    }
    return rotate_views(pose, step);
}

typedef struct sample_state {
    siftcu_mat3 pose;
    reduced_system system;
} sample_state;

/* Fills in the step that it takes, and gives each term's standard deviation. */
static lens improve_lens(lens *optics, const lens *start, const sample_state *states, int count, double *step)
{
    double normal[SIFTCU_TRIANGLE(LENS_TERMS + 1)] = {0};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < SIFTCU_TRIANGLE(LENS_TERMS + 1); j++)
            normal[j] += states[i].system.normal[j];
    for (int k = 0; k < LENS_TERMS; k++) {
        const double prior = 1 / (prior_deviations[k] * prior_deviations[k]);
        normal[SIFTCU_TRIANGLE(k) + k] += prior;
        step[k] = -normal[SIFTCU_TRIANGLE(LENS_TERMS) + k] - prior * (optics->terms[k] - start->terms[k]);
    }
    siftcu_factorise(normal, LENS_TERMS);
    siftcu_solve(normal, LENS_TERMS, step);
    lens deviations;
    for (int k = 0; k < LENS_TERMS; k++) {
        double covariances[LENS_TERMS] = {0};
        covariances[k] = 1;
        siftcu_solve(normal, LENS_TERMS, covariances);
        deviations.terms[k] = sqrt(covariances[k]);
        optics->terms[k] += step[k];
    }
    return deviations;
}

static siftcu_calibration fit_lens(sample_state *states, const siftcu_lens_sample *samples, int count, double focal)
{
    const lens start = {.terms[LOG_FOCAL] = log(focal)};
    lens optics = start, deviations = {0};
    for (int i = 0; i < count; i++)
        states[i].pose = initial_pose(&samples[i], &optics);
    for (int round = 0; round < ITERATIONS; round++) {
        double step[LENS_TERMS] = {0};
        for (int i = 0; i < count; i++)
            states[i].system = linearise(&samples[i], states[i].pose, &optics, TERMS);
        if (round >= POSE_ITERATIONS)
            deviations = improve_lens(&optics, &start, states, count, step);
        for (int i = 0; i < count; i++)
            states[i].pose = improve_pose(states[i].pose, &states[i].system, step);
    }
    const double *t = optics.terms, *d = deviations.terms, fitted_focal = exp(t[LOG_FOCAL]);
    return (siftcu_calibration){
        .lens = {fitted_focal, t[CENTRE_X], t[CENTRE_Y], t[K1], t[K2]},
        .deviations = {fitted_focal * d[LOG_FOCAL], d[CENTRE_X], d[CENTRE_Y], d[K1], d[K2]},
    };
}

static siftcu_status check_sample(const siftcu_lens_sample *sample, siftcu_error *err)
{
    SIFTCU_REQUIRE(sample, err);
    if (sample->count < 1 || sample->count > SIFTCU_LENS_SAMPLE_PAIRS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a sample must have 1 to %d pairs, not %d",
                           SIFTCU_LENS_SAMPLE_PAIRS, sample->count);
    return SIFTCU_OK;
}

siftcu_status siftcu_calibrate_lens(const siftcu_lens_sample *samples, int count, double focal,
                                    siftcu_calibration *calibration, siftcu_error *err)
{
    SIFTCU_REQUIRE(calibration, err);
    SIFTCU_REQUIRE(samples, err);
    if (count < 1)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a lens cannot be calibrated from %d samples", count);
    if (!(focal >= 0) || isinf(focal))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the focal length must be finite and at least 0, not %g", focal);
    for (int i = 0; i < count; i++)
        SIFTCU_TRY(check_sample(&samples[i], err));
    sample_state *states;
    SIFTCU_TRY(siftcu_calloc(&states, count, sizeof *states, err));
    *calibration = fit_lens(states, samples, count, focal > 0 ? focal : initial_focal(samples, count));
    free(states);
    return SIFTCU_OK;
}

double siftcu_sample_noise(const siftcu_lens_sample *sample)
{
    return mean_error(sample, between_rays(sample, 1, 1), &unit_lens);
}

static bool explains(const lens *optics, const siftcu_lens_sample *sample)
{
    const double allowed = MAX_ERROR_RATIO * siftcu_sample_noise(sample);
    siftcu_mat3 pose = initial_pose(sample, optics);
    for (int round = 0; round < ITERATIONS; round++) {
        const reduced_system system = linearise(sample, pose, optics, POSE_TERMS);
        pose = improve_pose(pose, &system, unit_lens.terms);
        if (mean_error(sample, pose, optics) < allowed)
            return true;
    }
    return false;
}

siftcu_status siftcu_test_lens(siftcu_pair_lens given, const siftcu_lens_sample *sample, siftcu_lens_test *test,
                               siftcu_error *err)
{
    SIFTCU_REQUIRE(test, err);
    SIFTCU_TRY(check_sample(sample, err));
    if (!(given.focal > 0) || !isfinite(given.focal + given.x + given.y + given.k1 + given.k2))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a lens must be finite, with a focal length above 0");
    const lens optics = {{log(given.focal), given.x, given.y, given.k1, given.k2}};
    test->explained = explains(&optics, sample);
    test->zoom = test->explained ? 1 : best_zoom(sample, given.focal);
    return SIFTCU_OK;
}
