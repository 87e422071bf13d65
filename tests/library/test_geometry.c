/* Known answers for the algebra and the models that both back ends share. */
#include "core/geometry/residuals.h"
#include "core/geometry/solvers/eight_point.h"
#include "core/geometry/solvers/four_point.h"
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

START_TEST(the_least_eigenvector_is_at_right_angles_to_the_rest)
{
    double squares[SIFTCU_TRIANGLE(3)] = {0}, v[3];
    siftcu_add_square(squares, 3, (double[]){2, 1, 2}, 3.0);
    require_entries(squares, (double[]){12, 6, 3, 12, 6, 12}, 6, 1.0);
    siftcu_add_square(squares, 3, (double[]){1, 2, -2}, 0.5);
    siftcu_least_eigenvector(squares, 3, v);
    require_entries(v, (double[]){-2, 2, 1}, 3, copysign(3.0, v[2]));
}
END_TEST

START_TEST(matrices_multiply_invert_and_project)
{
    const siftcu_mat3 left = {{1, 2, 3, 0, 1, 4, 5, 6, 0}}, right = {{2, 0, 1, 1, 3, 0, 0, 1, 1}};
    const siftcu_mat3 product = siftcu_mat3_multiply(left, right), inverse = siftcu_mat3_invert(right);
    require_entries(product.m, (double[]){4, 9, 4, 1, 7, 4, 16, 18, 5}, 9, 1.0);
    require_entries(inverse.m, (double[]){3, 1, -3, -1, 2, 1, 1, -2, 6}, 9, 7.0);
    ck_assert_double_eq(siftcu_determinant_3x3(left), 1.0);
    ck_assert_double_eq(siftcu_determinant_3x3(product), 7.0);
    const siftcu_vec2 to = siftcu_mat3_project(right, (siftcu_vec2){2, 3});
    require(to.x == 1.25 && to.y == 2.75, "(2, 3) goes to (%g, %g)", to.x, to.y);
    siftcu_vec2 points[] = {{0, 0}, {2, 3}};
    siftcu_mat3_project_all(right, points, COUNT_OF(points));
    require_entries((const double *)points, (double[]){1, 0, 1.25, 2.75}, 4, 1.0);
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
    ck_assert_float_eq_tol(siftcu_sampson_error(f.m, (siftcu_pair){10, 20, 90, 24}).squared, 8.0f, 1e-5f);
}
END_TEST

START_TEST(dropping_rank_removes_the_least_part)
{
    const siftcu_mat3 f = siftcu_drop_rank((siftcu_mat3){{0, 3, 0, 0, 0, 2, 0.01, 0, 0}});
    require_entries(f.m, (double[]){0, 3, 0, 0, 0, 2, 0, 0, 0}, 9, 1.0);
}
END_TEST

START_TEST(four_pairs_determine_a_homography)
{
    const siftcu_pair pairs[] = {{0, 0, 4, -2}, {8, 0, 10, -1}, {8, 4, 10, 3}, {0, 4, 4, 6}};
    const siftcu_centring centring = {{4.0, 2.0, 0.25}, {7.0, 1.0, 0.5}};
    siftcu_dlt dlt = {{0}};
    for (int i = 0; i < COUNT_OF(pairs); i++)
        siftcu_dlt_add(&dlt, &centring, pairs[i], 1.0);
    const siftcu_mat3 h = _i ? siftcu_dlt_homography(&dlt, &centring) : siftcu_solve_four_point(pairs);
    require_entries(h.m, (double[]){2, 0, 4, 0, 2, -2, 0.125, 0, 1}, 9, 1.0 / h.m[8]);
}
END_TEST

START_TEST(eight_pairs_determine_a_fundamental_matrix)
{
    const siftcu_pair stereo[] = {{0, 0, 3, 0},  {8, 1, 9, 1}, {7, 4, 12, 4}, {1, 5, 3, 5},
                                  {4, 2, 11, 2}, {3, 7, 4, 7}, {9, 8, 13, 8}, {5, 9, 14, 9}};
    const siftcu_mat3 f = siftcu_solve_eight_point(stereo, &(siftcu_centring){{4.0, 4.0, 0.25}, {8.0, 4.0, 0.25}});
    require_entries(f.m, (double[]){0, 0, 0, 0, 0, -1, 0, 1, 0}, 9, 1.0 / f.m[7]);
}
END_TEST

static siftcu_tracked_frame shifted(int frames_back, double dx)
{
    return (siftcu_tracked_frame){.status = SIFTCU_MOTION_OK,
                                  .frames_back = frames_back,
                                  .motion = {.found = true, .matrix = {1, 0, dx, 0, 1, 0, 0, 0, 1}}};
}

START_TEST(motions_chain_across_lost_frames_but_not_cuts)
{
    const siftcu_tracked_frame frames[] = {shifted(1, 1),
                                           {.status = SIFTCU_MOTION_LOST, .frames_back = 1},
                                           shifted(2, 10),
                                           {.status = SIFTCU_MOTION_CUT, .frames_back = 1}};
    const double current[] = {1, 1, 11, 11}, previous[] = {0, 1, 1, 11};
    siftcu_motion_chain chain = SIFTCU_MOTION_CHAIN_START;
    for (int i = 0; i < COUNT_OF(frames); i++) {
        chain = siftcu_chain_motion(chain, &frames[i]);
        require(chain.to_current.m[2] == current[i] && chain.to_previous.m[2] == previous[i] &&
                    chain.broken == (i == 3),
                "frame %d: %g from %g, broken %d", i, chain.to_current.m[2], chain.to_previous.m[2], chain.broken);
    }
}
END_TEST

void add_geometry_suite(void)
{
    begin_suite("geometry");
    add_test(ON_CPU, a_symmetric_system_is_solved, 1);
    add_test(ON_CPU, the_least_eigenvector_is_at_right_angles_to_the_rest, 1);
    add_test(ON_CPU, matrices_multiply_invert_and_project, 1);
    add_test(ON_CPU, the_transfer_error_is_a_distance_in_the_second_image, 1);
    add_test(ON_CPU, mirrors_and_collapses_are_unsound, 1);
    add_test(ON_CPU, sampsons_error_is_shared_between_the_images, 1);
    add_test(ON_CPU, dropping_rank_removes_the_least_part, 1);
    add_test(ON_CPU, four_pairs_determine_a_homography, 2);
    add_test(ON_CPU, eight_pairs_determine_a_fundamental_matrix, 1);
    add_test(ON_CPU, motions_chain_across_lost_frames_but_not_cuts, 1);
}
