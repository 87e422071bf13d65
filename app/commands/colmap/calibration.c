/* Gauss-Newton on Sampson's errors. A pair's pose is its essential matrix, which moves by a turn of either view, and
 * is eliminated from the equations before the lens is solved for, as points are in bundle adjustment. */
#include "app/commands/colmap/calibration.h"

#include "app/commands/colmap/equations.h"

#include <math.h>

enum { POSE_TERMS = 6, TERMS = POSE_TERMS + LENS_TERMS };
enum { ROUNDS = 12, POSE_ROUNDS = 2 /* the first, in which the lens waits for the poses */ };

#define NUDGE 1e-8        /* for derivatives */
#define LEAST_ERROR 2e-5  /* is added to a mean error, so that exact points do not outweigh all others */
#define WORSE_AT_MOST 1.5 /* times the fundamental matrix's mean error */

/* How far lenses commonly are from where the fit starts. */
static const double spreads[LENS_TERMS] = {0.3, 0.01, 0.01, 1, 1};

/* Takes lengths as they are, so that a fundamental matrix is its essential matrix. */
static const lens plain = {0};

static matrix times_own_transpose(matrix a)
{
    return matrix_multiply(a, matrix_transpose(a));
}

static double trace(matrix a)
{
    return a.m[0][0] + a.m[1][1] + a.m[2][2];
}

/* Cayley's rotation, which for a small vector is by its length. */
static matrix rotation(const double *vector)
{
    const double x = vector[0] / 2, y = vector[1] / 2, z = vector[2] / 2, s = 2 / (1 + x * x + y * y + z * z);
    return (matrix){{{1 - s * (y * y + z * z), s * (x * y - z), s * (x * z + y)},
                     {s * (x * y + z), 1 - s * (x * x + z * z), s * (y * z - x)},
                     {s * (x * z - y), s * (y * z + x), 1 - s * (x * x + y * y)}}};
}

static matrix turn(matrix pose, const double step[POSE_TERMS])
{
    return matrix_multiply(matrix_multiply(rotation(step), pose), rotation(step + 3));
}

/* The fundamental matrix between rays, with a norm of 1. The second view's focal length is `zoom` times the first's. */
static matrix between_rays(const calibration_pair *pair, double focal, double zoom)
{
    matrix rays;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            rays.m[i][j] = pair->fundamental.m[i][j] * (i < 2 ? zoom * focal : 1) * (j < 2 ? focal : 1);
    const double unit = 1 / sqrt(trace(times_own_transpose(rays)));
    return matrix_multiply(rays, (matrix){{{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}}});
}

/* The nearest essential matrix: the Newton-Schulz iteration takes both singular values to 1. */
static matrix guess_pose(const calibration_pair *pair, const lens *optics)
{
    matrix pose = between_rays(pair, exp(optics->terms[LENS_LOG_FOCAL]), 1);
    for (int round = 0; round < ROUNDS; round++) {
        const matrix cube = matrix_multiply(times_own_transpose(pose), pose);
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                pose.m[i][j] = (3 * pose.m[i][j] - cube.m[i][j]) / 2;
    }
    return pose;
}

/* The right focal lengths make the matrix's two singular values equal, and this 0 (Mendonça and Cipolla 1999). */
static double inequality_of(const calibration_pair *pair, double focal, double zoom)
{
    const matrix square = times_own_transpose(between_rays(pair, focal, zoom));
    return sqrt(fabs(2 * trace(matrix_multiply(square, square)) - 1));
}

static double guess_focal(const calibration_pair *pairs, int count)
{
    double best = 1, least = INFINITY;
    for (int step = -15; step <= 20; step++) {
        const double focal = exp2(step / 10.0);
        double inequality = 0;
        for (int i = 0; i < count; i++)
            inequality += inequality_of(&pairs[i], focal, 1);
        if (inequality < least)
            least = inequality, best = focal;
    }
    return best;
}

/* Fills in each point's signed error. */
static void measure(double *restrict errors, const calibration_pair *pair, matrix pose, const lens *optics)
{
    const double *terms = optics->terms, focal = exp(terms[LENS_LOG_FOCAL]);
    for (int i = 0; i < pair->count; i++) {
        const siftcu_pair point = pair->points[i];
        const double x = point.x1 - terms[LENS_X], y = point.y1 - terms[LENS_Y], r = x * x + y * y;
        const double u = point.x2 - terms[LENS_X], v = point.y2 - terms[LENS_Y], s = u * u + v * v;
        const double depth1 = focal / (1 + r * (terms[LENS_K1] + r * terms[LENS_K2]));
        const double depth2 = focal / (1 + s * (terms[LENS_K1] + s * terms[LENS_K2]));
        double ahead[3], back[3];
        for (int k = 0; k < 3; k++) {
            ahead[k] = pose.m[k][0] * x + pose.m[k][1] * y + pose.m[k][2] * depth1;
            back[k] = pose.m[0][k] * u + pose.m[1][k] * v + pose.m[2][k] * depth2;
        }
        errors[i] = (ahead[0] * u + ahead[1] * v + ahead[2] * depth2) /
                    sqrt(ahead[0] * ahead[0] + ahead[1] * ahead[1] + back[0] * back[0] + back[1] * back[1]);
    }
}

