/* Bundle adjustment and its linear algebra, on problems whose answers are known. */
#include "core/solving/normal_equations.h"
#include "tests/library/suites.h"
#include "tests/library/takes.h"
#include "tests/support/random.h"

/* ---- The skyline ---- */

enum { ROWS = 61 };

/* Rows of up to `band` entries, and a few full ones at the end, as the optics make. */
static siftcu_skyline random_skyline(uint32_t *seed, int band)
{
    siftcu_skyline matrix = {ROWS, scratch_alloc(ROWS, sizeof(int)), scratch_alloc(ROWS + 1, sizeof(size_t)), NULL};
    for (int row = 0; row < ROWS - 3; row++)
        matrix.first[row] = row - (int)random_below(seed, siftcu_min(band, row + 1));
    matrix.values = scratch_alloc(siftcu_skyline_lay_out(&matrix), sizeof(double));
    for (int row = 0; row < ROWS; row++)
        for (int column = matrix.first[row]; column <= row; column++)
            siftcu_skyline_row(&matrix, row)[column] = column == row ? ROWS : random_between(seed, -1, 1);
    return matrix;
}

START_TEST(a_skyline_matrix_is_solved)
{
    static const int bands[] = {1, 2, 9, ROWS};
    uint32_t seed = _i;
    siftcu_skyline matrix = random_skyline(&seed, bands[_i]);
    double v[ROWS] = {0};
    for (int row = 0; row < ROWS; row++) {
        for (int column = matrix.first[row]; column <= row; column++) {
            const double entry = siftcu_skyline_row(&matrix, row)[column];
            v[row] += entry * sin(column);
            v[column] += column < row ? entry * sin(row) : 0;
        }
    }
    ck_assert(siftcu_skyline_factorise(&matrix));
    siftcu_skyline_solve(&matrix, v);
    for (int row = 0; row < ROWS; row++)
        ck_assert_double_eq_tol(v[row], sin(row), 1e-12);
}
END_TEST

START_TEST(a_matrix_that_is_not_definite_is_not_factorised)
{
    siftcu_skyline matrix = random_skyline(&(uint32_t){0}, 9);
    siftcu_skyline_row(&matrix, ROWS / 2)[ROWS / 2] = _i ? NAN : -1;
    ck_assert(!siftcu_skyline_factorise(&matrix));
}
END_TEST

/* ---- Adjustment ---- */

enum { POINTS = 400, RUN = 5 };

#define FOCAL 450.0
#define K1 (-0.06)

static void end_bundle(void *bundle)
{
    siftcu_bundle_uninit(bundle);
}

/* A point is seen exactly, by a run of cameras, and one in four by another run half of the path later. */
static void observe_point(siftcu_bundle *bundle, int index, siftcu_vec3 position)
{
    const int cameras = bundle->camera_count, first = index % (cameras - RUN + 1);
    const siftcu_vec3 origin = bundle->cameras[first].pose.centre, ray = siftcu_minus(position, origin);
    siftcu_bundle_point *point = &bundle->points[index];
    *point = (siftcu_bundle_point){.at = {origin, siftcu_unit(ray), 1 / siftcu_length(ray)},
                                   .expected = 0.1,
                                   .deviation = 1e3,
                                   .first = bundle->observation_count,
                                   .is_placed = true};
    for (int n = 0; n < (index % 4 ? RUN : 2 * RUN); n++) {
        const int seer = first + n + n / RUN * cameras / 2;
        if (seer >= cameras)
            break;
        const siftcu_vec2 at = true_projection(&bundle->optics.lens, &bundle->cameras[seer].pose, position);
        bundle->observations[bundle->observation_count++] =
            (siftcu_bundle_observation){seer, {(float)at.x, (float)at.y, .weight = 1}};
    }
    point->end = bundle->observation_count;
}

