/* Matching and verifying lists of pairs. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"

enum { WIDTH = 320, HEIGHT = 240, SHIFT = 7, SHIFTED_VIEWS = 3 };
enum { STRANGER = SHIFTED_VIEWS, EMPTY, VIEWS, PAIRS = VIEWS * VIEWS };

static const siftcu_size size = {WIDTH, HEIGHT};

static void destroy_gallery(void *gallery)
{
    siftcu_gallery_destroy(gallery);
}

static siftcu_gallery *new_gallery(siftcu_context *context)
{
    siftcu_gallery *gallery;
    require_ok(siftcu_gallery_create(&gallery, context, NULL, &err));
    scratch_defer(destroy_gallery, gallery);
    return gallery;
}

static siftcu_features view_of(int number)
{
    if (number == EMPTY)
        return (siftcu_features)SIFTCU_FEATURES_DEFAULTS;
    const motion move = {0.0f, 1.0f, {(float)(SHIFT * number), 0.0f}};
    return extract_once(extraction(400, true), moved_texture(WIDTH, HEIGHT, number == STRANGER ? 2 : 1, move));
}

static siftcu_features placed(siftcu_features features, siftcu_memory memory)
{
    features.memory = memory;
    features.keypoints = place_bytes(features.keypoints, features.count * sizeof *features.keypoints, memory);
    features.descriptors = place_bytes(features.descriptors, (size_t)features.count * SIFTCU_DESCRIPTOR_BYTES, memory);
    return features;
}

static siftcu_gallery *filled_gallery(siftcu_context *context, siftcu_features views[VIEWS], siftcu_memory memory)
{
    siftcu_gallery *gallery = new_gallery(context);
    for (int i = 0; i < VIEWS; i++) {
        views[i] = view_of(i);
        const siftcu_features given = i == EMPTY ? views[i] : placed(views[i], memory);
        require_ok(siftcu_gallery_set(gallery, i, &given, size, &err));
    }
    return gallery;
}

static siftcu_matched_pair match_alone(siftcu_gallery *gallery, siftcu_view_pair pair)
{
    const siftcu_matched_pair *matched;
    require_ok(siftcu_gallery_match(gallery, &pair, 1, &matched, &err));
    return *matched;
}

static const siftcu_matched_pair *match_all(siftcu_gallery *gallery)
{
    siftcu_view_pair pairs[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        pairs[i] = (siftcu_view_pair){i / VIEWS, i % VIEWS, 0};
    const siftcu_matched_pair *matched;
    require_ok(siftcu_gallery_match(gallery, pairs, PAIRS, &matched, &err));
    return matched;
}

static void require_shift(siftcu_matched_pair matched, siftcu_features first, siftcu_features second, int shift)
{
    const siftcu_fitted *fitted = matched.fitted;
    require(fitted->fit.found && fitted->fit.inliers > first.count / 2, "%d inliers", fitted->fit.inliers);
    int inliers = 0;
    for (int i = 0; i < fitted->fit.pairs; i++) {
        const siftcu_keypoint from = first.keypoints[fitted->queries[i]], to = second.keypoints[matched.candidates[i]];
        ck_assert(fitted->pairs[i].x1 == from.x && fitted->pairs[i].y2 == to.y);
        inliers += fitted->inliers[i] && fabsf(to.x - from.x - (float)shift) < 2;
    }
    ck_assert_int_ge(inliers, fitted->fit.inliers * 98 / 100);
}

START_TEST(only_views_of_one_scene_are_verified)
{
    siftcu_features views[VIEWS];
    const siftcu_matched_pair *matched = match_all(filled_gallery(test_context(), views, _i));
    for (int i = 0; i < PAIRS; i++) {
        const int first = i / VIEWS, second = i % VIEWS;
        const siftcu_fitted *fitted = matched[i].fitted;
        if ((first < SHIFTED_VIEWS && second < SHIFTED_VIEWS) || (first == STRANGER && second == STRANGER)) {
            require_shift(matched[i], views[first], views[second], SHIFT * (second - first));
            continue;
        }
        ck_assert(!fitted->fit.found && fitted->fit.inliers == 0);
        for (int k = 0; k < fitted->fit.pairs; k++)
            ck_assert(!fitted->inliers[k]);
    }
}
END_TEST

START_TEST(neither_other_pairs_nor_threads_change_a_result)
{
    siftcu_features views[VIEWS];
    siftcu_context *context = _i ? new_cpu_context(5) : test_context();
    const siftcu_matched_pair *together = match_all(filled_gallery(context, views, SIFTCU_MEMORY_HOST));
    siftcu_gallery *other = filled_gallery(_i ? new_cpu_context(1) : context, views, SIFTCU_MEMORY_HOST);
    for (int i = 0; i < PAIRS; i++) {
        const siftcu_matched_pair alone = match_alone(other, (siftcu_view_pair){i / VIEWS, i % VIEWS, 0});
        const siftcu_fitted *got = together[i].fitted, *wanted = alone.fitted;
        ck_assert(got->model == wanted->model && got->fit.pairs == wanted->fit.pairs);
        ck_assert_mem_eq(got->fit.matrix, wanted->fit.matrix, sizeof got->fit.matrix);
        ck_assert_mem_eq(got->inliers, wanted->inliers, got->fit.pairs * sizeof *got->inliers);
        ck_assert_mem_eq(together[i].candidates, alone.candidates, got->fit.pairs * sizeof *alone.candidates);
    }
}
END_TEST

START_TEST(a_pair_may_match_only_the_best_features)
{
    enum { BEST = 100 };
    siftcu_features views[VIEWS];
    siftcu_gallery *gallery = filled_gallery(test_context(), views, SIFTCU_MEMORY_HOST);
    const siftcu_matched_pair matched = match_alone(gallery, (siftcu_view_pair){0, 1, BEST});
    ck_assert_int_gt(views[0].count, 2 * BEST);
    views[0].count = BEST;
    require_shift(matched, views[0], views[1], SHIFT);
    for (int i = 0; i < matched.fitted->fit.pairs; i++)
        ck_assert(matched.fitted->queries[i] < BEST && matched.candidates[i] < BEST);
}
END_TEST

START_TEST(a_view_is_replaced_by_a_larger_or_a_smaller)
{
    siftcu_features views[VIEWS];
    siftcu_gallery *gallery = filled_gallery(test_context(), views, SIFTCU_MEMORY_HOST);
    require_ok(siftcu_gallery_set(gallery, EMPTY, &views[2], size, &err));
    require_shift(match_alone(gallery, (siftcu_view_pair){0, EMPTY, 0}), views[0], views[2], 2 * SHIFT);
    views[1].count /= 2;
    require_ok(siftcu_gallery_set(gallery, STRANGER, &views[1], size, &err));
    require_shift(match_alone(gallery, (siftcu_view_pair){STRANGER, 0, 0}), views[1], views[0], -SHIFT);
}
END_TEST

START_TEST(bad_views_and_pairs_are_refused)
{
    siftcu_gallery *gallery = new_gallery(test_context()), *other;
    siftcu_gallery_params params = SIFTCU_GALLERY_DEFAULTS;
    require_refusal(params, ratio = 0, siftcu_gallery_create(&other, test_context(), &bad, &err), ARGUMENT, "ratio");
    require_refusal(params, threshold = NAN, siftcu_gallery_create(&other, test_context(), &bad, &err), ARGUMENT,
                    "threshold");
    siftcu_features good = view_of(0), odd = good;
    odd.count = 1;
    odd.keypoints = &(siftcu_keypoint){.x = NAN};
    require_failure(siftcu_gallery_set(gallery, 1, &good, size, &err), SIFTCU_ERROR_ARGUMENT, "no view 1");
    require_failure(siftcu_gallery_set(gallery, 0, &good, (siftcu_size){0}, &err), SIFTCU_ERROR_ARGUMENT, "0x0");
    require_failure(siftcu_gallery_set(gallery, 0, &odd, size, &err), SIFTCU_ERROR_ARGUMENT, "not finite");
    require_refusal(good, descriptors = NULL, siftcu_gallery_set(gallery, 0, &bad, size, &err), ARGUMENT,
                    "no descriptors");

    siftcu_view_pair pair = {0, 0, 0};
    const siftcu_matched_pair *matched;
    require_failure(siftcu_gallery_match(gallery, &pair, 1, &matched, &err), SIFTCU_ERROR_ARGUMENT, "no view 0");
    require_ok(siftcu_gallery_set(gallery, 0, &good, size, &err));
    require_refusal(pair, second = -1, siftcu_gallery_match(gallery, &bad, 1, &matched, &err), ARGUMENT, "no view -1");
    require_refusal(pair, max_features = -1, siftcu_gallery_match(gallery, &bad, 1, &matched, &err), ARGUMENT,
                    "max_features");
    require_failure(siftcu_gallery_match(gallery, NULL, 1, &matched, &err), SIFTCU_ERROR_ARGUMENT, "1 pairs");
    require_ok(siftcu_gallery_match(gallery, NULL, 0, &matched, &err));
}
END_TEST

void add_gallery_suite(void)
{
    begin_suite("gallery");
    add_test(ON_BOTH, only_views_of_one_scene_are_verified, 2);
    add_test(ON_BOTH, neither_other_pairs_nor_threads_change_a_result, 2);
    add_test(ON_BOTH, a_pair_may_match_only_the_best_features, 1);
    add_test(ON_BOTH, a_view_is_replaced_by_a_larger_or_a_smaller, 1);
    add_test(ON_CPU, bad_views_and_pairs_are_refused, 1);
}
