/* Projection against known answers, and its derivatives against numerical ones. */
#include "core/solving/reprojection.h"
#include "tests/library/suites.h"
#include "tests/library/takes.h"
#include "tests/support/random.h"

enum { TRIALS = 300 };

static const siftcu_camera_pose origin = {SIFTCU_MAT3_IDENTITY, {0, 0, 0}, 1};

static const siftcu_lens lenses[] = {
    {{640, 480}, SIFTCU_PROJECTION_PINHOLE, 500, 520, 315, 245, {0}},
    {{640, 480}, SIFTCU_PROJECTION_PINHOLE, 500, 520, 315, 245, {-0.28, 0.07, 0.001, -0.002, 0.01}},
    {{640, 480}, SIFTCU_PROJECTION_PINHOLE, 400, 390, 322, 238, {0.9, 0.2, -0.002, 0.001, 0.01, 1.2, 0.4, 0.05}},
    {{640, 480}, SIFTCU_PROJECTION_FISHEYE, 215, 210, 318, 241, {0.03, -0.01, 0.004, -0.0005}},
};

static void require_pixel(siftcu_lens lens, siftcu_camera_pose pose, siftcu_vec3 point, siftcu_vec2 wanted)
{
    siftcu_vec2 got;
    ck_assert(siftcu_project_point(&lens, &pose, point, &got));
    require(hypot(got.x - wanted.x, got.y - wanted.y) < 1e-6, "(%.7f, %.7f), not (%.7f, %.7f)", got.x, got.y, wanted.x,
            wanted.y);
}

START_TEST(points_appear_where_they_were_worked_out_to)
{
    require_pixel(lenses[0], origin, (siftcu_vec3){1, -0.5, 5}, (siftcu_vec2){415, 193});
    /* It looks along x, with z up and a zoom of 2. */
    const siftcu_camera_pose turned = {{{0, 0, 1, -1, 0, 0, 0, -1, 0}}, {1, 2, 3}, 2};
    require_pixel(lenses[0], turned, (siftcu_vec3){11, 1, 4}, (siftcu_vec2){415, 141});
    require_pixel(pinhole(400, -0.2), origin, (siftcu_vec3){1, 0, 2}, (siftcu_vec2){319.5 + 200 * 0.95, 179.5});
    require_pixel(fisheye(100, 0), origin, (siftcu_vec3){0, 3, 0}, (siftcu_vec2){319.5, 179.5 + 50 * M_PI});
    require_pixel(fisheye(100, 0), origin, (siftcu_vec3){-1, 0, -1}, (siftcu_vec2){319.5 - 75 * M_PI, 179.5});
    require_pixel(lenses[3], origin, (siftcu_vec3){0, 0, 2}, (siftcu_vec2){318, 241});
}
END_TEST

/* From OpenCV's projectPoints and fisheye::projectPoints. */
START_TEST(every_term_of_distortion_is_opencvs)
{
    static const siftcu_vec2 pixels[] = {
        {590, 63}, {559.7406367, 82.96592406}, {519.5983126, 115.1732061}, {423.7392118, 175.2762616}};
    require_pixel(lenses[_i], origin, (siftcu_vec3){1.1, -0.7, 2}, pixels[_i]);
}
END_TEST

START_TEST(what_a_lens_cannot_see_is_not_projected)
{
    const siftcu_lens plain = pinhole(400, 0), barrel = pinhole(400, -0.3), round = fisheye(200, -0.1);
    siftcu_vec2 pixel;
    ck_assert(!siftcu_project_point(&plain, &origin, (siftcu_vec3){0.1, 0, -1}, &pixel));
    ck_assert(!siftcu_project_point(&plain, &origin, origin.centre, &pixel));
    ck_assert(!siftcu_project_point(&round, &origin, origin.centre, &pixel));
    ck_assert(!siftcu_project_point(&plain, &origin, (siftcu_vec3){NAN, 0, 1}, &pixel));
    ck_assert(!siftcu_project_point(NULL, &origin, (siftcu_vec3){0, 0, 1}, &pixel));
    /* The formulas would fold these into the picture. */
    ck_assert(!siftcu_project_point(&barrel, &origin, (siftcu_vec3){1.7, 0, 1}, &pixel));
    ck_assert(!siftcu_project_point(&round, &origin, (siftcu_vec3){0.2, 0, -1}, &pixel));
}
END_TEST

