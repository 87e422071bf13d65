/* Results that outlast the calls that follow them. */
#include "tests/library/clip.h"
#include "tests/library/suites.h"

enum { MANY = 7 }; /* more than an object has spare buffers for */

static picture numbered_picture(int number)
{
    return texture_picture(120 + 16 * (number / 5), 90, number);
}

static const siftcu_kept *extract_and_keep(siftcu_extractor *extractor, picture source, bool *in_place)
{
    const siftcu_image image = picture_image(source);
    const siftcu_features *features;
    const siftcu_kept *kept;
    require_ok(siftcu_extract(extractor, &image, &features, &err));
    require_ok(siftcu_extractor_keep(extractor, &kept, &err));
    *in_place = kept->features.descriptors == features->descriptors;
    return kept;
}

START_TEST(features_outlast_later_images_and_their_extractor)
{
    siftcu_extractor_params params = extraction(100, true);
    params.results = _i;
    siftcu_extractor *extractor;
    require_ok(siftcu_extractor_create(&extractor, test_context(), &params, &err));
    const siftcu_kept *kept[MANY];
    for (int i = 0; i < MANY; i++) {
        bool in_place;
        kept[i] = extract_and_keep(extractor, numbered_picture(i), &in_place);
        ck_assert_int_eq(in_place, i < 3);
    }
    siftcu_extractor_destroy(extractor);
    for (int i = 0; i < MANY; i++) {
        ck_assert(kept[i]->features.memory == params.results && !kept[i]->matches && !kept[i]->points);
        require_same_features(keep_features(&kept[i]->features), extract_once(params, numbered_picture(i)), "kept");
        siftcu_release(kept[i]);
    }
}
END_TEST

START_TEST(a_released_buffer_is_used_again)
{
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(100, true));
    const siftcu_kept *last = NULL, *again;
    for (int i = 0; i < MANY; i++) {
        bool in_place;
        const siftcu_kept *kept = extract_and_keep(extractor, numbered_picture(i), &in_place);
        ck_assert(in_place);
        require_ok(siftcu_extractor_keep(extractor, &again, &err));
        siftcu_release(again);
        if (last)
            require_same_features(last->features, extract_once(extraction(100, true), numbered_picture(i - 1)), "last");
        siftcu_release(last);
        last = kept;
    }
    siftcu_release(last);
}
END_TEST

START_TEST(host_results_outlast_their_context)
{
    siftcu_context_params on = SIFTCU_CONTEXT_DEFAULTS;
    on.backend = siftcu_context_describe(test_context())->backend;
    const siftcu_extractor_params params = extraction(_i ? 0 : 100, true);
    const picture source = blob_picture(320, 240, &(blob){{100, 100}, 4, 3, 0, 0.4f}, 1);
    siftcu_context *context;
    siftcu_extractor *extractor;
    bool in_place;
    require_ok(siftcu_context_create(&context, &on, &err));
    require_ok(siftcu_extractor_create(&extractor, context, &params, &err));
    const siftcu_kept *kept = extract_and_keep(extractor, source, &in_place);
    require(in_place == (params.max_features > 0), "only a buffer that is nearly all spare is copied");
    siftcu_extractor_destroy(extractor);
    siftcu_context_destroy(context);
    ck_assert_int_gt(kept->features.count, 0);
    require_same_features(kept->features, extract_once(params, source), "kept");
    siftcu_release(kept);
}
END_TEST

START_TEST(matches_are_kept)
{
    siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    params.results = _i;
    siftcu_matcher *matcher = new_matcher(test_context(), params);
    const siftcu_features all = extract_once(extraction(100, true), numbered_picture(0));
    const siftcu_kept *kept[MANY];
    for (int i = 0; i < MANY; i++) {
        siftcu_features tail = all;
        tail.count = 10 * i;
        tail.descriptors = descriptor_of(all, all.count - tail.count);
        const siftcu_match *matches;
        require_ok(siftcu_match_features(matcher, &tail, &all, &matches, &err));
        require_ok(siftcu_matcher_keep(matcher, &kept[i], &err));
    }
    for (int i = 0; i < MANY; i++) {
        const int count = kept[i]->features.count;
        ck_assert(count == 10 * i && !kept[i]->features.keypoints && !kept[i]->features.descriptors);
        const siftcu_match *matches = fetch_bytes(kept[i]->matches, count * sizeof *matches, params.results);
        for (int q = 0; q < count; q++)
            require(matches[q].index == all.count - count + q, "query %d of %d matched %d", q, count, matches[q].index);
        siftcu_release(kept[i]);
    }
}
END_TEST

START_TEST(points_are_kept)
{
    enum { FRAMES = 2 * MANY };
    siftcu_extractor_params features = extraction(BUDGET, false);
    features.results = _i;
    const siftcu_tracker_params params = {sizeof params, &features, 0.8f, 1, true};
    siftcu_tracker *tracker = new_tracker_with(test_context(), params);
    siftcu_tracked_frame wanted[FRAMES];
    const siftcu_kept *kept[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        wanted[i] = track_picture(tracker, scene(1, slow_pan(i)));
        require_ok(siftcu_tracker_keep(tracker, &kept[i], &err));
    }
    for (int i = 0; i < FRAMES; i++) {
        siftcu_tracked_frame got = wanted[i];
        const size_t count = got.count = kept[i]->features.count;
        got.points = fetch_bytes(kept[i]->points, count * sizeof *got.points, features.results);
        got.errors = fetch_bytes(siftcu_kept_errors(kept[i]), count * sizeof *got.errors, features.results);
        got.descriptors = fetch_bytes(kept[i]->features.descriptors, count * SIFTCU_DESCRIPTOR_BYTES, features.results);
        require_same_frame(got, wanted[i], i);
        siftcu_release(kept[i]);
    }
}
END_TEST

START_TEST(keeping_nothing_is_refused)
{
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(100, true));
    siftcu_matcher *matcher = new_matcher(test_context(), (siftcu_matcher_params)SIFTCU_MATCHER_DEFAULTS);
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(100, true), 1);
    const siftcu_kept *kept;
    require_failure(siftcu_extractor_keep(extractor, &kept, &err), SIFTCU_ERROR_ARGUMENT, "keep");
    require_failure(siftcu_matcher_keep(matcher, &kept, &err), SIFTCU_ERROR_ARGUMENT, "keep");
    require_failure(siftcu_tracker_keep(tracker, &kept, &err), SIFTCU_ERROR_ARGUMENT, "keep");
    ck_assert_ptr_null(kept);
}
END_TEST

void add_keeping_suite(void)
{
    begin_suite("keeping");
    add_test(ON_BOTH, features_outlast_later_images_and_their_extractor, 2);
    add_test(ON_BOTH, a_released_buffer_is_used_again, 1);
    add_test(ON_BOTH, host_results_outlast_their_context, 2);
    add_test(ON_BOTH, matches_are_kept, 2);
    add_test(ON_BOTH, points_are_kept, 2);
    add_test(ON_BOTH, keeping_nothing_is_refused, 1);
}
