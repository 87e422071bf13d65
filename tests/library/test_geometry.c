/* Known answers for the algebra and the models that both back ends share. */
#include "core/geometry/model.h"
#include "tests/library/harness.h"
#include "tests/library/suites.h"

static void require_entries(const double *got, const double *wanted, int count, double scale)
{
    for (int i = 0; i < count; i++)
        require(fabs(scale * got[i] - wanted[i]) < 1e-6, "entry %d is %.9g, not %.9g", i, scale * got[i], wanted[i]);
}

START_TEST(a_symmetric_system_is_solved)
{
    double matrix[] = {4, 2, 5, -2, 1, 6}, v[] = {-6, -5, 14};
    siftcu_factorise(matrix, 3);
    siftcu_solve(matrix, 3, v);
    require_entries(v, (double[]){1, -2, 3}, 3, 1.0);
}
END_TEST

START_TEST(the_least_direction_is_at_right_angles_to_the_rest)
{
    double squares[SIFTCU_TRIANGLE(3)] = {0}, v[3];
    siftcu_add_square(squares, 3, (double[]){2, 1, 2}, 3.0);
    require_entries(squares, (double[]){12, 6, 3, 12, 6, 12}, 6, 1.0);
    siftcu_add_square(squares, 3, (double[]){1, 2, -2}, 0.5);
    siftcu_least_direction(squares, 3, v);
    require_entries(v, (double[]){-2, 2, 1}, 3, copysign(3.0, v[2]));
}
END_TEST

START_TEST(matrices_multiply_and_have_determinants)
{
    const double left[] = {1, 2, 3, 0, 1, 4, 5, 6, 0}, right[] = {2, 0, 1, 1, 3, 0, 0, 1, 1};
    double product[9];
    siftcu_multiply_3x3(product, left, right);
    require_entries(product, (double[]){4, 9, 4, 1, 7, 4, 16, 18, 5}, 9, 1.0);
    ck_assert_double_eq(siftcu_determinant_3x3(left), 1.0);
    ck_assert_double_eq(siftcu_determinant_3x3(product), 7.0);
}
END_TEST

START_TEST(the_transfer_error_is_a_distance_in_the_second_image)
{
    const siftcu_matrix h = siftcu_narrow_matrix((double[]){2, 0, 4, 0, 2, -2, 0.125, 0, 1});
    const siftcu_point to = siftcu_project(&h, 8.0f, 4.0f);
    require(to.x == 10.0f && to.y == 3.0f, "(8, 4) goes to (%g, %g)", to.x, to.y);
    ck_assert_float_eq(siftcu_transfer_error(&h, (siftcu_pair){8, 4, 13, 7}).squared, 25.0f);
    ck_assert(!siftcu_projects_soundly(&h, -16.0f, 0.0f));
}
END_TEST

START_TEST(mirrors_and_collapses_are_unsound)
{
    const siftcu_matrix negated = siftcu_narrow_matrix((double[]){-1, 0, 0, 0, -1, 0, 0, 0, -1});
    const siftcu_matrix mirror = siftcu_narrow_matrix((double[]){-1, 0, 0, 0, 1, 0, 0, 0, 1});
    const siftcu_matrix collapse = siftcu_narrow_matrix((double[]){1e-3, 0, 0, 0, 1e-3, 0, 0, 0, 1});
    ck_assert(siftcu_projects_soundly(&negated, 1.0f, 1.0f));
    ck_assert(!siftcu_projects_soundly(&mirror, 1.0f, 1.0f));
    ck_assert(!siftcu_projects_soundly(&collapse, 1.0f, 1.0f));
}
END_TEST

/* In a stereo pair, points 4 rows apart must each move 2. */
START_TEST(sampsons_error_is_shared_between_the_images)
{
    const siftcu_matrix f = siftcu_narrow_matrix((double[]){0, 0, 0, 0, 0, -3, 0, 3, 0});
    ck_assert_float_eq_tol(siftcu_sampson_error(&f, (siftcu_pair){10, 20, 90, 24}).squared, 8.0f, 1e-5f);
}
END_TEST

START_TEST(dropping_rank_removes_the_least_part)
{
    double f[] = {0, 3, 0, 0, 0, 2, 0.01, 0, 0};
    siftcu_drop_rank(f);
    require_entries(f, (double[]){0, 3, 0, 0, 0, 2, 0, 0, 0}, 9, 1.0);
}
END_TEST

START_TEST(four_pairs_determine_a_homography)
{
    const siftcu_pair pairs[] = {{0, 0, 4, -2}, {8, 0, 10, -1}, {8, 4, 10, 3}, {0, 4, 4, 6}};
    const siftcu_centring centring = {{4.0, 2.0, 0.25}, {7.0, 1.0, 0.5}};
    double sums[SIFTCU_PAIR_SUMS] = {0}, h[9];
    for (int i = 0; i < COUNT_OF(pairs); i++)
        siftcu_add_pair(sums, &centring, pairs[i], 1.0);
    siftcu_solve_model(h, SIFTCU_MODEL_HOMOGRAPHY, &centring, sums);
    require_entries(h, (double[]){2, 0, 4, 0, 2, -2, 0.125, 0, 1}, 9, 1.0 / h[8]);
}
END_TEST

void add_geometry_suite(void)
{
    begin_suite("geometry");
    add_test(ON_CPU, a_symmetric_system_is_solved, 1);
    add_test(ON_CPU, the_least_direction_is_at_right_angles_to_the_rest, 1);
    add_test(ON_CPU, matrices_multiply_and_have_determinants, 1);
    add_test(ON_CPU, the_transfer_error_is_a_distance_in_the_second_image, 1);
    add_test(ON_CPU, mirrors_and_collapses_are_unsound, 1);
    add_test(ON_CPU, sampsons_error_is_shared_between_the_images, 1);
    add_test(ON_CPU, dropping_rank_removes_the_least_part, 1);
    add_test(ON_CPU, four_pairs_determine_a_homography, 1);
}
