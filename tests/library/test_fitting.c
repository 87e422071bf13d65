/* Fitting models to pairs, and finding none where the pairs prove none. */
#include "tests/library/clip.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

#include <stdio.h>

/* Gives a true pair that starts at or about `from`. */
typedef siftcu_pair pair_maker(position from, uint32_t *seed);

static siftcu_pair pair_of(position from, position to)
{
    return (siftcu_pair){from.x, from.y, to.x, to.y};
}

static position anywhere(uint32_t *seed)
{
    const float x = random_between(seed, 0.0f, 640.0f);
    return (position){x, random_between(seed, 0.0f, 480.0f)};
}

static siftcu_pair on_a_plane(position from, uint32_t *seed)
{
    static const double tilt[9] = {0.9, -0.2, 40.0, 0.15, 1.1, -25.0, 2e-4, -1e-4, 1.0};
    (void)seed;
    return pair_of(from, apply_homography(tilt, from));
}

/* The origin goes to infinity, so the last entry is 0. */
static siftcu_pair with_a_far_origin(position from, uint32_t *seed)
{
    static const double horizon[9] = {0.0, 0.0, 400.0, 0.0, -1.0, 0.0, 0.002, 0.0, 0.0};
    (void)seed;
    from.x += 300.0f;
    return pair_of(from, apply_homography(horizon, from));
}

/* The camera steps aside and forwards, and turns. */
static siftcu_pair seen_at(position from, float depth)
{
    const float focal = 600.0f, turn = 0.1f;
    const float x = (from.x - 320.0f) / focal * depth - 1.0f, y = (from.y - 240.0f) / focal * depth + 0.2f,
                z = depth - 0.4f;
    const float scale = focal / (z * cosf(turn) - x * sinf(turn));
    return pair_of(from, (position){320.0f + scale * (x * cosf(turn) + z * sinf(turn)), 240.0f + scale * y});
}

static siftcu_pair in_depth(position from, uint32_t *seed)
{
    return seen_at(from, random_between(seed, 3.0f, 12.0f));
}

/* One point in ten stands before it. */
static siftcu_pair mostly_on_a_wall(position from, uint32_t *seed)
{
    return seen_at(from, random_below(seed, 10) ? 12.0f : random_between(seed, 3.0f, 8.0f));
}

/* A stereo pair, whose matrix has 0 for its last entry. */
static siftcu_pair side_by_side(position from, uint32_t *seed)
{
    return pair_of(from, (position){from.x - random_between(seed, 5.0f, 90.0f), from.y});
}

static siftcu_pair at_random(position from, uint32_t *seed)
{
    return pair_of(from, anywhere(seed));
}

static siftcu_pair to_one_point(position from, uint32_t *seed)
{
    (void)seed;
    return pair_of(from, (position){200.0f, 100.0f});
}

static siftcu_pair from_one_point(position from, uint32_t *seed)
{
    (void)seed;
    return pair_of((position){200.0f, 100.0f}, from);
}

static siftcu_pair along_a_line(position from, uint32_t *seed)
{
    return on_a_plane((position){from.x, 50.0f + 0.5f * from.x}, seed);
}

static siftcu_pair from_a_line(position from, uint32_t *seed)
{
    return at_random((position){from.x, 50.0f + 0.5f * from.x}, seed);
}

static siftcu_pair in_a_mirror(position from, uint32_t *seed)
{
    (void)seed;
    return pair_of(from, (position){640.0f - from.x, from.y});
}

typedef struct trial {
    const char *name;
    pair_maker *make;
    siftcu_model model;
    int true_pairs, outliers;
    float noise; /* the most that is added to x2 and y2 */
} trial;

typedef struct result {
    int count;
    siftcu_pair *pairs, *truths; /* an outlier's truth is NaN */
    bool *inliers;
    siftcu_fit fit;
    char text[200];
} result;

