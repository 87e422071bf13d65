/* No point is found or tracked where a mask is 0. */
#include "tests/library/clip.h"
#include "tests/library/suites.h"

static const box hole = {90, 0, 150, 130};

/* Any value but 0 allows. */
static picture mask_without(box area)
{
    return fill_box(noise_picture(WIDTH, HEIGHT, 1, 255, 1), area, 0);
}

static siftcu_features first_outside(siftcu_features all, box area, int most)
{
    siftcu_keypoint *keypoints = scratch_alloc(most, sizeof *keypoints);
    uint8_t *descriptors = scratch_alloc(most, SIFTCU_DESCRIPTOR_BYTES);
    int count = 0;
    for (int i = 0; i < all.count && count < most; i++) {
        if (is_within((position){all.keypoints[i].x, all.keypoints[i].y}, area, -0.01f))
            continue;
        keypoints[count] = all.keypoints[i];
        memcpy(descriptors + (size_t)count++ * SIFTCU_DESCRIPTOR_BYTES, descriptor_of(all, i), SIFTCU_DESCRIPTOR_BYTES);
    }
    all.count = count;
    all.keypoints = keypoints;
    all.descriptors = descriptors;
    return all;
}

START_TEST(each_image_has_its_own_mask_applied_before_the_budget)
{
    enum { FEW = 40 };
    const box areas[] = {hole, {0, 60, WIDTH, 50}};
    const picture source = scene(1, no_motion);
    const siftcu_features all = extract_once(extraction(0, _i), source);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(FEW, _i));
    const siftcu_features unmasked = extract_picture(extractor, source);
    for (int i = 0; i < COUNT_OF(areas); i++)
        require_same_features(extract_image(extractor, masked(source, picture_image(mask_without(areas[i])))),
                              first_outside(all, areas[i], FEW), "masked");
    ck_assert_int_eq(extract_image(extractor, masked(source, picture_image(blank_scene(0)))).count, 0);
    require_same_features(extract_picture(extractor, source), unmasked, "with the mask gone");
}
END_TEST

/* The padding is 0, so that reading it would lose points. */
static siftcu_image lay_out(picture mask, bool bottom_up, siftcu_memory memory)
{
    const ptrdiff_t pitch = WIDTH + 13;
    const picture padded = flat_picture((int)pitch, HEIGHT, 0);
    for (ptrdiff_t y = 0; y < HEIGHT; y++)
        memcpy(padded.pixels + (bottom_up ? HEIGHT - 1 - y : y) * pitch, mask.pixels + y * WIDTH, WIDTH);
    siftcu_image image = place_picture(padded, memory);
    image.width = WIDTH;
    image.stride = bottom_up ? -pitch : pitch;
    image.pixels = (const uint8_t *)image.pixels + (bottom_up ? (HEIGHT - 1) * pitch : 0);
    return image;
}

START_TEST(a_masks_layout_makes_no_difference)
{
    const picture mask = mask_without(hole), source = scene(1, no_motion);
    const siftcu_image packed = picture_image(mask),
                       other = lay_out(mask, _i & 1, _i & 2 ? SIFTCU_MEMORY_DEVICE : SIFTCU_MEMORY_HOST);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(BUDGET, true));
    const siftcu_features got = extract_image(extractor, masked(source, other));
    require_same_features(got, extract_image(extractor, masked(source, packed)), "laid out otherwise");

    clip *tested = new_clip(BUDGET), *wanted = new_clip(BUDGET);
    for (int f = 0; f < 3; f++) {
        const picture frame = scene(1, slow_pan(4 * f));
        require_same_frame(show_image(tested, masked(frame, other)), show_image(wanted, masked(frame, packed)), f);
    }
}
END_TEST

/* The scene swings into the mask and back. */
START_TEST(a_track_ends_where_it_enters_the_mask)
{
    enum { FEW = 100, TURN = 8, PACE = 4 };
    const box bar = {150, 0, 90, HEIGHT}, entering = {bar.left - TURN * PACE + 2, 0, TURN * PACE - 2, HEIGHT};
    const siftcu_image mask = picture_image(mask_without(bar));
    clip *video = new_clip(FEW);
    for (int f = 0; f <= 2 * TURN; f++) {
        const motion swing = {0.0f, 1.0f, {PACE * (TURN - fabsf((float)(f - TURN))), 0.0f}};
        const siftcu_tracked_frame frame = show_image(video, masked(scene(1, swing), mask));
        require(frame.count == FEW && !count_within(frame, bar, 0.0f), "frame %d: %d points, %d of them masked", f,
                frame.count, count_within(frame, bar, 0.0f));
    }
    const siftcu_tracked_frame first = video->frames[0], last = video->frames[video->length - 1];
    const survival entered = measure_survival(first, no_motion, last, no_motion, entering);
    require(entered.count > 5 && !entered.kept, "of those that entered: %s", entered.text);
    require_survival(measure_survival(first, no_motion, last, no_motion, (box){0, 0, entering.left - 4, HEIGHT}), 0.75f,
                     "the rest");
}
END_TEST

START_TEST(frames_in_flight_keep_their_own_masks)
{
    enum { FRAMES = 6, BAR = WIDTH / FRAMES };
    const picture source = scene(1, no_motion);
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), FRAMES);
    for (int f = 0; f < FRAMES; f++)
        submit_frame(tracker, masked(source, picture_image(mask_without((box){f * BAR, 0, BAR, HEIGHT}))));
    for (int f = 0; f < FRAMES; f++) {
        const siftcu_tracked_frame frame = receive_frame(tracker);
        /* The bars that were masked before are left out: their new tracks are still on trial. */
        for (int bar = f; bar < FRAMES; bar++) {
            const int count = count_within(frame, (box){bar * BAR, 0, BAR, HEIGHT}, 0.0f);
            require((count == 0) == (bar == f), "frame %d has %d points in bar %d", f, count, bar);
        }
    }
}
END_TEST

START_TEST(a_bad_mask_is_refused_and_harms_nothing)
{
    const picture source = scene(1, slow_pan(OPENING));
    const siftcu_image small = masked(source, picture_image(flat_picture(64, 48, 1)));
    siftcu_image colour = picture_image(source);
    colour.format = SIFTCU_FORMAT_RGB8;
    const siftcu_image coloured = masked(source, colour);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(BUDGET, true));
    require_failure(siftcu_extractor_submit(extractor, &small, &err), SIFTCU_ERROR_ARGUMENT,
                    "64x48, but the image is 240x180");
    require_failure(siftcu_extractor_submit(extractor, &coloured, &err), SIFTCU_ERROR_ARGUMENT, "8-bit grey");

    clip *video = new_clip(BUDGET);
    show_opening(video);
    require_failure(siftcu_tracker_submit(video->tracker, &small, &err), SIFTCU_ERROR_ARGUMENT,
                    "64x48, but the image is 240x180");
    ck_assert_int_gt(show_expecting(video, source, SIFTCU_MOTION_OK).matched, BUDGET / 2);
}
END_TEST

void add_masks_suite(void)
{
    begin_suite("masks");
    add_test(ON_BOTH, each_image_has_its_own_mask_applied_before_the_budget, 2);
    add_test(ON_BOTH, a_masks_layout_makes_no_difference, 4);
    add_test(ON_BOTH, a_track_ends_where_it_enters_the_mask, 1);
    add_test(ON_BOTH, frames_in_flight_keep_their_own_masks, 1);
    add_test(ON_BOTH, a_bad_mask_is_refused_and_harms_nothing, 1);
}
