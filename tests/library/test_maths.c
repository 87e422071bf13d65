/* Known answers for the maths that both back ends share, since their agreement cannot show a mistake in it. */
#include "core/matching.h"
#include "core/sift/grey.h"
#include "core/sift/orientation.h"
#include "core/sift/plan.h"
#include "core/sift/ranking.h"
#include "tests/library/calls.h"
#include "tests/library/suites.h"

START_TEST(turns_agree_with_atan2)
{
    for (int i = -1800; i <= 1800; i++) {
        const double turns = i / 3601.0, length = pow(10.0, i % 7);
        const float got =
            siftcu_turns((float)(length * sin(2.0 * M_PI * turns)), (float)(length * cos(2.0 * M_PI * turns)));
        require(fabs(got - turns) < 3e-5, "%.7f turns came out as %.7f", turns, got);
    }
    ck_assert_float_eq(siftcu_turns(0.0f, 0.0f), 0.0f);
    ck_assert_float_eq(siftcu_turns(0.0f, -1.0f), 0.5f);
}
END_TEST

START_TEST(pixels_read_as_grey)
{
    const uint8_t bytes[] = {1, 2, 3, 200, 100, 30, 9, 8};
    ck_assert_float_eq(siftcu_read_sample(bytes, 3, SIFTCU_FORMAT_GREY8, 7.0f), 200.0f);
    ck_assert_float_eq_tol(siftcu_read_sample(bytes, 1, SIFTCU_FORMAT_RGB8, 7.0f), 121.92f, 1e-3f);
    ck_assert_float_eq_tol(siftcu_read_sample(bytes, 1, SIFTCU_FORMAT_BGRA8, 7.0f), 31.701f, 1e-3f);
    ck_assert_float_eq(siftcu_read_sample((const uint8_t *)(uint16_t[]){1, 40000}, 1, SIFTCU_FORMAT_GREY16, 7.0f),
                       40000.0f);
    ck_assert_float_eq(siftcu_read_sample((const uint8_t *)(float[]){1.0f, NAN}, 1, SIFTCU_FORMAT_GREY_FLOAT, 7.0f),
                       7.0f);
}
END_TEST

START_TEST(taps_sum_to_one_and_have_their_variance)
{
    float taps[11];
    siftcu_gaussian_taps(taps, 10, 2.0f);
    float sum = taps[0], variance = 0.0f;
    for (int i = 1; i <= 10; i++) {
        sum += 2.0f * taps[i];
        variance += 2.0f * taps[i] * (float)(i * i);
    }
    ck_assert_float_eq_tol(sum, 1.0f, 1e-6f);
    ck_assert_float_eq_tol(variance, 4.0f, 1e-3f);
}
END_TEST

START_TEST(a_plan_halves_its_octaves_and_numbers_their_samples)
{
    const siftcu_extractor_params params = extraction(500, true);
    const siftcu_image image = picture_image((picture){100, 33, NULL});
    siftcu_plan plan;
    siftcu_make_plan(&plan, &params, &image);
    ck_assert_int_eq(plan.octave_count, 3);
    ck_assert_int_eq(plan.octaves[2].width, 50);
    ck_assert_int_eq(plan.octaves[2].height, 17);
    ck_assert_float_eq(plan.octaves[2].step, 2.0f);
    ck_assert_float_eq(plan.first_sigma, 1.0f);
    ck_assert_int_eq(plan.capacity, 500);
    ck_assert_uint_eq(siftcu_sample_number(plan.octaves[0], 198, 64, 3) + 1,
                      siftcu_sample_number(plan.octaves[1], 0, 0, 1));
}
END_TEST

START_TEST(scales_have_their_levels)
{
    ck_assert_float_eq_tol(siftcu_gaussian_sigma(3.0f), 3.2f, 1e-6f);
    ck_assert_int_eq(siftcu_nearest_level(3.2f, 1.0f, 4), 2);
    ck_assert_int_eq(siftcu_nearest_level(3.2f, 0.5f, 4), 5);
    ck_assert_int_eq(siftcu_nearest_level(0.1f, 1.0f, 4), 0);
    ck_assert_int_eq(siftcu_nearest_level(1e4f, 1.0f, 4), 11);
}
END_TEST