/* With `simplest`, by siftcu_fit_simplest(). */
static result fit_trial(siftcu_context *context, trial t, siftcu_model *simplest)
{
    const int count = t.true_pairs + t.outliers;
    result o = {.count = count,
                .pairs = scratch_alloc(count, sizeof *o.pairs),
                .truths = scratch_alloc(count, sizeof *o.truths),
                .inliers = scratch_alloc(count, sizeof *o.inliers)};
    uint32_t seed = 7;
    for (int i = 0, outliers_left = t.outliers; i < count; i++) {
        const bool outlier = (int)random_below(&seed, count - i) < outliers_left;
        outliers_left -= outlier;
        o.truths[i] = o.pairs[i] = (outlier ? at_random : t.make)(anywhere(&seed), &seed);
        o.pairs[i].x2 += random_between(&seed, -t.noise, t.noise);
        o.pairs[i].y2 += random_between(&seed, -t.noise, t.noise);
        if (outlier)
            o.truths[i].x1 = NAN;
        o.inliers[i] = true;
    }
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    params.model = t.model;
    require_ok(simplest ? siftcu_fit_simplest(context, &params, o.pairs, count, simplest, &o.fit, o.inliers, &err)
                        : siftcu_fit_pairs(context, &params, o.pairs, count, &o.fit, o.inliers, &err));
    (void)snprintf(o.text, sizeof o.text,
                   "%s, model %d, %d pairs and %d outliers: found %d, %d inliers of %d, error %g", t.name, t.model,
                   t.true_pairs, t.outliers, o.fit.found, o.fit.inliers, o.fit.pairs, o.fit.error);
    return o;
}

static result run_trial(siftcu_context *context, trial t)
{
    return fit_trial(context, t, NULL);
}

static double error_of(siftcu_model model, const double *m, siftcu_pair p)
{
    if (model == SIFTCU_MODEL_HOMOGRAPHY)
        return distance_between(apply_homography(m, (position){p.x1, p.y1}), (position){p.x2, p.y2});
    const double first[3] = {p.x1, p.y1, 1.0}, second[3] = {p.x2, p.y2, 1.0};
    double forward[3] = {0}, backward[3] = {0}, residual = 0.0;
    for (int i = 0; i < 9; i++) {
        forward[i / 3] += m[i] * first[i % 3];
        backward[i % 3] += m[i] * second[i / 3];
        residual += second[i / 3] * m[i] * first[i % 3];
    }
    return fabs(residual) / hypot(hypot(forward[0], forward[1]), hypot(backward[0], backward[1]));
}

static void require_true_flags(result o, siftcu_model model)
{
    const double threshold = ((siftcu_fit_params)SIFTCU_FIT_DEFAULTS).threshold;
    int flagged = 0;
    double squares = 0.0;
    for (int i = 0; i < o.count; i++) {
        const double error = error_of(model, o.fit.matrix, o.pairs[i]);
        require(o.inliers[i] ? error < threshold + 0.01 : error > threshold - 0.01,
                "%s; pair %d has error %g and flag %d", o.text, i, error, o.inliers[i]);
        flagged += o.inliers[i];
        squares += o.inliers[i] ? error * error : 0.0;
    }
    require(flagged == o.fit.inliers && o.fit.pairs == o.count && fabs(sqrt(squares / flagged) - o.fit.error) < 0.01,
            "%s; %d are flagged, with error %g", o.text, flagged, sqrt(squares / flagged));
}

#define HOMOGRAPHY SIFTCU_MODEL_HOMOGRAPHY
#define FUNDAMENTAL SIFTCU_MODEL_FUNDAMENTAL

