/* Baselines, watermarks and lenses, from points whose truth is known. */
#include "core/geometry/matrix.h"
#include "core/geometry/median.h"
#include "tests/library/calls.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 480, POINTS = 600, ON_CAPTION = 400, VIEWS = 12 };

static const siftcu_size size = {WIDTH, HEIGHT};

/* The first ON_CAPTION are fine features along the top. */
static siftcu_keypoint captioned_point(int index, uint32_t *seed)
{
    const float x = random_between(seed, 0, WIDTH), y = random_between(seed, 0, index < ON_CAPTION ? 20 : HEIGHT);
    return (siftcu_keypoint){.x = x, .y = y, .scale = index < ON_CAPTION ? 1 : 3};
}

/* With _i, the scene moves behind the caption. */
START_TEST(a_baseline_is_the_scenes_and_not_a_captions)
{
    siftcu_track_point from[POINTS] = {0}, to[POINTS] = {0};
    uint32_t seed = 1;
    for (int i = 0; i < POINTS; i++) {
        from[i] = to[i] = (siftcu_track_point){.track = i, .keypoint = captioned_point(i, &seed)};
        to[i].keypoint.x += _i && i >= ON_CAPTION ? 30 : 0;
    }
    const siftcu_tracked_frame earlier = {.count = POINTS, .points = from},
                               later = {.count = POINTS - 10, .points = to};
    const siftcu_mat3 pan = {{1, 0, 25 * _i, 0, 1, 0, 0, 0, 1}};
    siftcu_baseline got;
    require_ok(siftcu_measure_baseline(&earlier, &later, pan, size, &got, &err));
    require(got.ended == 10 && got.tracks == POINTS - 10 - _i * ON_CAPTION && got.stationary == !_i &&
                fabs(got.shift - 30 * _i) < 1e-3 && fabs(got.parallax - 5 * _i) < 1e-3,
            "%d tracks, %d ended, shift %g, parallax %g", got.tracks, got.ended, got.shift, got.parallax);
    ck_assert_double_eq_tol(got.distance, 5.0 * _i / WIDTH / 0.012, 1e-3);
    require_failure(siftcu_measure_baseline(NULL, &later, pan, size, &got, &err), SIFTCU_ERROR_ARGUMENT, "NULL");
    require_failure(siftcu_measure_baseline(&earlier, &later, pan, (siftcu_size){0}, &got, &err), SIFTCU_ERROR_ARGUMENT,
                    "0x0");
}
END_TEST

START_TEST(a_median_has_half_of_the_values_on_each_side)
{
    uint32_t seed = 1;
    for (int count = 1; count < 200; count++) {
        double values[200] = {0};
        for (int i = 0; i < count; i++)
            values[i] = random_below(&seed, _i ? 4 : 1000);
        const double median = siftcu_median(values, count);
        int below = 0, above = 0;
        for (int i = 0; i < count; i++) {
            below += values[i] < median;
            above += values[i] > median;
        }
        require(below <= (count - 1) / 2 && above <= count / 2, "of %d, %d are below and %d above", count, below,
                above);
    }
}
END_TEST

enum { PLACE_FEATURES = 64, PLACE_VOTERS = 32, PLACES = 50 };

typedef struct place_view {
    siftcu_keypoint keypoints[PLACE_FEATURES];
    uint8_t descriptors[PLACE_FEATURES * SIFTCU_DESCRIPTOR_BYTES];
} place_view;

/* Its coarse features, which come last, are those of its place. All places have the same fine ones. */
static siftcu_features view_place(place_view *view, int place)
{
    for (int i = 0; i < PLACE_FEATURES; i++) {
        uint32_t seed = siftcu_hash(i + (i < PLACE_FEATURES - PLACE_VOTERS ? 0 : PLACE_FEATURES * (place + 1)));
        view->keypoints[i] = (siftcu_keypoint){.scale = 1 + i};
        for (int bin = 0; bin < SIFTCU_DESCRIPTOR_BYTES; bin++)
            view->descriptors[i * SIFTCU_DESCRIPTOR_BYTES + bin] = random_below(&seed, 100);
    }
    return (siftcu_features){sizeof(siftcu_features), .count = PLACE_FEATURES, .keypoints = view->keypoints,
                             .descriptors = view->descriptors};
}

