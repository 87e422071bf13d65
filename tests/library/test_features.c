/* What features mean: where they lie, which are kept, and what they survive. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

static siftcu_keypoint nearest_keypoint(siftcu_features features, position to)
{
    ck_assert_int_gt(features.count, 0);
    siftcu_keypoint nearest = features.keypoints[0];
    for (int i = 1; i < features.count; i++)
        if (hypotf(features.keypoints[i].x - to.x, features.keypoints[i].y - to.y) <
            hypotf(nearest.x - to.x, nearest.y - to.y))
            nearest = features.keypoints[i];
    return nearest;
}

/* A blob of sigma s peaks in the DoG whose Gaussians lie either side of s, at (k - 1) / (k + 1) of its height. */
START_TEST(blobs_are_found_at_their_centres_and_scales)
{
    enum { SIDE = 6, COUNT = SIDE * SIDE, PITCH = 56 };
    const float k = cbrtf(2.0f), height = 0.45f;
    uint32_t seed = 1;
    blob blobs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const int column = i % SIDE, row = i / SIDE;
        const float x = PITCH * ((float)column + random_between(&seed, 0.45f, 0.55f));
        const float y = PITCH * ((float)row + random_between(&seed, 0.45f, 0.55f));
        const float sigma = random_between(&seed, 2.6f, 6.0f);
        blobs[i] = (blob){{x, y}, sigma, sigma, 0.0f, i % 2 ? height : -height};
    }
    const siftcu_features features =
        extract_once(extraction(0, _i), blob_picture(SIDE * PITCH, SIDE * PITCH, blobs, COUNT));

    position bias = {0.0f, 0.0f};
    for (int i = 0; i < COUNT; i++) {
        const siftcu_keypoint point = nearest_keypoint(features, blobs[i].centre);
        const float dx = point.x - blobs[i].centre.x, dy = point.y - blobs[i].centre.y;
        const float scale = blobs[i].sigma_along / sqrtf(k), response = height * (k - 1.0f) / (k + 1.0f);
        require(hypotf(dx, dy) < 0.2f && fabsf(point.scale / scale - 1.0f) < 0.06f &&
                    fabsf(point.response / response - 1.0f) < 0.08f,
                "blob %d at (%g, %g): out by (%g, %g), scale %g for %g, response %g for %g", i, blobs[i].centre.x,
                blobs[i].centre.y, dx, dy, point.scale, scale, point.response, response);
        bias = (position){bias.x + dx / COUNT, bias.y + dy / COUNT};
    }
    require(hypotf(bias.x, bias.y) < 0.05f, "the bias is (%g, %g)", bias.x, bias.y);
}
END_TEST

/* Any bias would count twice. Sides of 2^n + 1 keep every octave's grid in place. */
START_TEST(a_half_turn_shows_no_bias)
{
    const picture source = texture_picture(257, 257, 2);
    const siftcu_features turned = extract_once(extraction(0, _i), turn_picture(turn_picture(source)));
    siftcu_keypoint *back = scratch_alloc(turned.count, sizeof *back);
    for (int i = 0; i < turned.count; i++) {
        const siftcu_keypoint k = turned.keypoints[i];
        back[i] = (siftcu_keypoint){256.0f - k.x, 256.0f - k.y, k.scale, k.angle + SIFTCU_PI, k.response};
    }
    siftcu_features turned_back = turned;
    turned_back.keypoints = back;
    const siftcu_features upright = extract_once(extraction(0, _i), source);
    require_close_features(turned_back, upright, "a half turn");
    ck_assert_float_lt(compare_features(upright, turned_back).offset, 0.05f);
}
END_TEST

/* A light blob on the edge of a far larger one, whose slope sets the angle. Its scale is well inside an octave. */
START_TEST(the_angle_points_up_the_slope)
{
    const float angle = -3.0f + 0.8f * (float)_i;
    const position centre = {64.3f, 63.6f}, hill = {centre.x + 20.0f * cosf(angle), centre.y + 20.0f * sinf(angle)};
    const blob blobs[] = {{centre, 2.4f, 2.4f, 0.0f, 0.1f}, {hill, 20.0f, 20.0f, 0.0f, 0.45f}};
    const siftcu_keypoint point =
        nearest_keypoint(extract_once(extraction(0, false), blob_picture(128, 128, blobs, 2)), centre);
    require(angle_between(point.angle, angle) < 0.1f, "the angle is %g at (%g, %g), not %g", point.angle, point.x,
            point.y, angle);
}
END_TEST