static const trial sound[] = {
    {"the fewest", on_a_plane, HOMOGRAPHY, 8, 0, 0.0f},
    {"a plane", on_a_plane, HOMOGRAPHY, 200, 0, 1.0f},
    {"a plane", on_a_plane, HOMOGRAPHY, 100, 400, 1.0f},
    {"a plane", on_a_plane, HOMOGRAPHY, 20000, 20000, 1.0f},
    {"a far origin", with_a_far_origin, HOMOGRAPHY, 100, 0, 0.0f},
    {"a far origin", with_a_far_origin, HOMOGRAPHY, 200, 100, 0.5f},
    {"the fewest", in_depth, FUNDAMENTAL, 16, 0, 0.0f},
    {"depth", in_depth, FUNDAMENTAL, 200, 0, 1.0f},
    {"depth", in_depth, FUNDAMENTAL, 300, 300, 0.5f},
    {"few right", in_depth, FUNDAMENTAL, 280, 720, 0.5f},
    {"a wall", mostly_on_a_wall, FUNDAMENTAL, 1000, 100, 0.5f},
    {"stereo", side_by_side, FUNDAMENTAL, 100, 0, 0.0f},
};

START_TEST(a_known_model_is_found)
{
    const trial t = sound[_i];
    const result o = run_trial(test_context(), t);
    require(o.fit.found, "%s", o.text);
    double off = 0.0;
    for (int i = 0; i < o.count; i++)
        off += isnan(o.truths[i].x1) ? 0.0 : error_of(t.model, o.fit.matrix, o.truths[i]) / t.true_pairs;
    require(off < 0.01 + 0.5 * t.noise, "%s; the true pairs are %g px off on average", o.text, off);
    require_true_flags(o, t.model);
    double squares = 0.0;
    for (int i = 0; i < 9; i++)
        squares += o.fit.matrix[i] * o.fit.matrix[i];
    require(isfinite(squares) && (o.fit.matrix[8] == 1.0 || fabs(squares - 1.0) < 1e-9), "%s; last entry %g, norm %g",
            o.text, o.fit.matrix[8], sqrt(squares));
}
END_TEST

static const trial degenerate[] = {
    {"nothing", on_a_plane, HOMOGRAPHY, 0, 0, 0.0f},
    {"too few", on_a_plane, HOMOGRAPHY, 3, 0, 0.0f},
    {"too few", on_a_plane, HOMOGRAPHY, 7, 0, 0.0f},
    {"many to one", to_one_point, HOMOGRAPHY, 100, 0, 0.0f},
    {"many to one", to_one_point, HOMOGRAPHY, 100, 100, 1.0f},
    {"one to many", from_one_point, HOMOGRAPHY, 100, 0, 0.0f},
    {"collinear", along_a_line, HOMOGRAPHY, 100, 0, 0.0f},
    {"collinear", along_a_line, HOMOGRAPHY, 100, 0, 1.0f},
    {"collinear", along_a_line, HOMOGRAPHY, 100, 20, 0.5f},
    {"collinear", along_a_line, HOMOGRAPHY, 200, 300, 0.5f},
    {"from a line", from_a_line, HOMOGRAPHY, 100, 0, 0.0f},
    {"a mirror", in_a_mirror, HOMOGRAPHY, 100, 0, 0.0f},
    {"a mirror", in_a_mirror, HOMOGRAPHY, 1000, 0, 0.5f},
    {"random", at_random, HOMOGRAPHY, 30, 0, 0.0f},
    {"random", at_random, HOMOGRAPHY, 3000, 0, 0.0f},
    {"too few", in_depth, FUNDAMENTAL, 3, 0, 0.0f},
    {"too few", in_depth, FUNDAMENTAL, 15, 0, 0.0f},
    {"many to one", to_one_point, FUNDAMENTAL, 100, 0, 0.0f},
    {"collinear", along_a_line, FUNDAMENTAL, 100, 0, 0.5f},
    {"random", at_random, FUNDAMENTAL, 30, 0, 0.0f},
    {"random", at_random, FUNDAMENTAL, 200, 0, 0.0f},
    {"random", at_random, FUNDAMENTAL, 3000, 0, 0.0f},
    {"many to one", to_one_point, FUNDAMENTAL, 100, 50, 0.0f},
    {"one to many", from_one_point, FUNDAMENTAL, 100, 0, 0.0f},
    {"collinear", along_a_line, FUNDAMENTAL, 100, 20, 0.5f},
    {"from a line", from_a_line, FUNDAMENTAL, 100, 0, 0.0f},
};