START_TEST(a_place_is_recognised_within_any_capacity)
{
    const int capacity = (int[]){PLACES * PLACE_VOTERS, 400, 20}[_i];
    siftcu_places *places;
    place_view view;
    int votes[PLACES], held = 0;
    require_failure(siftcu_places_create(&places, test_context(), 0, 1, &err), SIFTCU_ERROR_ARGUMENT, "at least 1");
    require_ok(siftcu_places_create(&places, test_context(), PLACE_VOTERS, capacity, &err));
    for (int place = 0; place < PLACES; place++) {
        const siftcu_features features = view_place(&view, place);
        require_failure(siftcu_places_vote(places, &features, place + 1, votes, &err), SIFTCU_ERROR_ARGUMENT, "views");
        require_ok(siftcu_places_add(places, &features, &err));
    }
    for (int place = 0; place < PLACES; place++) {
        const siftcu_features features = view_place(&view, place);
        require_ok(siftcu_places_vote(places, &features, PLACES, votes, &err));
        require(abs(votes[place] - capacity / PLACES) <= 1 + capacity / PLACES / 4, "%d votes", votes[place]);
        held += votes[place];
        require_ok(siftcu_places_vote(places, &features, place, votes, &err));
        for (int other = 0; other < PLACES; other++)
            require(other == place || votes[other] == 0, "place %d is taken for %d", place, other);
    }
    require(held <= capacity && held > capacity / 2, "it holds %d of %d", held, capacity);
    siftcu_places_destroy(places);
}
END_TEST

/* The ground's few tracks cover as little as a caption's, and the rest of its tracks have ended. */
START_TEST(the_ground_under_a_passing_object_is_no_watermark)
{
    enum { ON_GROUND = 40, ON_OBJECT = 30 };
    siftcu_track_point from[POINTS] = {0}, to[POINTS] = {0};
    uint32_t seed = 1;
    for (int i = 0; i < POINTS; i++) {
        const bool on_object = i < ON_OBJECT;
        from[i] = (siftcu_track_point){.track = i, .keypoint = captioned_point(ON_CAPTION, &seed)};
        from[i].keypoint.x /= on_object ? 5 : 1;
        from[i].keypoint.y /= on_object ? 2 : 1;
        to[i] = from[i];
        to[i].keypoint.x += on_object ? 30 : 0;
    }
    const siftcu_tracked_frame earlier = {.count = POINTS, .points = from};
    const siftcu_tracked_frame later = {.count = ON_OBJECT + ON_GROUND, .points = to};
    siftcu_baseline got;
    require_ok(siftcu_measure_baseline(&earlier, &later, (siftcu_mat3)SIFTCU_MAT3_IDENTITY, size, &got, &err));
    require(got.tracks == later.count && got.stationary, "%d tracks, shift %g", got.tracks, got.shift);
}
END_TEST

START_TEST(a_caption_loses_its_matches_only_if_the_scene_moves)
{
    siftcu_keypoint from[POINTS], to[POINTS];
    siftcu_match matches[POINTS];
    uint32_t seed = 1;
    for (int i = 0; i < POINTS; i++) {
        from[i] = to[i] = captioned_point(i, &seed);
        to[i].y += _i && i >= ON_CAPTION ? 30 : 0;
        matches[i] = (siftcu_match){.index = i};
    }
    const siftcu_features queries = {sizeof queries, .count = POINTS, .keypoints = from};
    const siftcu_features candidates = {sizeof candidates, .count = POINTS, .keypoints = to};
    siftcu_watermark_params params = SIFTCU_WATERMARK_DEFAULTS;
    int dropped;
#define DROP(given) siftcu_drop_watermark(&params, &queries, &candidates, given, NULL, &dropped, &err)
    require_failure(DROP(matches), SIFTCU_ERROR_ARGUMENT, "0x0");
    params.first_width = params.second_width = WIDTH;
    params.first_height = params.second_height = HEIGHT;
    require_failure(DROP(NULL), SIFTCU_ERROR_ARGUMENT, "NULL");
    require_ok(DROP(matches));
    ck_assert_int_eq(dropped, _i ? ON_CAPTION : 0);
    for (int i = 0; i < POINTS; i++)
        require(matches[i].index == (i < dropped ? -1 : i), "match %d is %d", i, matches[i].index);
    matches[0].index = POINTS;
    require_failure(DROP(matches), SIFTCU_ERROR_ARGUMENT, "no candidate");
#undef DROP
}
END_TEST

static const siftcu_lens true_lens = {{WIDTH, HEIGHT}, .fx = 576, .fy = 576,
                                      .cx = 326,       .cy = 236, .distortion = {-0.02}};

static siftcu_vec2 pixel_of(const double *point, double zoom)
{
    const double x = point[0] / point[2], y = point[1] / point[2];
    const double scale = zoom * true_lens.fy * (1 + true_lens.distortion[0] * (x * x + y * y));
    return (siftcu_vec2){true_lens.cx + scale * x, true_lens.cy + scale * y};
}

