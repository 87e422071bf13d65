/* Bad values and calls out of order are refused by name, and harm nothing. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"

START_TEST(bad_context_params_are_refused)
{
    const siftcu_context_params good = SIFTCU_CONTEXT_DEFAULTS;
    siftcu_context *context;
#define REFUSE(change, words)                                                                                          \
    require_refusal(good, change, siftcu_context_create(&context, &bad, &err), ARGUMENT, words)
    REFUSE(size = 0, "siftcu_context_params");
    REFUSE(size = sizeof good + 8, "no newer");
    REFUSE(backend = 3, "back end");
    REFUSE(device = -1, "device");
    REFUSE(threads = -1, "threads");
    REFUSE(threads = 1 << 20, "threads");
#undef REFUSE
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(bad_extractor_params_are_refused)
{
    const siftcu_extractor_params good = SIFTCU_EXTRACTOR_DEFAULTS;
    siftcu_extractor *extractor;
#define REFUSE(change, status, words)                                                                                  \
    require_refusal(good, change, siftcu_extractor_create(&extractor, test_context(), &bad, &err), status, words)
    REFUSE(max_features = -1, ARGUMENT, "max_features");
    REFUSE(max_features = SIFTCU_MAX_FEATURES + 1, LIMIT, "4194304");
    REFUSE(max_orientations = 0, ARGUMENT, "max_orientations");
    REFUSE(max_orientations = SIFTCU_MAX_ORIENTATIONS + 1, ARGUMENT, "max_orientations");
    REFUSE(upscale = 4, ARGUMENT, "upscale");
    REFUSE(descriptor = 2, ARGUMENT, "descriptor");
    REFUSE(contrast = -0.1f, ARGUMENT, "contrast");
    REFUSE(contrast = NAN, ARGUMENT, "contrast");
    REFUSE(edge = 1.0f, ARGUMENT, "edge");
    REFUSE(edge = INFINITY, ARGUMENT, "edge");
    REFUSE(results = 2, ARGUMENT, "memory");
#undef REFUSE
    ck_assert_ptr_null(extractor);
}
END_TEST

START_TEST(bad_images_are_refused_and_the_extractor_still_works)
{
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(50, true));
    const siftcu_image good = picture_image(texture_picture(100, 80, 1));
    const siftcu_features wanted = extract_image(extractor, good);
    siftcu_image deep = good, wide = good;
    deep.format = SIFTCU_FORMAT_GREY16;
    wide.width = SIFTCU_MAX_SIDE;
#define REFUSE(image, change, status, words)                                                                           \
    require_refusal(image, change, siftcu_extractor_submit(extractor, &bad, &err), status, words)
    REFUSE(good, pixels = NULL, ARGUMENT, "no pixels");
    REFUSE(good, width = 0, ARGUMENT, "0x80");
    REFUSE(good, height = -1, ARGUMENT, "100x-1");
    REFUSE(good, width = INT32_MAX, LIMIT, "24576");
    REFUSE(wide, height = SIFTCU_MAX_SIDE, LIMIT, "200 megapixels");
    REFUSE(good, stride = 99, ARGUMENT, "stride");
    REFUSE(good, stride = -99, ARGUMENT, "stride");
    REFUSE(deep, stride = 201, ARGUMENT, "aligned");
    REFUSE(deep, pixels = (const char *)good.pixels + 1, ARGUMENT, "aligned");
    REFUSE(good, format = 7, ARGUMENT, "format");
    REFUSE(good, memory = 2, ARGUMENT, "memory");
    REFUSE(good, black = 255.0f, ARGUMENT, "white");
    REFUSE(good, white = INFINITY, ARGUMENT, "white");
#undef REFUSE
    require_same_features(extract_image(extractor, good), wanted, "after refusals");
}
END_TEST

START_TEST(extractor_calls_out_of_order_are_refused)
{
    const siftcu_image image = picture_image(texture_picture(100, 80, 1));
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(50, true));
    const siftcu_features *features;
    const siftcu_level *level;
    require_failure(siftcu_extractor_wait(extractor, &features, &err), SIFTCU_ERROR_ARGUMENT, "no image");
    require_failure(siftcu_extractor_read_level(extractor, 0, &level, &err), SIFTCU_ERROR_ARGUMENT, "no level");
    require_ok(siftcu_extractor_submit(extractor, &image, &err));
    require_failure(siftcu_extractor_submit(extractor, &image, &err), SIFTCU_ERROR_ARGUMENT, "wait");
    require_ok(siftcu_extractor_wait(extractor, &features, &err));
    ck_assert_int_eq(features->count, 50);
    const int levels = siftcu_extractor_count_levels(extractor);
    require_failure(siftcu_extractor_read_level(extractor, levels, &level, &err), SIFTCU_ERROR_ARGUMENT, "no level");
    ck_assert_int_eq(siftcu_extractor_read_level(extractor, -1, &level, NULL), SIFTCU_ERROR_ARGUMENT);
}
END_TEST

START_TEST(bad_matcher_arguments_are_refused)
{
    const siftcu_matcher_params params = SIFTCU_MATCHER_DEFAULTS;
    siftcu_matcher *matcher;
#define REFUSE(change, words)                                                                                          \
    require_refusal(params, change, siftcu_matcher_create(&matcher, test_context(), &bad, &err), ARGUMENT, words)
    REFUSE(ratio = 0.0f, "ratio");
    REFUSE(ratio = 1.01f, "ratio");
    REFUSE(ratio = NAN, "ratio");
    REFUSE(results = 2, "memory");
#undef REFUSE

    matcher = new_matcher(test_context(), params);
    const siftcu_features empty = SIFTCU_FEATURES_DEFAULTS;
    const siftcu_match *matches;
#define REFUSE(change, status, words)                                                                                  \
    require_refusal(empty, change, siftcu_match_features(matcher, &empty, &bad, &matches, &err), status, words)
    REFUSE(count = -1, ARGUMENT, "-1");
    REFUSE(count = 1, ARGUMENT, "no descriptors");
    REFUSE(count = SIFTCU_MAX_FEATURES + 1, LIMIT, "4194304");
    REFUSE(memory = 2, ARGUMENT, "memory");
#undef REFUSE
}
END_TEST

START_TEST(bad_tracker_arguments_are_refused)
{
    const siftcu_tracker_params good = SIFTCU_TRACKER_DEFAULTS;
    const siftcu_extractor_params negative = extraction(-1, false);
    siftcu_tracker *tracker;
#define REFUSE(change, words)                                                                                          \
    require_refusal(good, change, siftcu_tracker_create(&tracker, test_context(), &bad, &err), ARGUMENT, words)
    REFUSE(ratio = 2.0f, "ratio");
    REFUSE(frames_in_flight = 0, "frames_in_flight");
    REFUSE(frames_in_flight = SIFTCU_MAX_IN_FLIGHT + 1, "frames_in_flight");
    REFUSE(extraction = &negative, "max_features");
#undef REFUSE
    ck_assert_ptr_null(tracker);

    const siftcu_image image = picture_image(texture_picture(100, 80, 1));
    const siftcu_tracked_frame *frame;
    tracker = new_tracker(test_context(), extraction(50, true), 1);
    require_failure(siftcu_tracker_receive(tracker, &frame, &err), SIFTCU_ERROR_ARGUMENT, "no frame");
    require_ok(siftcu_tracker_submit(tracker, &image, &err));
    require_failure(siftcu_tracker_submit(tracker, &image, &err), SIFTCU_ERROR_ARGUMENT, "in flight");
    ck_assert_int_eq(receive_frame(tracker).count, 50);
}
END_TEST

START_TEST(a_shorter_struct_takes_defaults_for_the_rest)
{
    const picture source = texture_picture(100, 80, 1);
    siftcu_extractor_params older = extraction(50, true);
    older.size = offsetof(siftcu_extractor_params, descriptor);
    older.contrast = NAN;
    require_same_features(extract_once(older, source), extract_once(extraction(50, true), source), "an older struct");
}
END_TEST

START_TEST(names_are_given_and_null_is_accepted)
{
    ck_assert_str_ne(siftcu_version(), "");
    ck_assert_str_eq(siftcu_stage_name(SIFTCU_STAGE_TRACK), "track");
    ck_assert_ptr_null(siftcu_stage_name(SIFTCU_STAGE_COUNT));
    ck_assert_int_eq(siftcu_pixel_size(SIFTCU_FORMAT_BGR8), 3);
    ck_assert_int_eq(siftcu_pixel_size((siftcu_format)(SIFTCU_FORMAT_BGRA8 + 1)), 0);
    siftcu_free(test_context(), SIFTCU_MEMORY_HOST, NULL);
    siftcu_context_destroy(NULL);
    siftcu_extractor_destroy(NULL);
    siftcu_matcher_destroy(NULL);
    siftcu_tracker_destroy(NULL);
}
END_TEST

#define REFUSE_NULL(function, ...)                                                                                     \
    require_failure(function(__VA_ARGS__, &err), SIFTCU_ERROR_ARGUMENT, "must not be NULL")

START_TEST(null_is_refused_by_a_context)
{
    siftcu_context *context = test_context();
    void *memory;
    char byte;
    REFUSE_NULL(siftcu_count_cuda_devices, NULL);
    REFUSE_NULL(siftcu_context_create, NULL, NULL);
    REFUSE_NULL(siftcu_alloc, NULL, SIFTCU_MEMORY_HOST, 1, &memory);
    REFUSE_NULL(siftcu_alloc, context, SIFTCU_MEMORY_HOST, 1, NULL);
    REFUSE_NULL(siftcu_copy, NULL, &byte, "", 1);
    REFUSE_NULL(siftcu_copy, context, NULL, "", 1);
    REFUSE_NULL(siftcu_copy, context, &byte, NULL, 1);
    REFUSE_NULL(siftcu_copy_rows, context, &byte, NULL, 2, 1, 2);
    REFUSE_NULL(siftcu_wait_for_stream, NULL, NULL);
    REFUSE_NULL(siftcu_wait_for_device, NULL);
    require_ok(siftcu_copy(context, NULL, NULL, 0, &err));
    ck_assert_ptr_null(siftcu_context_describe(NULL));
}
END_TEST

START_TEST(null_is_refused_by_an_extractor_and_loses_no_image)
{
    const siftcu_image image = picture_image(texture_picture(80, 60, 1));
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(10, true)), *unmade;
    const siftcu_features *features;
    const siftcu_level *level;
    const siftcu_kept *kept;
    float end;
    REFUSE_NULL(siftcu_find_range, NULL, &end, &end);
    REFUSE_NULL(siftcu_find_range, &image, NULL, &end);
    REFUSE_NULL(siftcu_find_range, &image, &end, NULL);
    REFUSE_NULL(siftcu_extractor_create, NULL, test_context(), NULL);
    REFUSE_NULL(siftcu_extractor_create, &unmade, NULL, NULL);
    REFUSE_NULL(siftcu_extract, NULL, &image, &features);
    REFUSE_NULL(siftcu_extract, extractor, NULL, &features);
    REFUSE_NULL(siftcu_extract, extractor, &image, NULL);
    REFUSE_NULL(siftcu_extractor_submit, NULL, &image);
    REFUSE_NULL(siftcu_extractor_submit, extractor, NULL);
    require_ok(siftcu_extractor_submit(extractor, &image, &err));
    REFUSE_NULL(siftcu_extractor_wait, NULL, &features);
    REFUSE_NULL(siftcu_extractor_wait, extractor, NULL);
    require_ok(siftcu_extractor_wait(extractor, &features, &err));
    ck_assert_int_eq(features->count, 10);
    REFUSE_NULL(siftcu_extractor_read_level, NULL, 0, &level);
    REFUSE_NULL(siftcu_extractor_read_level, extractor, 0, NULL);
    REFUSE_NULL(siftcu_extractor_keep, NULL, &kept);
    REFUSE_NULL(siftcu_extractor_keep, extractor, NULL);
}
END_TEST

START_TEST(null_is_refused_by_a_matcher_and_a_fitter)
{
    siftcu_context *context = test_context();
    const siftcu_features set = extract_once(extraction(10, true), texture_picture(80, 60, 1));
    siftcu_matcher *matcher = new_matcher(context, (siftcu_matcher_params)SIFTCU_MATCHER_DEFAULTS), *unmade;
    const siftcu_match *matches;
    const siftcu_kept *kept;
    REFUSE_NULL(siftcu_matcher_create, NULL, context, NULL);
    REFUSE_NULL(siftcu_matcher_create, &unmade, NULL, NULL);
    REFUSE_NULL(siftcu_match_features, NULL, &set, &set, &matches);
    REFUSE_NULL(siftcu_match_features, matcher, NULL, &set, &matches);
    REFUSE_NULL(siftcu_match_features, matcher, &set, NULL, &matches);
    REFUSE_NULL(siftcu_match_features, matcher, &set, &set, NULL);
    require_ok(siftcu_match_features(matcher, &set, &set, &matches, &err));
    REFUSE_NULL(siftcu_matcher_keep, NULL, &kept);
    REFUSE_NULL(siftcu_matcher_keep, matcher, NULL);

    const siftcu_memory host = SIFTCU_MEMORY_HOST;
    const siftcu_pair pair = {0};
    const siftcu_fitted *fitted;
    siftcu_fitter *fitter;
    siftcu_model model;
    siftcu_fit fit;
    REFUSE_NULL(siftcu_fitter_create, NULL, context, NULL);
    REFUSE_NULL(siftcu_fitter_create, &fitter, NULL, NULL);
    require_ok(siftcu_fitter_create(&fitter, context, NULL, &err));
    REFUSE_NULL(siftcu_fitter_fit_pairs, NULL, NULL, &pair, 1, &fitted);
    REFUSE_NULL(siftcu_fitter_fit_pairs, fitter, NULL, &pair, 1, NULL);
    require_failure(siftcu_fitter_fit_pairs(fitter, NULL, NULL, 1, &fitted, &err), SIFTCU_ERROR_ARGUMENT, "pairs");
    REFUSE_NULL(siftcu_fitter_fit_matches, NULL, NULL, &set, &set, matches, host, &fitted);
    REFUSE_NULL(siftcu_fitter_fit_matches, fitter, NULL, NULL, &set, matches, host, &fitted);
    REFUSE_NULL(siftcu_fitter_fit_matches, fitter, NULL, &set, NULL, matches, host, &fitted);
    REFUSE_NULL(siftcu_fitter_fit_matches, fitter, NULL, &set, &set, NULL, host, &fitted);
    REFUSE_NULL(siftcu_fitter_fit_matches, fitter, NULL, &set, &set, matches, host, NULL);
    siftcu_fitter_destroy(fitter);
    REFUSE_NULL(siftcu_fit_pairs, NULL, NULL, &pair, 1, &fit, NULL);
    REFUSE_NULL(siftcu_fit_pairs, context, NULL, &pair, 1, NULL, NULL);
    REFUSE_NULL(siftcu_fit_simplest, NULL, NULL, &pair, 1, &model, &fit, NULL);
    REFUSE_NULL(siftcu_fit_simplest, context, NULL, &pair, 1, NULL, &fit, NULL);
    REFUSE_NULL(siftcu_fit_simplest, context, NULL, &pair, 1, &model, NULL, NULL);
}
END_TEST

START_TEST(null_is_refused_by_a_tracker_and_loses_no_frame)
{
    const siftcu_image image = picture_image(texture_picture(80, 60, 1));
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(10, true), 1), *unmade;
    const siftcu_tracked_frame *frame;
    const siftcu_kept *kept;
    REFUSE_NULL(siftcu_tracker_create, NULL, test_context(), NULL);
    REFUSE_NULL(siftcu_tracker_create, &unmade, NULL, NULL);
    const siftcu_choice choice = {0, 40, 30};
    const float corners[8] = {0, 0, 40, 0, 40, 30, 0, 30};
    REFUSE_NULL(siftcu_tracker_add_points, NULL, &choice, 1);
    REFUSE_NULL(siftcu_tracker_remove_points, NULL, &choice.id, 1);
    REFUSE_NULL(siftcu_tracker_add_region, NULL, 0, corners);
    REFUSE_NULL(siftcu_tracker_add_region, tracker, 0, NULL);
    REFUSE_NULL(siftcu_tracker_add_target, NULL, 0, &image);
    REFUSE_NULL(siftcu_tracker_add_target, tracker, 0, NULL);
    REFUSE_NULL(siftcu_tracker_remove_surface, NULL, 0);
    REFUSE_NULL(siftcu_tracker_set_target, NULL, &image);
    REFUSE_NULL(siftcu_tracker_submit, NULL, &image);
    REFUSE_NULL(siftcu_tracker_submit, tracker, NULL);
    submit_frame(tracker, image);
    REFUSE_NULL(siftcu_tracker_receive, NULL, &frame);
    REFUSE_NULL(siftcu_tracker_receive, tracker, NULL);
    ck_assert_int_eq(receive_frame(tracker).status, SIFTCU_MOTION_FIRST);
    REFUSE_NULL(siftcu_tracker_keep, NULL, &kept);
    REFUSE_NULL(siftcu_tracker_keep, tracker, NULL);
}
END_TEST

void add_arguments_suite(void)
{
    begin_suite("arguments");
    add_test(ON_BOTH, null_is_refused_by_a_context, 1);
    add_test(ON_BOTH, null_is_refused_by_an_extractor_and_loses_no_image, 1);
    add_test(ON_BOTH, null_is_refused_by_a_matcher_and_a_fitter, 1);
    add_test(ON_BOTH, null_is_refused_by_a_tracker_and_loses_no_frame, 1);
    add_test(ON_CPU, bad_context_params_are_refused, 1);
    add_test(ON_BOTH, bad_extractor_params_are_refused, 1);
    add_test(ON_BOTH, bad_images_are_refused_and_the_extractor_still_works, 1);
    add_test(ON_BOTH, extractor_calls_out_of_order_are_refused, 1);
    add_test(ON_BOTH, bad_matcher_arguments_are_refused, 1);
    add_test(ON_BOTH, bad_tracker_arguments_are_refused, 1);
    add_test(ON_BOTH, a_shorter_struct_takes_defaults_for_the_rest, 1);
    add_test(ON_BOTH, names_are_given_and_null_is_accepted, 1);
}