START_TEST(degenerate_pairs_give_no_model)
{
    siftcu_model simplest;
    const result o = fit_trial(test_context(), degenerate[_i / 2], _i % 2 ? &simplest : NULL);
    require(!o.fit.found, "%s", o.text);
    require_same_fit(o.fit, (siftcu_fit){.pairs = o.count}, o.text, _i);
    for (int i = 0; i < o.count; i++)
        require(!o.inliers[i], "%s; pair %d is flagged", o.text, i);
}
END_TEST

static const struct {
    trial asked;
    siftcu_model simplest;
} scenes[] = {
    {{"a plane", on_a_plane, FUNDAMENTAL, 300, 0, 1.0f}, HOMOGRAPHY},
    {{"a plane", on_a_plane, FUNDAMENTAL, 600, 300, 1.0f}, HOMOGRAPHY},
    {{"a plane", on_a_plane, HOMOGRAPHY, 300, 100, 1.0f}, HOMOGRAPHY},
    {{"a wall", mostly_on_a_wall, FUNDAMENTAL, 300, 30, 0.5f}, FUNDAMENTAL},
    {{"depth", in_depth, FUNDAMENTAL, 300, 100, 0.5f}, FUNDAMENTAL},
};

START_TEST(the_simplest_model_is_a_homography_only_without_parallax)
{
    siftcu_model model;
    const result o = fit_trial(test_context(), scenes[_i].asked, &model);
    require(model == scenes[_i].simplest && o.fit.inliers >= scenes[_i].asked.true_pairs, "%s; given model %d", o.text,
            model);
    require_true_flags(o, model);
}
END_TEST

static const trial repeated[] = {
    {"a plane", on_a_plane, HOMOGRAPHY, 150, 150, 2.5f},
    {"depth", in_depth, FUNDAMENTAL, 200, 100, 2.5f},
};

START_TEST(a_fit_is_repeatable)
{
    const result wanted = run_trial(test_context(), repeated[_i]);
    const result got = run_trial(on_cuda() ? test_context() : new_cpu_context(5), repeated[_i]);
    require(wanted.fit.found, "%s", wanted.text);
    require_same_fit(got.fit, wanted.fit, "model", _i);
    ck_assert_mem_eq(got.inliers, wanted.inliers, wanted.count);
}
END_TEST

START_TEST(the_threshold_decides_the_inliers)
{
    const result o = run_trial(test_context(), repeated[0]);
    siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
    siftcu_fit fit;
    require_ok(siftcu_fit_pairs(test_context(), NULL, o.pairs, o.count, &fit, NULL, &err));
    require_same_fit(fit, o.fit, "with the defaults and no flags, model", 0);
    params.threshold = 1.5f;
    require_ok(siftcu_fit_pairs(test_context(), &params, o.pairs, o.count, &fit, NULL, &err));
    require(fit.found && fit.inliers < o.fit.inliers / 2 && fit.error < 1.5f, "%s; within 1.5 px %d inliers, error %g",
            o.text, fit.inliers, fit.error);
}
END_TEST

START_TEST(the_order_of_the_pairs_hides_no_model)
{
    enum { COUNT = 1000 };
    siftcu_pair pairs[COUNT];
    uint32_t seed = 1;
    for (int i = 0; i < COUNT; i++)
        pairs[i] = (i % 2 ? on_a_plane : at_random)(anywhere(&seed), &seed);
    siftcu_fit fit;
    require_ok(siftcu_fit_pairs(test_context(), NULL, pairs, COUNT, &fit, NULL, &err));
    ck_assert_int_ge(fit.inliers, COUNT / 2);
}
END_TEST

/* Features whose matches make the pairs: every other query has one, and the candidates are in reverse. */
typedef struct matched {
    siftcu_features queries, candidates;
    siftcu_match *matches;
} matched;

