/* Pictures and counts of features near the stated limits. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"

#include <stdio.h>

static const int huge_shapes[][2] = {{12000, 9000}, {SIFTCU_MAX_SIDE, SIFTCU_MAX_PIXELS / SIFTCU_MAX_SIDE}};

/* A machine may lack the gigabytes, and must then say so. */
START_TEST(a_huge_picture_is_searched_to_its_far_corner)
{
    enum { SIDE = 96 };
    const picture huge = flat_picture(huge_shapes[_i][0], huge_shapes[_i][1], 128);
    const picture corner = blob_picture(SIDE, SIDE, &(blob){{48.0f, 48.0f}, 5.0f, 4.0f, 0.5f, 0.4f}, 1);
    for (ptrdiff_t y = 0; y < SIDE; y++)
        memcpy(huge.pixels + (huge.height - SIDE + y + 1) * huge.width - SIDE, corner.pixels + y * SIDE, SIDE);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(1, false));
    const siftcu_image image = picture_image(huge);
    const siftcu_features *features;
    siftcu_error err;
    const siftcu_status status = siftcu_extract(extractor, &image, &features, &err);
    if (status == SIFTCU_OK) {
        ck_assert_int_eq(features->count, 1);
        ck_assert_float_eq_tol(features->keypoints[0].x, (float)huge.width - 48.0f, 0.2f);
        ck_assert_float_eq_tol(features->keypoints[0].y, (float)huge.height - 48.0f, 0.2f);
    } else {
        require(status == SIFTCU_ERROR_MEMORY && strstr(err.message, " MB of "), "status %d: %s", status, err.message);
        printf("%s\n", err.message);
    }
    ck_assert_int_eq(extract_picture(extractor, corner).count, 1);
}
END_TEST

/* Its pixels are far too few to be read, so the refusal comes before any work. */
START_TEST(a_picture_past_the_limits_is_refused_unread)
{
    static const int shapes[][2] = {{SIFTCU_MAX_SIDE + 1, 1}, {1, SIFTCU_MAX_SIDE + 1}, {14143, 14143}, {65536, 65536}};
    static const char limit[] = "24576 pixels a side and 200 megapixels";
    const picture small = texture_picture(64, 64, 1);
    const siftcu_image image = picture_image((picture){shapes[_i][0], shapes[_i][1], small.pixels});
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(100, true));
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(100, true), 1);
    require_failure(siftcu_extractor_submit(extractor, &image, &err), SIFTCU_ERROR_LIMIT, limit);
    require_failure(siftcu_tracker_submit(tracker, &image, &err), SIFTCU_ERROR_LIMIT, limit);
    require_failure(siftcu_tracker_add_target(tracker, 1, &image, &err), SIFTCU_ERROR_LIMIT, limit);
    require_failure(siftcu_tracker_set_target(tracker, &image, &err), SIFTCU_ERROR_LIMIT, limit);
    ck_assert_uint_eq(siftcu_extractor_device_bytes(extractor) + siftcu_tracker_device_bytes(tracker), 0);
    ck_assert_int_gt(extract_picture(extractor, small).count, 0);
    ck_assert_int_gt(track_picture(tracker, small).count, 0);
}
END_TEST

START_TEST(a_million_features_are_kept)
{
    const picture dots = dot_picture(2200, 2200, 4);
    const siftcu_features all = extract_once(extraction(0, true), dots);
    ck_assert_int_gt(all.count, 1000000);
    siftcu_features last = all;
    last.count = 1000;
    last.keypoints += all.count - last.count;
    last.descriptors = descriptor_of(all, all.count - last.count);
    require_sound_features(last, dots);
}
END_TEST

void add_limits_suite(void)
{
    begin_suite("limits");
    add_test(ON_BOTH, a_picture_past_the_limits_is_refused_unread, 4);
    begin_suite("huge-image");
    add_test(ON_CPU, a_huge_picture_is_searched_to_its_far_corner, 1);
    add_test(ON_CUDA, a_huge_picture_is_searched_to_its_far_corner, COUNT_OF(huge_shapes));
    add_test(ON_BOTH, a_million_features_are_kept, 1);
}