/* Two views, between which the camera moves and turns at random, of points that are 4 to `farthest` away. */
static siftcu_lens_sample sample_views(uint32_t seed, float farthest, double zoom)
{
    double turn[3], move[3];
    for (int k = 0; k < 3; k++) {
        turn[k] = random_between(&seed, -0.2f, 0.2f);
        move[k] = k ? random_between(&seed, -0.5f, 0.5f) : 1;
    }
    const siftcu_mat3 rotation = siftcu_cayley_rotation(turn);
    siftcu_pair pairs[POINTS];
    for (int i = 0; i < POINTS; i++) {
        double before[3], after[3];
        for (int k = 0; k < 3; k++)
            before[k] = k < 2 ? random_between(&seed, -2, 2) : random_between(&seed, 4, farthest);
        for (int k = 0; k < 3; k++)
            after[k] = SIFTCU_ROW_TIMES(rotation.m, k, before[0], before[1], before[2]) + move[k];
        const siftcu_vec2 from = pixel_of(before, 1), to = pixel_of(after, zoom);
        pairs[i] =
            (siftcu_pair){(float)from.x, (float)from.y, (float)to.x, (float)to.y + random_between(&seed, -0.1f, 0.1f)};
    }
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    params.model = SIFTCU_MODEL_FUNDAMENTAL;
    const siftcu_fitted *fitted;
    siftcu_lens_sample sample;
    require_ok(siftcu_fitter_fit_pairs(new_fitter(SIFTCU_MEMORY_HOST), &params, pairs, POINTS, &fitted, &err));
    require_ok(siftcu_sample_lens(fitted, pairs, size, &sample, &err));
    return sample;
}

START_TEST(a_lens_is_calibrated_and_tells_a_zoom)
{
    siftcu_lens_sample samples[VIEWS];
    for (int i = 0; i < VIEWS; i++)
        samples[i] = sample_views(i + 1, 9, 1);
    siftcu_calibration got;
    require_ok(siftcu_calibrate_lens(samples, VIEWS, 0, 1, &got, &err));
    const siftcu_lens *lens = &got.lens;
    require(fabs(lens->fx - true_lens.fx) < 1.9 && lens->fx == lens->fy && fabs(lens->cx - true_lens.cx) < 0.64 &&
                fabs(lens->cy - true_lens.cy) < 0.64 && fabs(lens->distortion[0] - true_lens.distortion[0]) < 0.005 &&
                got.focal_deviation < 0.003,
            "focal %g +- %g, centre (%g, %g), k1 %g", lens->fx, got.focal_deviation, lens->cx, lens->cy,
            lens->distortion[0]);

    const siftcu_lens_sample tried[] = {samples[0], sample_views(1, 9, 1.3), samples[1]};
    siftcu_lens_test tests[3];
    require_ok(siftcu_test_lens(lens, tried, 3, 2, tests, &err));
    ck_assert(tests[0].explained && tests[0].zoom == 1 && tests[2].explained);
    require(!tests[1].explained && fabs(tests[1].zoom - 1.3) < 0.03, "a zoom of %g", tests[1].zoom);
    require_failure(siftcu_test_lens(&(siftcu_lens){.picture = size}, tried, 1, 0, tests, &err), SIFTCU_ERROR_ARGUMENT,
                    "focal length");
}
END_TEST

START_TEST(a_flat_scene_tells_nothing_of_a_lens)
{
    const siftcu_lens_sample flat = sample_views(1, 4, 1);
    ck_assert_int_eq(flat.count, 0);
    siftcu_calibration got;
    require_failure(siftcu_calibrate_lens(&flat, 1, 0, 1, &got, &err), SIFTCU_ERROR_ARGUMENT, "not 0");
    require_failure(siftcu_calibrate_lens(NULL, 1, 0, 1, &got, &err), SIFTCU_ERROR_ARGUMENT, "NULL");
    require_failure(siftcu_test_lens(&true_lens, &flat, 1, 0, NULL, &err), SIFTCU_ERROR_ARGUMENT, "NULL");
}
END_TEST

void add_view_pairs_suite(void)
{
    begin_suite("view_pairs");
    add_test(ON_CPU, a_baseline_is_the_scenes_and_not_a_captions, 2);
    add_test(ON_CPU, a_median_has_half_of_the_values_on_each_side, 2);
    add_test(ON_BOTH, a_place_is_recognised_within_any_capacity, 3);
    add_test(ON_CPU, the_ground_under_a_passing_object_is_no_watermark, 1);
    add_test(ON_CPU, a_caption_loses_its_matches_only_if_the_scene_moves, 2);
    add_test(ON_CPU, a_lens_is_calibrated_and_tells_a_zoom, 1);
    add_test(ON_CPU, a_flat_scene_tells_nothing_of_a_lens, 1);
}