/* A quadratic with cross terms and a peak of `height` at the given offsets. */
static siftcu_neighbourhood quadratic(float height, float peak_x, float peak_y, float peak_s)
{
    siftcu_neighbourhood dog;
    for (int i = 0; i < 27; i++) {
        const int column = i % 3, row = i / 3 % 3, difference = i / 9;
        const float x = (float)column - 1.0f - peak_x, y = (float)row - 1.0f - peak_y;
        const float s = (float)difference - 1.0f - peak_s;
        const float fall = 3.0f * x * x + 2.0f * y * y + s * s + x * y - 0.5f * x * s + 0.7f * y * s;
        dog.at[difference][row][column] = height * (1.0f - 0.05f * fall);
    }
    return dog;
}

START_TEST(localising_finds_a_quadratics_peak)
{
    const float height = _i ? -0.04f : 0.04f;
    const siftcu_octave octave = {50, 40, 2.0f, 0};
    const siftcu_thresholds usual = {0.01f, 10.0f, INFINITY, INFINITY};
    const siftcu_neighbourhood dog = quadratic(height, 0.3f, -0.2f, 0.4f), far = quadratic(height, 2.0f, 0.0f, 0.0f);
    siftcu_candidate found;
    ck_assert(siftcu_localise(&dog, octave, 10, 20, 2, usual, &found));
    ck_assert_float_eq_tol(found.x, 20.6f, 1e-3f);
    ck_assert_float_eq_tol(found.y, 39.6f, 1e-3f);
    ck_assert_float_eq_tol(found.scale, 3.2f * exp2f(0.8f), 1e-3f);
    ck_assert_float_eq_tol(found.response, 0.04f, 1e-6f);

    ck_assert(
        !siftcu_localise(&dog, octave, 10, 20, 2, (siftcu_thresholds){0.041f, 10.0f, INFINITY, INFINITY}, &found));
    ck_assert(!siftcu_localise(&dog, octave, 10, 20, 2, (siftcu_thresholds){0.01f, 1.5f, INFINITY, INFINITY}, &found));
    ck_assert(!siftcu_localise(&dog, octave, 49, 20, 2, usual, &found));
    ck_assert(!siftcu_localise(&far, octave, 10, 20, 2, usual, &found));
    ck_assert(!siftcu_localise(&(siftcu_neighbourhood){0}, octave, 10, 20, 2, usual, &found));
}
END_TEST

START_TEST(edges_and_saddles_are_rejected)
{
    ck_assert(siftcu_is_off_edges(-9.9f, -1.0f, 0.0f, 10.0f));
    ck_assert(!siftcu_is_off_edges(-10.1f, -1.0f, 0.0f, 10.0f));
    ck_assert(!siftcu_is_off_edges(6.0f, 6.0f, 5.0f, 10.0f)); /* curvatures 11 and 1, on the diagonal */
    ck_assert(!siftcu_is_off_edges(1.0f, -1.0f, 0.0f, 10.0f));
}
END_TEST

START_TEST(the_first_of_tied_samples_wins)
{
    for (int i = 0; i < 27; i++) {
        siftcu_neighbourhood dog = {0};
        dog.at[i / 9][i / 3 % 3][i % 3] = dog.at[1][1][1] = -1.0f;
        ck_assert_int_eq(siftcu_wins_ties(&dog), i >= 13);
    }
}
END_TEST

/* Of a peak of scale 4, in an image whose last row is 100. */
static float score_at(float y, float largest_scale, float largest_drift)
{
    const siftcu_neighbourhood dog = quadratic(1.0f, 0.0f, 0.0f, 0.0f);
    return siftcu_score((siftcu_candidate){160.0f, y, 4.0f, 0.02f}, &dog, (siftcu_octave){101, 51, 2.0f, 0},
                        (siftcu_thresholds){.largest_scale = largest_scale, .largest_drift = largest_drift});
}

START_TEST(scores_favour_large_round_steady_points_clear_of_the_border)
{
    ck_assert_float_eq_tol(siftcu_roundness((siftcu_curvature){.xx = -3.0f, .yy = -3.0f}), 1.0f, 1e-6f);
    ck_assert_float_eq_tol(siftcu_roundness((siftcu_curvature){.xx = 5.0f, .yy = 5.0f, .xy = 4.0f}), 0.6f, 1e-6f);
    const float full = 0.02f * 8.0f * sqrtf(23.0f) / 5.0f, drift = 2.0f * hypotf(2.7f, 4.7f) / 23.0f;
    ck_assert_float_eq_tol(score_at(50.0f, INFINITY, INFINITY), full, 1e-6f);
    ck_assert_float_eq_tol(score_at(92.5f, INFINITY, INFINITY), full / 8, 1e-6f);
    ck_assert_float_eq_tol(score_at(50.0f, 1.0f, INFINITY), full / 8, 1e-6f);
    ck_assert_float_eq_tol(score_at(50.0f, INFINITY, drift), full / 2, 1e-5f);
    ck_assert_float_eq_tol(score_at(50.0f, INFINITY, drift / 2), full / 17, 1e-5f);
}
END_TEST