static const motion motions[] = {
    {0.0f, 1.0f, {7.4f, -3.7f}}, {0.6f, 1.0f, {0, 0}}, {-2.4f, 1.0f, {0, 0}}, {0.2f, 1.4f, {0, 0}}};

START_TEST(features_survive_motion)
{
    const motion by = motions[_i];
    const picture still = texture_picture(320, 320, 3);
    const siftcu_features a = extract_once(extraction(600, true), still);
    const siftcu_features b = extract_once(extraction(600, true), moved_texture(320, 320, 3, by));
    const siftcu_match *matches = match_once(a, b);
    int matched = 0, right = 0;
    for (int i = 0; i < a.count; i++) {
        if (matches[i].index < 0)
            continue;
        const siftcu_keypoint from = a.keypoints[i], to = b.keypoints[matches[i].index];
        const position wanted = move_position((position){from.x, from.y}, by, still);
        matched++;
        right += hypotf(to.x - wanted.x, to.y - wanted.y) < 1.5f &&
                 angle_between(to.angle, from.angle + by.angle) < 0.2f &&
                 fabsf(to.scale / (from.scale * by.zoom) - 1.0f) < 0.15f;
    }
    require(right >= 200 && right >= 0.9 * matched, "%d of %d matches are right, of %d features", right, matched,
            a.count);
}
END_TEST

START_TEST(a_budget_keeps_the_start_of_the_full_list)
{
    static const int budgets[] = {1, 100, 2048};
    const picture source = shape_picture(640, 480, 4);
    siftcu_features all = extract_once(extraction(0, true), source);
    ck_assert_int_gt(all.count, 2048);
    for (int i = 0; i < COUNT_OF(budgets); i++) {
        all.count = budgets[i];
        require_same_features(extract_once(extraction(budgets[i], true), source), all, "a budget");
    }
}
END_TEST

/* Thousands of scores tie, and a GPU ranks them in one way for a small budget and in another for a large one. */
START_TEST(a_budget_keeps_the_start_of_a_list_of_ties)
{
    static const int budgets[] = {16000, 17000};
    const picture source = dot_picture(640, 480, 4);
    siftcu_extractor_params params = extraction(0, true);
    params.max_orientations = 1;
    siftcu_features all = extract_once(params, source);
    ck_assert_int_gt(all.count, 18000);
    for (int i = 0; i < COUNT_OF(budgets); i++) {
        all.count = params.max_features = budgets[i];
        require_same_features(extract_once(params, source), all, "a budget");
    }
}
END_TEST

/* After the first, each blob falls short of it in one way, and by more than the one before. */
START_TEST(the_best_come_first)
{
    const blob blobs[] = {{{250.0f, 60.0f}, 5.0f, 5.0f, 0.0f, 0.4f},
                          {{150.0f, 60.0f}, 5.0f, 5.0f, 0.0f, -0.33f},
                          {{350.0f, 60.0f}, 3.2f, 3.2f, 0.0f, 0.4f},
                          {{60.0f, 16.0f}, 5.0f, 5.0f, 0.0f, 0.4f}};
    siftcu_extractor_params params = extraction(COUNT_OF(blobs), false);
    params.max_orientations = 1;
    const siftcu_features features = extract_once(params, blob_picture(400, 120, blobs, COUNT_OF(blobs)));
    ck_assert_int_eq(features.count, COUNT_OF(blobs));
    for (int i = 0; i < features.count; i++)
        ck_assert_float_eq_tol(features.keypoints[i].x, blobs[i].centre.x, 0.5f);
}
END_TEST

START_TEST(a_points_orientations_come_together_up_to_the_limit)
{
    siftcu_extractor_params params = extraction(0, true);
    params.max_orientations = _i + 1;
    const siftcu_features features =
        extract_once(params, _i < 2 ? shape_picture(240, 200, 5) : dot_picture(120, 100, 9));
    int run = 1, longest_run = 1;
    for (int i = 1; i < features.count; i++) {
        const siftcu_keypoint last = features.keypoints[i - 1], next = features.keypoints[i];
        run = next.x == last.x && next.y == last.y && next.scale == last.scale ? run + 1 : 1;
        longest_run = siftcu_max(longest_run, run);
    }
    ck_assert_int_eq(longest_run, params.max_orientations);
}
END_TEST