static siftcu_camera_pose random_pose(uint32_t *seed)
{
    const siftcu_vec3 centre = random_vector(seed, 3), angles = random_vector(seed, M_PI);
    return pose_of((camera){centre, angles.x, angles.y, angles.z, random_between(seed, 0, 0.5f)});
}

static siftcu_vec2 random_pixel(uint32_t *seed, const siftcu_lens *lens)
{
    const double x = random_between(seed, 0, (float)lens->picture.width);
    return (siftcu_vec2){x, random_between(seed, 0, (float)lens->picture.height)};
}

START_TEST(a_pixels_ray_comes_back_to_it)
{
    uint32_t seed = _i;
    for (int trial = 0; trial < TRIALS; trial++) {
        const siftcu_camera_pose pose = random_pose(&seed);
        const siftcu_vec2 pixel = random_pixel(&seed, &lenses[_i]);
        const siftcu_vec3 ray = siftcu_cast_ray(&lenses[_i], &pose, pixel), point = siftcu_along(pose.centre, ray, 4);
        ck_assert_double_eq_tol(siftcu_length(ray), 1, 1e-12);
        require_pixel(lenses[_i], pose, point, pixel);
        require_pixel(lenses[_i], pose, point, true_projection(&lenses[_i], &pose, point));
    }
}
END_TEST

/* Rodrigues's formula. */
static siftcu_mat3 rotation_about(siftcu_vec3 axis, double angle)
{
    const double x = axis.x, y = axis.y, z = axis.z, c = cos(angle), s = sin(angle), t = 1 - c;
    return (siftcu_mat3){{t * x * x + c, t * x * y - s * z, t * x * z + s * y, t * x * y + s * z, t * y * y + c,
                          t * y * z - s * x, t * x * z - s * y, t * y * z + s * x, t * z * z + c}};
}

START_TEST(a_quaternion_has_the_axis_and_half_the_angle)
{
    static const double angles[] = {0, 1e-9, 0.7, 2.5, M_PI - 1e-7};
    uint32_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double angle = angles[trial % COUNT_OF(angles)];
        const siftcu_vec3 axis = siftcu_unit(random_vector(&seed, 1));
        double q[4];
        siftcu_mat3_to_quaternion(rotation_about(axis, angle), q);
        const siftcu_vec3 miss = siftcu_along((siftcu_vec3){q[0], q[1], q[2]}, axis, -sin(angle / 2));
        require(siftcu_length(miss) + fabs(q[3] - cos(angle / 2)) < 1e-12, "trial %d, by %g", trial, angle);
    }
}
END_TEST

/* ---- Derivatives ---- */

#define STEP 1e-6

static void require_slope(const char *what, int term, double got, double ahead, double behind)
{
    const double wanted = (ahead - behind) / (2 * STEP);
    require(fabs(got - wanted) < 1e-5 * (1 + fabs(wanted)), "by %s %d: %.9g, not %.9g", what, term, got, wanted);
}

START_TEST(distortion_has_the_right_derivatives_by_the_ray)
{
    static const siftcu_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const siftcu_lens *lens = &lenses[_i];
    uint32_t seed = _i;
    for (int trial = 0; trial < TRIALS; trial++) {
        const siftcu_vec2 pixel = trial ? random_pixel(&seed, lens) : (siftcu_vec2){lens->cx, lens->cy};
        const siftcu_vec3 ray = siftcu_scaled(siftcu_cast_ray(lens, &origin, pixel), random_between(&seed, 0.5f, 3));
        const siftcu_distorted seen = siftcu_distort(lens, ray);
        for (int axis = 0; axis < 3; axis++) {
            const siftcu_vec2 ahead = siftcu_distort(lens, siftcu_along(ray, axes[axis], STEP)).at,
                              behind = siftcu_distort(lens, siftcu_along(ray, axes[axis], -STEP)).at;
            require_slope("the ray, of x,", axis, siftcu_dot(seen.x_by_ray, axes[axis]), ahead.x, behind.x);
            require_slope("the ray, of y,", axis, siftcu_dot(seen.y_by_ray, axes[axis]), ahead.y, behind.y);
        }
    }
}
END_TEST