START_TEST(keys_follow_scores_and_never_tie)
{
    const float worse = 0.02f, better = 0.0200001f;
    ck_assert_uint_gt(siftcu_rank_key(better, 1), siftcu_rank_key(worse, 2));
    ck_assert_uint_gt(siftcu_rank_key(better, 2), siftcu_rank_key(worse, 1));
    ck_assert_uint_ne(siftcu_rank_key(worse, 1), siftcu_rank_key(worse, 2));
}
END_TEST

START_TEST(a_patch_is_centred_and_turned)
{
    const siftcu_candidate point = {.x = 40.0f, .y = 20.0f, .scale = 4.0f};
    const siftcu_patch patch = siftcu_place_patch(point, 0.5f * SIFTCU_PI, 2.0f, 10, 0.5f);
    ck_assert_float_eq_tol(siftcu_patch_x(patch, 5.0f, 5.0f), 20.0f, 1e-4f);
    ck_assert_float_eq_tol(siftcu_patch_y(patch, 5.0f, 5.0f), 10.0f, 1e-4f);
    ck_assert_float_eq_tol(siftcu_patch_x(patch, 8.0f, 6.0f), 19.0f, 1e-4f);
    ck_assert_float_eq_tol(siftcu_patch_y(patch, 8.0f, 6.0f), 13.0f, 1e-4f);
}
END_TEST

START_TEST(gradients_point_uphill)
{
    const siftcu_gradient right = siftcu_gradient_between(0.0f, 1.0f, 0.0f, 1.0f);
    const siftcu_gradient down_left = siftcu_gradient_between(0.0f, -3.0f, 4.0f, 1.0f);
    ck_assert_float_eq_tol(right.turns, 0.0f, 1e-4f);
    ck_assert_float_eq_tol(down_left.turns, atan2f(4.0f, -3.0f) / (2.0f * SIFTCU_PI), 1e-4f);
    ck_assert_float_eq_tol(down_left.magnitude / right.magnitude, 5.0f, 1e-4f);
}
END_TEST

START_TEST(votes_are_shared_and_peaks_interpolated)
{
    const float bin = 1.0f / SIFTCU_ORIENTATION_BINS;
    const siftcu_vote vote = siftcu_orientation_vote((siftcu_gradient){1.0f, -0.25f * bin}, 8.0f);
    ck_assert_int_eq(vote.bin, SIFTCU_ORIENTATION_BINS - 1);
    ck_assert_float_eq_tol(vote.for_bin, 2.0f, 1e-4f);
    ck_assert_float_eq_tol(vote.for_next, 6.0f, 1e-4f);

    const int middle = SIFTCU_ORIENTATION_GRID / 2;
    const float sigmas = 5.0f * SIFTCU_ORIENTATION_SPACING / SIFTCU_ORIENTATION_WINDOW;
    ck_assert_float_eq_tol(siftcu_orientation_weight(middle - 3, middle + 4), expf(-0.5f * sigmas * sigmas), 1e-6f);

    ck_assert(siftcu_is_orientation_peak(1.0f, 9.5f, 9.5f, 10.0f));
    ck_assert(!siftcu_is_orientation_peak(9.5f, 9.5f, 1.0f, 10.0f));
    ck_assert(!siftcu_is_orientation_peak(1.0f, 5.0f, 1.0f, 10.0f));
    /* 16 - (4 x - 1)^2 peaks a quarter of a bin on. */
    ck_assert_float_eq_tol(siftcu_peak_angle(SIFTCU_ORIENTATION_BINS - 2, -9.0f, 15.0f, 7.0f),
                           -1.75f * bin * 2.0f * SIFTCU_PI, 1e-5f);
}
END_TEST

/* Lowe's cells are 3 sigmas wide, under a Gaussian of 6 sigmas. */
START_TEST(the_classic_window_is_lowes)
{
    siftcu_descriptor_layout layout;
    siftcu_lay_out_descriptor(&layout, SIFTCU_DESCRIPTOR_CLASSIC);
    for (int cell = 0; cell < SIFTCU_DESCRIPTOR_CELLS; cell++)
        for (int i = 0; i < SIFTCU_DESCRIPTOR_GRID; i++) {
            const double sigmas = (i + 0.5 - SIFTCU_DESCRIPTOR_GRID / 2.0) * layout.spacing;
            const double share = fmax(0.0, 1.0 - fabs(sigmas - (3.0 * cell - 4.5)) / 3.0);
            ck_assert_double_eq_tol(layout.window[cell][i], share * exp(-sigmas * sigmas / 72.0), 1e-5);
        }
}
END_TEST