static matched matches_for(result o)
{
    siftcu_keypoint *from = scratch_alloc(2L * o.count, sizeof *from), *to = scratch_alloc(o.count, sizeof *to);
    matched m = {SIFTCU_FEATURES_DEFAULTS, SIFTCU_FEATURES_DEFAULTS, scratch_alloc(2L * o.count, sizeof *m.matches)};
    for (long i = 0; i < o.count; i++) {
        from[2 * i + 1] = (siftcu_keypoint){.x = o.pairs[i].x1, .y = o.pairs[i].y1};
        to[o.count - 1 - i] = (siftcu_keypoint){.x = o.pairs[i].x2, .y = o.pairs[i].y2};
        m.matches[2 * i].index = -1;
        m.matches[2 * i + 1].index = o.count - 1 - (int)i;
    }
    m.queries.count = 2 * o.count;
    m.queries.keypoints = from;
    m.candidates.count = o.count;
    m.candidates.keypoints = to;
    return m;
}

static siftcu_features place_keypoints(siftcu_features features, siftcu_memory memory)
{
    features.keypoints = place_bytes(features.keypoints, features.count * sizeof *features.keypoints, memory);
    features.memory = memory;
    return features;
}

/* Each bit of _i places one array. One fitter takes all the scenes, which are of several sizes. */
START_TEST(matches_in_any_memory_fit_as_their_pairs_do)
{
    const siftcu_memory results = _i & 1, match_memory = _i >> 1 & 1;
    siftcu_fitter *fitter = new_fitter(results);
    for (int scene = 0; scene < COUNT_OF(scenes); scene++) {
        siftcu_model model;
        const result o = fit_trial(test_context(), scenes[scene].asked, &model);
        const matched m = matches_for(o);
        const siftcu_features queries = place_keypoints(m.queries, _i >> 2 & 1);
        const siftcu_features candidates = place_keypoints(m.candidates, _i >> 3 & 1);
        const siftcu_match *matches = place_bytes(m.matches, queries.count * sizeof *matches, match_memory);
        siftcu_fit_params params = SIFTCU_FIT_DEFAULTS;
        params.model = scenes[scene].asked.model;
        params.simplest = true;
        const siftcu_fitted *got;
        require_ok(
            siftcu_fitter_fit_matches(fitter, &params, &queries, &candidates, matches, match_memory, &got, &err));
        require(got->model == model && got->memory == results, "%s; model %d", o.text, got->model);
        require_same_fit(got->fit, o.fit, "scene", scene);
        ck_assert_mem_eq(fetch_bytes(got->inliers, o.count, results), o.inliers, o.count);
        ck_assert_mem_eq(fetch_bytes(got->pairs, o.count * sizeof *o.pairs, results), o.pairs,
                         o.count * sizeof *o.pairs);
        const int32_t *paired = fetch_bytes(got->queries, o.count * sizeof *paired, results);
        for (int i = 0; i < o.count; i++)
            require(paired[i] == 2 * i + 1, "pair %d is of query %d", i, paired[i]);
    }
}
END_TEST

START_TEST(a_fitter_keeps_its_buffers_until_it_needs_larger_ones)
{
    const result small = run_trial(test_context(), repeated[0]);
    const result large = run_trial(test_context(), (trial){"a plane", on_a_plane, HOMOGRAPHY, 3000, 0, 1.0f});
    const result inputs[] = {small, large, small, large};
    siftcu_fitter *fitter = new_fitter(SIFTCU_MEMORY_HOST);
    const bool *flags = NULL;
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        const siftcu_fitted *got;
        require_ok(siftcu_fitter_fit_pairs(fitter, NULL, inputs[i].pairs, inputs[i].count, &got, &err));
        require_same_fit(got->fit, inputs[i].fit, "call", i);
        ck_assert_mem_eq(got->inliers, inputs[i].inliers, inputs[i].count);
        require(i < 2 || got->inliers == flags, "call %d moved the flags", i);
        flags = got->inliers;
    }
}
END_TEST