typedef struct sighting {
    siftcu_optics optics;
    siftcu_camera_pose pose;
    siftcu_ray_point point;
    siftcu_measurement measured;
} sighting;

typedef enum part { POSE, OPTICS, POINT } part;

static siftcu_reprojection after_step(sighting seen, part moved, int term, double length)
{
    double step[SIFTCU_PADDED_TERMS] = {0};
    step[term] = length;
    if (moved == POSE)
        siftcu_step_pose(&seen.pose, step);
    else if (moved == OPTICS)
        siftcu_step_optics(&seen.optics, step);
    else
        siftcu_step_point(&seen.point, step);
    return siftcu_reproject(&seen.optics, &seen.pose, &seen.point, seen.measured);
}

static void require_slopes(const char *what, sighting seen, part moved, int terms, const double *x, const double *y)
{
    for (int term = 0; term < terms; term++) {
        const siftcu_reprojection ahead = after_step(seen, moved, term, STEP),
                                  behind = after_step(seen, moved, term, -STEP);
        require_slope(what, term, x[term], ahead.error[0], behind.error[0]);
        require_slope(what, term, y[term], ahead.error[1], behind.error[1]);
    }
}

/* Every other point is at infinity. The error is (-1, 2) before the shutter's skew. */
static sighting random_sighting(uint32_t *seed, const siftcu_lens *lens, bool is_infinite)
{
    sighting seen = {{*lens, {0.2, -0.6}}, .pose = random_pose(seed)};
    const siftcu_vec2 pixel = random_pixel(seed, lens);
    const siftcu_ray_point own = {seen.pose.centre, siftcu_cast_ray(lens, &seen.pose, pixel), is_infinite ? 0 : 0.2};
    seen.point = siftcu_move_origin(&own, random_vector(seed, 2));
    seen.measured = (siftcu_measurement){(float)pixel.x + 1, (float)pixel.y - 2, 1, 7, -4};
    return seen;
}

START_TEST(a_reprojection_has_the_right_error_and_derivatives)
{
    uint32_t seed = _i;
    for (int trial = 0; trial < TRIALS; trial++) {
        const sighting seen = random_sighting(&seed, &lenses[_i], trial % 2);
        const siftcu_reprojection got = after_step(seen, POSE, 0, 0);
        const double delay = 0.2 * (seen.measured.x / 640 - 0.5) - 0.6 * (seen.measured.y / 480 - 0.5);
        require(got.is_visible && hypot(got.error[0] + 1 - 7 * delay, got.error[1] - 2 + 4 * delay) < 1e-3,
                "trial %d has an error of (%g, %g)", trial, got.error[0], got.error[1]);
        require_slopes("the pose's term", seen, POSE, SIFTCU_TERMS, got.by_pose[0], got.by_pose[1]);
        require_slopes("the optics' term", seen, OPTICS, SIFTCU_TERMS, got.by_optics[0], got.by_optics[1]);
        require_slopes("the point's term", seen, POINT, SIFTCU_POINT_TERMS, got.by_point[0], got.by_point[1]);
    }
}
END_TEST

void add_lenses_suite(void)
{
    begin_suite("lenses");
    add_test(ON_CPU, points_appear_where_they_were_worked_out_to, 1);
    add_test(ON_CPU, every_term_of_distortion_is_opencvs, COUNT_OF(lenses));
    add_test(ON_CPU, what_a_lens_cannot_see_is_not_projected, 1);
    add_test(ON_CPU, a_pixels_ray_comes_back_to_it, COUNT_OF(lenses));
    add_test(ON_CPU, a_quaternion_has_the_axis_and_half_the_angle, 1);
    add_test(ON_CPU, distortion_has_the_right_derivatives_by_the_ray, COUNT_OF(lenses));
    add_test(ON_CPU, a_reprojection_has_the_right_error_and_derivatives, COUNT_OF(lenses));
}
