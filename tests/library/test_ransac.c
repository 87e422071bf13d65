/* RANSAC on a model that the library does not have: the two circles of radius 1 through two points. */
#include "cpu/parallel.h"

#include "core/geometry/ransac.h"
#include "tests/library/harness.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

enum { POINTS = 400, MAX_SAMPLES = 8192 };

static const siftcu_point centre = {3, -2};
static const float threshold = 0.01f;

/* The true centre is on the left of a chord as often as on its right, so the solutions are sorted to put it last. */
static int solve_circle(const void *data, const int *sample, siftcu_solution *solutions)
{
    const siftcu_point *points = data, a = points[sample[0]], b = points[sample[1]];
    const double dx = b.x - a.x, dy = b.y - a.y, chord = dx * dx + dy * dy;
    if (chord == 0 || chord > 4)
        return 0;
    const double x = (a.x + b.x) / 2, y = (a.y + b.y) / 2;
    const double side = copysign(sqrt(1 / chord - 0.25), (centre.y - y) * dx - (centre.x - x) * dy);
    solutions[0] = (siftcu_solution){{x + side * dy, y - side * dx}};
    solutions[1] = (siftcu_solution){{x - side * dy, y + side * dx}};
    return 2;
}

static float circle_error(const void *data, const siftcu_hypothesis *circle, int index)
{
    const siftcu_point point = ((const siftcu_point *)data)[index];
    const float error = hypotf(point.x - circle->parameters[0], point.y - circle->parameters[1]) - 1;
    return error * error;
}

static siftcu_solution keep_circle(const void *data, const siftcu_hypothesis *circle, float scale)
{
    (void)data;
    (void)scale;
    return (siftcu_solution){{circle->parameters[0], circle->parameters[1]}};
}

static const siftcu_estimator circles = {2, 2, solve_circle, circle_error, keep_circle, NULL};

/* Gives how many samples it drew, as if by so many threads, of which the last runs first. */
static int find_circle(siftcu_solution *found, int inliers, int parts)
{
    siftcu_point points[POINTS];
    uint32_t seed = 1;
    for (int i = 0; i < POINTS; i++) {
        const float angle = random_between(&seed, 0, 2 * SIFTCU_PI),
                    radius = i < inliers ? 1 : random_between(&seed, 2, 9);
        points[i] = (siftcu_point){centre.x + radius * cosf(angle), centre.y + radius * sinf(angle)};
    }
    static siftcu_hypothesis hypotheses[MAX_SAMPLES];
    siftcu_ransac_state state;
    const siftcu_ransac ransac = {threshold, MAX_SAMPLES, hypotheses, &state};
    siftcu_ransac_reset(&ransac, POINTS);
    for (int i = parts - 1; i >= 0; i--)
        siftcu_ransac_search(&ransac, circles, points, 0, SIFTCU_FIRST_BATCH, (siftcu_part){i, parts});
    *found = siftcu_ransac_refine(&ransac, circles, points);
    const siftcu_hypothesis best = siftcu_narrow_solution(circles, found);
    int counted = 0;
    for (int i = 0; i < POINTS; i++)
        counted += siftcu_is_inlier(&ransac, circle_error(points, &best, i));
    siftcu_ransac_plan(&ransac, circles, found, counted);
    for (int i = parts - 1; i >= 0; i--)
        siftcu_ransac_search(&ransac, circles, points, SIFTCU_FIRST_BATCH, state.samples_needed,
                             (siftcu_part){i, parts});
    *found = siftcu_ransac_refine(&ransac, circles, points);
    return state.samples_needed;
}

START_TEST(the_best_of_several_solutions_is_found_in_as_few_samples_as_will_do)
{
    const int inliers[] = {POINTS / 2, POINTS / 8, POINTS / 20}, samples[] = {128, 2048, MAX_SAMPLES};
    siftcu_solution found, again;
    ck_assert_int_eq(find_circle(&found, inliers[_i], 1), samples[_i]);
    require(hypot(found.parameters[0] - centre.x, found.parameters[1] - centre.y) < 1e-4, "the centre is at (%g, %g)",
            found.parameters[0], found.parameters[1]);
    ck_assert_int_eq(find_circle(&again, inliers[_i], 7), samples[_i]);
    ck_assert_mem_eq(&found, &again, sizeof found);
}
END_TEST

void add_ransac_suite(void)
{
    begin_suite("ransac");
    add_test(ON_CPU, the_best_of_several_solutions_is_found_in_as_few_samples_as_will_do, 3);
}
