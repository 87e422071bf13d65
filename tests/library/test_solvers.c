/* Known answers for the minimal solvers of poses. */
#include "core/geometry/solvers/five_point.h"
#include "core/geometry/solvers/three_point.h"
#include "tests/library/harness.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

enum { TRIALS = 5000 };

typedef struct setting {
    const char *name;
    float spread, turn, step; /* the tangent of half the field of view, and the most of each motion along an axis */
    bool is_planar, is_forward;
} setting;

static const setting settings[] = {
    {"a general scene", 0.6f, 0.3f, 1, false, false}, {"a plane", 0.6f, 0.3f, 1, true, false},
    {"forward motion", 0.6f, 0, 1, false, true},      {"forward motion at a plane", 0.6f, 0.05f, 1, true, true},
    {"a long lens", 0.1f, 0.05f, 0.5f, false, false}, {"a fisheye", 4, 3, 2, false, false},
    {"a short step", 0.6f, 0.1f, 0.1f, false, false},
};

typedef struct views {
    siftcu_rigid motion;
    siftcu_vec3 points[5], first[5], second[5]; /* the world is the first camera's */
} views;

static siftcu_vec3 ray_to(const siftcu_rigid *pose, siftcu_vec3 point)
{
    return siftcu_unit(siftcu_along(pose->translation, siftcu_rotate(&pose->rotation, point), 1));
}

static views random_views(uint32_t *seed, const setting *kind)
{
    const siftcu_vec3 turn = random_vector(seed, kind->turn), tilt = random_vector(seed, 0.6f);
    views made = {.motion.rotation = siftcu_cayley_rotation((double[]){turn.x, turn.y, turn.z})};
    made.motion.translation = kind->is_forward ? (siftcu_vec3){0, 0, -kind->step} : random_vector(seed, kind->step);
    for (int i = 0; i < 5; i++) {
        siftcu_vec3 ray = random_vector(seed, kind->spread);
        ray.z = 1;
        const double depth = kind->is_planar ? 5 / (1 + tilt.x * ray.x + tilt.y * ray.y) : random_between(seed, 3, 9);
        made.points[i] = siftcu_scaled(ray, depth);
        made.first[i] = siftcu_unit(ray);
        made.second[i] = ray_to(&made.motion, made.points[i]);
    }
    return made;
}

/* How far the nearest of some motions is from the truth. It requires that each has a proper rotation. */
static double least_error(const siftcu_rigid *motions, int count, const siftcu_rigid *truth)
{
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        const siftcu_mat3 *rotation = &motions[i].rotation, off = siftcu_combine_3x3(*rotation, truth->rotation, -1);
        require(fabs(siftcu_determinant_3x3(*rotation) - 1) + fabs(siftcu_inner_3x3(rotation, rotation) - 3) < 1e-6,
                "solution %d has no rotation", i);
        const double shift = siftcu_length(siftcu_minus(motions[i].translation, truth->translation));
        require(isfinite(shift), "solution %d has no translation", i);
        least = fmin(least, sqrt(siftcu_inner_3x3(&off, &off)) + shift);
    }
    return least;
}

START_TEST(real_roots_are_found_at_any_size)
{
    const double wanted[] = {-3e6, -1, 0, 1e-3, 0.5, 0.501, 1, 40};
    double polynomial[11] = {1, 0, 1}, roots[10];
    for (int i = 0; i < COUNT_OF(wanted); i++) {
        double product[11] = {0};
        siftcu_add_product(product, polynomial, 2 + i, (double[]){-wanted[i], 1}, 1, 1);
        memcpy(polynomial, product, sizeof product);
    }
    ck_assert_int_eq(siftcu_real_roots(polynomial, 10, roots), COUNT_OF(wanted));
    for (int i = 0; i < COUNT_OF(wanted); i++) {
        int found = 0;
        for (int j = 0; j < COUNT_OF(wanted); j++)
            found += fabs(roots[j] - wanted[i]) < 1e-10 * (1 + fabs(wanted[i]));
        require(found == 1, "%g is found %d times", wanted[i], found);
    }
    ck_assert_int_eq(siftcu_real_roots((double[]){-6, 2, 0, 0}, 3, roots), 1);
    ck_assert_double_eq_tol(roots[0], 3, 1e-12);
    ck_assert_int_eq(siftcu_real_roots((double[]){0, 0, 0}, 2, roots), 0);
    ck_assert_int_eq(siftcu_real_roots((double[]){1, NAN, 1}, 2, roots), 0);
}
END_TEST