/* On the dots every score ties with many others. */
START_TEST(a_small_budget_fills_every_quadrant)
{
    const picture source = _i ? dot_picture(400, 400, 8) : texture_picture(400, 400, 6);
    const int budget = extract_once(extraction(0, true), source).count / 10;
    const siftcu_features features = extract_once(extraction(budget, true), source);
    int counts[4] = {0};
    for (int i = 0; i < features.count; i++)
        counts[(features.keypoints[i].x > 200.0f) + 2 * (features.keypoints[i].y > 200.0f)]++;
    for (int q = 0; q < 4; q++)
        require(counts[q] > budget / 8, "of %d, the quadrants have %d, %d, %d and %d", budget, counts[0], counts[1],
                counts[2], counts[3]);
}
END_TEST

START_TEST(thresholds_reject_faint_and_long_blobs)
{
    const blob faint = {{40.0f, 64.0f}, 4.0f, 4.0f, 0.0f, 0.1f}, ridge = {{130.0f, 64.0f}, 9.0f, 3.0f, 1.0f, 0.45f};
    const picture source = blob_picture(192, 128, (blob[]){faint, ridge}, 2);
    siftcu_extractor_params params = extraction(0, false);
    params.contrast = _i & 1 ? 0.015f : 0.008f;
    params.edge = _i & 2 ? 2.0f : 10.0f;
    const siftcu_features features = extract_once(params, source);
    bool has_faint = false, has_ridge = false;
    for (int i = 0; i < features.count; i++) {
        const siftcu_keypoint point = features.keypoints[i];
        has_faint |= hypotf(point.x - faint.centre.x, point.y - faint.centre.y) < 2.0f;
        has_ridge |= hypotf(point.x - ridge.centre.x, point.y - ridge.centre.y) < 2.0f;
    }
    ck_assert_int_eq(has_faint, !(_i & 1));
    ck_assert_int_eq(has_ridge, !(_i & 2));
}
END_TEST

START_TEST(blank_pictures_have_no_features)
{
    static const uint8_t greys[] = {0, 1, 77, 255};
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(4000, _i));
    for (int i = 0; i < COUNT_OF(greys); i++)
        ck_assert_int_eq(extract_picture(extractor, flat_picture(200, 150, greys[i])).count, 0);
    ck_assert_int_le(extract_picture(extractor, noise_picture(200, 150, 198, 202, 1)).count, 5);
}
END_TEST

static picture border_picture(void)
{
    enum { COUNT = 40, SIDE = 160 };
    uint32_t seed = 7;
    blob blobs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const float along = random_between(&seed, 0.0f, SIDE), sigma = random_between(&seed, 1.0f, 5.0f);
        const float across = random_between(&seed, -2.0f, 4.0f) + (i & 1 ? SIDE - 3.0f : 0.0f);
        const position centre = i & 2 ? (position){along, across} : (position){across, along};
        blobs[i] =
            (blob){centre, i & 4 ? sigma : 4.0f * sigma, sigma, 0.25f * SIFTCU_PI * (float)i, i & 8 ? 2.0f : -2.0f};
    }
    return blob_picture(SIDE, SIDE, blobs, COUNT);
}

START_TEST(harsh_pictures_give_sound_features)
{
    const picture sources[] = {border_picture(), shape_picture(203, 151, 8), noise_picture(203, 151, 0, 255, 9),
                               dot_picture(203, 151, 9)};
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(4000, _i));
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const siftcu_features features = extract_picture(extractor, sources[i]);
        require(features.count > 10, "picture %d has %d features", i, features.count);
        require_sound_features(features, sources[i]);
    }
}
END_TEST

void add_features_suite(void)
{
    begin_suite("features");
    add_test(ON_BOTH, blobs_are_found_at_their_centres_and_scales, 2);
    add_test(ON_BOTH, a_half_turn_shows_no_bias, 2);
    add_test(ON_BOTH, the_angle_points_up_the_slope, 8);
    add_test(ON_BOTH, features_survive_motion, COUNT_OF(motions));
    add_test(ON_BOTH, a_budget_keeps_the_start_of_the_full_list, 1);
    add_test(ON_BOTH, a_budget_keeps_the_start_of_a_list_of_ties, 1);
    add_test(ON_BOTH, the_best_come_first, 1);
    add_test(ON_BOTH, a_points_orientations_come_together_up_to_the_limit, SIFTCU_MAX_ORIENTATIONS);
    add_test(ON_BOTH, a_small_budget_fills_every_quadrant, 2);
    add_test(ON_BOTH, thresholds_reject_faint_and_long_blobs, 4);
    add_test(ON_BOTH, blank_pictures_have_no_features, 2);
    add_test(ON_BOTH, harsh_pictures_give_sound_features, 2);
}