START_TEST(gradients_become_capped_entries_and_then_bytes)
{
    const siftcu_gradient down = {9.0f, 0.25f};
    ck_assert_float_eq(siftcu_descriptor_contribution(down, SIFTCU_DESCRIPTOR_CLASSIC).direction, -2.0f);
    ck_assert_float_eq(siftcu_descriptor_contribution(down, SIFTCU_DESCRIPTOR_CLASSIC).weight, 9.0f);
    ck_assert_float_eq(siftcu_descriptor_contribution(down, SIFTCU_DESCRIPTOR_ROOT).weight, 3.0f);
    ck_assert_float_eq_tol(siftcu_descriptor_energy(9.0f, 10.0f, SIFTCU_DESCRIPTOR_ROOT), 1.2f, 1e-6f);
    ck_assert_float_eq_tol(siftcu_descriptor_energy(1.5f, 10.0f, SIFTCU_DESCRIPTOR_CLASSIC), 2.25f, 1e-6f);
    ck_assert_float_eq_tol(siftcu_descriptor_energy(9.0f, 10.0f, SIFTCU_DESCRIPTOR_CLASSIC), 4.0f, 1e-6f);
    ck_assert_float_eq_tol(siftcu_descriptor_energy(0.5f, 10.0f, SIFTCU_DESCRIPTOR_ROOT), 0.5f, 1e-6f);
    ck_assert_int_eq(siftcu_descriptor_byte(1.0f, 64.0f), 64);
    ck_assert_int_eq(siftcu_descriptor_byte(1.0f, 1.0f), 255);
    ck_assert_int_eq(siftcu_descriptor_byte(0.0f, 0.0f), 0);
}
END_TEST

START_TEST(matches_must_be_distinct_and_mutual)
{
    const uint64_t nearest = siftcu_neighbour(25, 1), nearest_queries[] = {0, siftcu_neighbour(25, 7)};
    ck_assert_uint_lt(nearest, siftcu_neighbour(25, 2));
    ck_assert_uint_lt(nearest, siftcu_neighbour(26, 0));
    ck_assert_float_eq(siftcu_filter_match(7, nearest, 101, nearest_queries, 0.5f).distance, 5.0f);
    ck_assert_int_eq(siftcu_filter_match(7, nearest, 100, nearest_queries, 0.5f).index, -1);
    ck_assert_int_eq(siftcu_filter_match(6, nearest, 101, nearest_queries, 0.5f).index, -1);
    ck_assert_int_eq(siftcu_filter_match(6, nearest, SIFTCU_NO_DISTANCE, NULL, 1e-6f).index, 1);
    ck_assert_int_eq(siftcu_filter_match(6, SIFTCU_NO_NEIGHBOUR, SIFTCU_NO_DISTANCE, NULL, 1.0f).index, -1);
}
END_TEST

void add_maths_suite(void)
{
    begin_suite("maths");
    add_test(ON_CPU, turns_agree_with_atan2, 1);
    add_test(ON_CPU, pixels_read_as_grey, 1);
    add_test(ON_CPU, taps_sum_to_one_and_have_their_variance, 1);
    add_test(ON_CPU, a_plan_halves_its_octaves_and_numbers_their_samples, 1);
    add_test(ON_CPU, scales_have_their_levels, 1);
    add_test(ON_CPU, localising_finds_a_quadratics_peak, 2);
    add_test(ON_CPU, edges_and_saddles_are_rejected, 1);
    add_test(ON_CPU, the_first_of_tied_samples_wins, 1);
    add_test(ON_CPU, scores_favour_large_round_steady_points_clear_of_the_border, 1);
    add_test(ON_CPU, keys_follow_scores_and_never_tie, 1);
    add_test(ON_CPU, a_patch_is_centred_and_turned, 1);
    add_test(ON_CPU, gradients_point_uphill, 1);
    add_test(ON_CPU, votes_are_shared_and_peaks_interpolated, 1);
    add_test(ON_CPU, the_classic_window_is_lowes, 1);
    add_test(ON_CPU, gradients_become_capped_entries_and_then_bytes, 1);
    add_test(ON_CPU, matches_must_be_distinct_and_mutual, 1);
}