START_TEST(three_points_determine_a_pose)
{
    uint32_t seed = _i;
    int missed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const views made = random_views(&seed, &settings[_i]);
        siftcu_rigid poses[4];
        const int count = siftcu_solve_three_point(made.second, made.points, poses);
        missed += least_error(poses, count, &made.motion) > 1e-6;
        for (int i = 0; i < 3 * count; i++) {
            const siftcu_vec3 off = siftcu_minus(ray_to(&poses[i / 3], made.points[i % 3]), made.second[i % 3]);
            require(siftcu_length(off) < 1e-5, "%s, trial %d: a ray is off by %g", settings[_i].name, trial,
                    siftcu_length(off));
        }
    }
    require(missed <= TRIALS / 1000, "%s: %d poses were missed", settings[_i].name, missed);
}
END_TEST

START_TEST(a_symmetric_triangle_determines_a_pose)
{
    const siftcu_vec3 triangles[][3] = {
        {{0, 0, 4}, {1, 0, 4}, {0, 1, 4}}, {{-1, 0, 4}, {1, 0, 4}, {0, 3, 4}}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const siftcu_vec3 *points = triangles[_i];
    const siftcu_vec3 rays[] = {siftcu_unit(points[0]), siftcu_unit(points[1]), siftcu_unit(points[2])};
    siftcu_rigid poses[4];
    const int count = siftcu_solve_three_point(rays, points, poses);
    ck_assert_double_lt(least_error(poses, count, &(siftcu_rigid){.rotation = SIFTCU_MAT3_IDENTITY}), 1e-5);
}
END_TEST

START_TEST(five_points_determine_a_motion)
{
    uint32_t seed = _i;
    int missed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        views made = random_views(&seed, &settings[_i]);
        made.motion.translation = siftcu_unit(made.motion.translation);
        siftcu_rigid motions[10];
        const int count = siftcu_solve_five_point(made.first, made.second, motions);
        missed += least_error(motions, count, &made.motion) > 1e-6;
    }
    require(missed <= TRIALS / 50, "%s: %d motions were missed", settings[_i].name, missed);
}
END_TEST

START_TEST(degenerate_samples_are_harmless)
{
    uint32_t seed = _i;
    views made = random_views(&seed, &settings[0]);
    siftcu_rigid found[10];
    least_error(found, siftcu_solve_five_point(made.first, made.first, found), &made.motion);
    const siftcu_vec3 one_ray[] = {made.first[0], made.first[0], made.first[0]};
    least_error(found, siftcu_solve_three_point(one_ray, made.points, found), &made.motion);

    made.points[2] = siftcu_along(made.points[0], siftcu_minus(made.points[1], made.points[0]), _i % 3);
    ck_assert_int_eq(siftcu_solve_three_point(made.second, made.points, found), 0);
    made.first[4] = made.first[1];
    made.second[4] = made.second[1];
    ck_assert_int_eq(siftcu_solve_five_point(made.first, made.second, found), 0);
    made.first[4].x = NAN;
    ck_assert_int_eq(siftcu_solve_five_point(made.first, made.second, found), 0);
    ck_assert_int_eq(siftcu_solve_three_point(made.first + 2, made.points + 2, found), 0);
}
END_TEST

void add_solvers_suite(void)
{
    begin_suite("solvers");
    add_test(ON_CPU, real_roots_are_found_at_any_size, 1);
    add_test(ON_CPU, three_points_determine_a_pose, COUNT_OF(settings));
    add_test(ON_CPU, a_symmetric_triangle_determines_a_pose, 3);
    add_test(ON_CPU, five_points_determine_a_motion, COUNT_OF(settings));
    add_test(ON_CPU, degenerate_samples_are_harmless, 6);
}