static double mean_error(const calibration_pair *pair, matrix pose, const lens *optics)
{
    double errors[CALIBRATION_POINTS], sum = 0;
    measure(errors, pair, pose, optics);
    for (int i = 0; i < pair->count; i++)
        sum += fabs(errors[i]);
    return sum / pair->count + LEAST_ERROR;
}

/* A pair's equations in its first `terms` unknowns, with the pose eliminated. Weights are Cauchy's, on the scale of the
 * pair's own errors, so that one which fits badly has little say. */
static equations linearise(const calibration_pair *pair, matrix pose, const lens *optics, int terms)
{
    double errors[CALIBRATION_POINTS], nudged[TERMS][CALIBRATION_POINTS];
    measure(errors, pair, pose, optics);
    for (int term = 0; term < terms; term++) {
        double step[TERMS] = {0};
        step[term] = NUDGE;
        lens other = *optics;
        for (int k = 0; k < LENS_TERMS; k++)
            other.terms[k] += step[POSE_TERMS + k];
        measure(nudged[term], pair, turn(pose, step), &other);
    }
    const double usual = mean_error(pair, pose, optics);
    equations system = {0};
    for (int i = 0; i < pair->count; i++) {
        double row[COLUMNS] = {[VALUE] = errors[i]};
        for (int term = 0; term < terms; term++)
            row[term] = (nudged[term][i] - errors[i]) / NUDGE;
        equations_add(&system, row, 1 / (errors[i] * errors[i] + 2 * usual * usual));
    }
    for (int term = 0; term < POSE_TERMS; term++)
        system.m[term][term] += 1; /* turning both views about the line between them changes nothing */
    equations_eliminate(&system, 0, POSE_TERMS);
    return system;
}

static matrix improve_pose(matrix pose, const equations *system, const double lens_step[LENS_TERMS])
{
    double step[POSE_TERMS];
    for (int i = 0; i < POSE_TERMS; i++) {
        step[i] = -system->m[i][VALUE];
        for (int k = 0; k < LENS_TERMS; k++)
            step[i] -= system->m[i][POSE_TERMS + k] * lens_step[k];
    }
    return turn(pose, step);
}

static void improve_lens(lens *optics, const lens *start, const equations *systems, int count, double *step)
{
    equations sum = {0};
    for (int k = 0; k < LENS_TERMS; k++) {
        double *row = sum.m[POSE_TERMS + k];
        row[POSE_TERMS + k] = 1 / (spreads[k] * spreads[k]);
        row[VALUE] = row[POSE_TERMS + k] * (optics->terms[k] - start->terms[k]);
        for (int i = 0; i < count; i++)
            for (int j = POSE_TERMS; j < COLUMNS; j++)
                row[j] += systems[i].m[POSE_TERMS + k][j];
    }
    equations_eliminate(&sum, POSE_TERMS, TERMS);
    for (int k = 0; k < LENS_TERMS; k++) {
        step[k] = -sum.m[POSE_TERMS + k][VALUE];
        optics->terms[k] += step[k];
        optics->doubts[k] = sqrt(sum.m[POSE_TERMS + k][POSE_TERMS + k]);
    }
}

lens calibration_fit(const calibration_pair *pairs, int count, double focal)
{
    const lens start = {.terms[LENS_LOG_FOCAL] = log(focal > 0 ? focal : guess_focal(pairs, count))};
    lens optics = start;
    matrix poses[CALIBRATION_PAIRS];
    equations systems[CALIBRATION_PAIRS];
    for (int i = 0; i < count; i++)
        poses[i] = guess_pose(&pairs[i], &optics);
    for (int round = 0; round < ROUNDS; round++) {
        double step[LENS_TERMS] = {0};
        for (int i = 0; i < count; i++)
            systems[i] = linearise(&pairs[i], poses[i], &optics, TERMS);
        if (round >= POSE_ROUNDS)
            improve_lens(&optics, &start, systems, count, step);
        for (int i = 0; i < count; i++)
            poses[i] = improve_pose(poses[i], &systems[i], step);
    }
    return optics;
}

double calibration_zoom(const lens *optics, const calibration_pair *pair)
{
    const double focal = exp(optics->terms[LENS_LOG_FOCAL]);
    double best = 1, least = inequality_of(pair, focal, best);
    for (int step = -100; step <= 100; step++) {
        const double zoom = exp(step / 100.0), inequality = inequality_of(pair, focal, zoom);
        if (inequality < least)
            least = inequality, best = zoom;
    }
    return best;
}

double calibration_noise(const calibration_pair *pair)
{
    return mean_error(pair, between_rays(pair, 1, 1), &plain);
}

bool calibration_explains(const lens *optics, const calibration_pair *pair)
{
    const double allowed = WORSE_AT_MOST * calibration_noise(pair);
    matrix pose = guess_pose(pair, optics);
    for (int round = 0; round < ROUNDS; round++) {
        const equations system = linearise(pair, pose, optics, POSE_TERMS);
        pose = improve_pose(pose, &system, plain.terms);
        if (mean_error(pair, pose, optics) < allowed)
            return true;
    }
    return false;
}