START_TEST(invalid_matches_are_refused_and_the_fitter_still_works)
{
    const result o = run_trial(test_context(), repeated[0]);
    const matched m = matches_for(o);
    const siftcu_features none = SIFTCU_FEATURES_DEFAULTS;
    siftcu_fitter *fitter = new_fitter(SIFTCU_MEMORY_HOST);
    const siftcu_fitted *got;
#define FIT(queries, matches)                                                                                          \
    siftcu_fitter_fit_matches(fitter, NULL, queries, &m.candidates, matches, SIFTCU_MEMORY_HOST, &got, &err)
    m.matches[0].index = o.count;
    require_failure(FIT(&m.queries, m.matches), SIFTCU_ERROR_ARGUMENT, "1 of the matches");
    m.matches[0].index = 0;
    ((siftcu_keypoint *)m.queries.keypoints)[0].x = NAN;
    require_failure(FIT(&m.queries, m.matches), SIFTCU_ERROR_ARGUMENT, "not finite");
    m.matches[0].index = -1;
    require_ok(FIT(&m.queries, m.matches));
    require_same_fit(got->fit, o.fit, "model", 0);
    require_ok(FIT(&none, NULL));
    require_same_fit(got->fit, (siftcu_fit){0}, "model of nothing", 0);
#undef FIT
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    const siftcu_fit_params good = SIFTCU_FIT_DEFAULTS;
    siftcu_pair pairs[3] = {{0}};
    siftcu_fit fit = {.found = true};
#define REFUSE(change, words)                                                                                          \
    require_refusal(good, change, siftcu_fit_pairs(test_context(), &bad, pairs, 3, &fit, NULL, &err), ARGUMENT, words)
    REFUSE(size = 0, "siftcu_fit_params");
    REFUSE(model = (siftcu_model)2, "model");
    REFUSE(threshold = 0.0f, "threshold");
    REFUSE(threshold = NAN, "threshold");
    REFUSE(threshold = INFINITY, "threshold");
#undef REFUSE
#define REFUSE(given, count, status, words)                                                                            \
    require_failure(siftcu_fit_pairs(test_context(), NULL, given, count, &fit, NULL, &err), status, words)
    REFUSE(pairs, -1, SIFTCU_ERROR_ARGUMENT, "-1 pairs");
    REFUSE(NULL, 3, SIFTCU_ERROR_ARGUMENT, "3 pairs");
    REFUSE(pairs, SIFTCU_MAX_FEATURES + 1, SIFTCU_ERROR_LIMIT, "limit");
    pairs[2].y2 = NAN;
    REFUSE(pairs, 3, SIFTCU_ERROR_ARGUMENT, "pair 2");
#undef REFUSE
    ck_assert(!fit.found);
    require_ok(siftcu_fit_pairs(test_context(), NULL, NULL, 0, &fit, NULL, &err));
}
END_TEST

void add_fitting_suite(void)
{
    begin_suite("fitting");
    add_test(ON_BOTH, a_known_model_is_found, COUNT_OF(sound));
    add_test(ON_BOTH, degenerate_pairs_give_no_model, 2 * COUNT_OF(degenerate));
    add_test(ON_BOTH, the_simplest_model_is_a_homography_only_without_parallax, COUNT_OF(scenes));
    add_test(ON_BOTH, a_fit_is_repeatable, COUNT_OF(repeated));
    add_test(ON_BOTH, the_threshold_decides_the_inliers, 1);
    add_test(ON_BOTH, the_order_of_the_pairs_hides_no_model, 1);
    add_test(ON_BOTH, matches_in_any_memory_fit_as_their_pairs_do, 16);
    add_test(ON_BOTH, a_fitter_keeps_its_buffers_until_it_needs_larger_ones, 1);
    add_test(ON_BOTH, invalid_matches_are_refused_and_the_fitter_still_works, 1);
    add_test(ON_BOTH, bad_arguments_are_refused, 1);
}