/* The first two cameras are fixed, and with them the world. */
static siftcu_bundle *exact_bundle(int cameras, uint32_t *seed)
{
    siftcu_bundle *bundle = scratch_alloc(1, sizeof *bundle);
    scratch_defer(end_bundle, bundle);
    require_ok(siftcu_bundle_resize(bundle, cameras, POINTS, 2 * RUN * POINTS, &err));
    bundle->optics.lens = pinhole(FOCAL, K1);
    bundle->observation_count = 0;
    for (int i = 0; i < cameras; i++)
        bundle->cameras[i] =
            (siftcu_bundle_camera){pose_of(orbit(4 * i)), i < 2 ? 0 : SIFTCU_FREE_TURN | SIFTCU_FREE_SHIFT};
    for (int i = 0; i < POINTS; i++)
        observe_point(bundle, i, siftcu_along((siftcu_vec3){0, 0, 1}, random_vector(seed, 2.2f), 1));
    return bundle;
}

/* The cameras drift along the path, as they do in mapping. */
static void disturb(siftcu_bundle *bundle, uint32_t *seed)
{
    siftcu_vec3 drift = {0, 0, 0};
    for (int i = 2; i < bundle->camera_count; i++) {
        const siftcu_vec3 turn = random_vector(seed, 0.002f);
        drift = siftcu_along(drift, random_vector(seed, 0.01f), 1);
        siftcu_step_pose(&bundle->cameras[i].pose, (siftcu_terms){turn.x, turn.y, turn.z, drift.x, drift.y, drift.z});
    }
    for (int i = 0; i < POINTS; i++)
        bundle->points[i].at.inverse_depth *= random_between(seed, 0.97f, 1.03f);
}

static void free_lens(siftcu_bundle *bundle)
{
    bundle->optics.lens = pinhole(1.02 * FOCAL, 0);
    bundle->free = SIFTCU_FREE_FOCAL | SIFTCU_FREE_DISTORTION;
    bundle->prior = (siftcu_optics_prior){bundle->optics, {1e3, 1e3, 1e3, 1e3, 1e3, 1e3, 1e3}};
}

/* So few steps reach the truth only if each solves the whole problem, rather than its pieces. */
START_TEST(an_adjustment_reaches_the_truth_whether_or_not_points_are_cut)
{
    enum { STEPS = 10 };
    const bool is_long = _i & 1;
    uint32_t seed = _i;
    siftcu_bundle *bundle = exact_bundle(is_long ? 5 * SIFTCU_BAND_CAMERAS / 2 : SIFTCU_BAND_CAMERAS / 2, &seed);
    siftcu_normal_equations equations;
    require_ok(siftcu_lay_out_equations(&equations, bundle, &err));
    ck_assert(equations.is_cut == is_long);
    disturb(bundle, &seed);
    if (_i & 2)
        free_lens(bundle);
    require_ok(siftcu_adjust_bundle(bundle, STEPS, 1e-9, &err));
    for (int i = 0; i < bundle->camera_count; i++) {
        const siftcu_camera_pose truth = pose_of(orbit(4 * i)), got = bundle->cameras[i].pose;
        const double miss = siftcu_length(siftcu_minus(got.centre, truth.centre));
        require(miss < 1e-3 && degrees_between(got.rotation, truth.rotation) < 0.01,
                "camera %d is %g m off, at a cost of %g", i, miss, bundle->cost);
    }
    ck_assert_double_eq_tol(bundle->optics.lens.fx, FOCAL, 0.05);
    ck_assert_double_eq_tol(bundle->optics.lens.distortion[0], K1, 1e-3);
}
END_TEST

void add_bundle_suite(void)
{
    begin_suite("bundle");
    add_test(ON_CPU, a_skyline_matrix_is_solved, 4);
    add_test(ON_CPU, a_matrix_that_is_not_definite_is_not_factorised, 2);
    add_test(ON_CPU, an_adjustment_reaches_the_truth_whether_or_not_points_are_cut, 4);
}
