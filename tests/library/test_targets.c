/* Finding a flat object in every frame. */
#include "tests/library/clip.h"
#include "tests/library/suites.h"

/* Targets are these parts of scene 1. */
static const box poster = {70, 50, 100, 80}, sign = {20, 30, 70, 90};

static void aim_at(siftcu_tracker *tracker, box area)
{
    const picture part = crop_picture(scene(1, no_motion), area);
    const siftcu_image image = picture_image(part);
    require_ok(siftcu_tracker_set_target(tracker, &image, &err));
    memset(part.pixels, 0, (size_t)part.width * part.height);
}

static clip *new_clip_with_poster(void)
{
    clip *video = new_clip(BUDGET);
    aim_at(video->tracker, poster);
    return video;
}

static position corner_of(siftcu_tracked_frame frame, int corner)
{
    return (position){frame.target_corners[corner][0], frame.target_corners[corner][1]};
}

static void require_target(siftcu_tracked_frame frame, box area, motion by, const char *what)
{
    require(frame.target.found, "%s: not found among %d pairs", what, frame.target.pairs);
    for (int i = 0; i < 4; i++) {
        const position own = {(float)(i == 1 || i == 2 ? area.width : 0) - 0.5f,
                              (float)(i >= 2 ? area.height : 0) - 0.5f};
        const position truth =
            carry_position((position){own.x + (float)area.left, own.y + (float)area.top}, no_motion, by);
        const position got = corner_of(frame, i), mapped = apply_homography(frame.target.matrix, own);
        require(distance_between(got, truth) < 0.6f && distance_between(got, mapped) < 0.01f,
                "%s: corner %d is at (%.2f, %.2f), by the matrix (%.2f, %.2f), not (%.2f, %.2f); %d inliers of %d",
                what, i, got.x, got.y, mapped.x, mapped.y, truth.x, truth.y, frame.target.inliers, frame.target.pairs);
    }
}

static void require_no_target(siftcu_tracked_frame frame, const char *what)
{
    require_same_fit(frame.target, (siftcu_fit){.pairs = frame.target.pairs}, what, frame.target.found);
}

static const motion poses[] = {
    {0.0f, 1.0f, {0.0f, 0.0f}},   {0.7f, 1.0f, {10.3f, -6.6f}}, {-2.6f, 1.4f, {0.0f, 0.0f}},
    {0.2f, 0.7f, {-20.0f, 9.0f}}, {0.0f, 1.0f, {85.0f, 0.0f}},
};

START_TEST(a_target_is_found_at_its_corners)
{
    require_target(show(new_clip_with_poster(), scene(1, poses[_i])), poster, poses[_i], "posed");
}
END_TEST

START_TEST(a_still_target_is_steady_under_noise)
{
    enum { FRAMES = 16 };
    const picture still = scene(1, poses[1]);
    clip *video = new_clip_with_poster();
    float travel = 0.0f;
    for (int f = 0; f < FRAMES; f++) {
        require_target(show(video, roughen_picture(still, 6, f)), poster, poses[1], "under noise");
        for (int i = 0; f && i < 4; i++)
            travel += distance_between(corner_of(video->frames[f], i), corner_of(video->frames[f - 1], i));
    }
    const float jitter = travel / (4 * (FRAMES - 1));
    require(jitter < 0.04f, "a corner moves %.3f px a frame", jitter);
}
END_TEST

START_TEST(a_creeping_target_is_not_held_back)
{
    clip *video = new_clip_with_poster();
    for (int f = 0; f < 16; f++) {
        const motion creep = {0.0f, 1.0f, {0.1f * (float)f, 0.0f}};
        require_target(show(video, roughen_picture(scene(1, creep), 3, f)), poster, creep, "creeping");
    }
}
END_TEST

START_TEST(a_target_leaves_and_is_found_again)
{
    const picture present = scene(1, no_motion);
    clip *video = new_clip_with_poster();
    require_target(show(video, present), poster, no_motion, "at first");
    require_no_target(show(video, fill_box(present, poster, 128)), "covered, found");
    require_no_target(show(video, blank_scene(0)), "in a blank frame, found");
    require_no_target(show(video, scene(2, no_motion)), "in another scene, found");
    require_target(show(video, scene(1, poses[1])), poster, poses[1], "back again");
}
END_TEST

START_TEST(a_target_changes_from_the_next_frame_submitted)
{
    enum { FRAMES = 4, ROUNDS = 2 };
    const box *const aims[FRAMES] = {NULL, &poster, &sign, NULL};
    clip *aimless = new_clip(BUDGET);
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), FRAMES);
    for (int first = 0; first < ROUNDS * FRAMES; first += FRAMES) {
        for (int i = 0; i < FRAMES; i++) {
            if (aims[i])
                aim_at(tracker, *aims[i]);
            else
                require_ok(siftcu_tracker_set_target(tracker, NULL, &err));
            submit_frame(tracker, picture_image(scene(1, slow_pan(first + i))));
        }
        for (int i = 0; i < FRAMES; i++) {
            siftcu_tracked_frame frame = receive_frame(tracker);
            if (aims[i]) {
                require_target(frame, *aims[i], slow_pan(first + i), "in flight");
                frame.target = (siftcu_fit){0};
                frame.surface_count = 0;
            }
            require_same_frame(frame, show(aimless, scene(1, slow_pan(first + i))), first + i);
        }
    }
}
END_TEST

START_TEST(a_target_outlasts_restarts_and_changes_of_size)
{
    const picture whole = scene(1, no_motion);
    clip *video = new_clip_with_poster();
    show(video, whole);
    siftcu_tracker_restart(video->tracker);
    require_target(show(video, whole), poster, no_motion, "restarted");
    require_no_target(show(video, flat_picture(1, 1, 0)), "in one pixel, found");
    require_target(show(video, crop_picture(whole, (box){0, 0, 191, 143})), poster, no_motion, "resized");
}
END_TEST

START_TEST(a_target_may_be_part_of_a_frame)
{
    const siftcu_image frame = place_picture(scene(1, no_motion), _i ? SIFTCU_MEMORY_DEVICE : SIFTCU_MEMORY_HOST);
    siftcu_image part = frame;
    part.pixels = (const uint8_t *)frame.pixels + (ptrdiff_t)poster.top * WIDTH + poster.left;
    part.width = poster.width;
    part.height = poster.height;
    part.stride = WIDTH;
    clip *video = new_clip(BUDGET);
    require_ok(siftcu_tracker_set_target(video->tracker, &part, &err));
    require_target(show_image(video, frame), poster, no_motion, "in its own frame");
}
END_TEST

START_TEST(a_blank_target_is_refused_and_the_last_one_stays)
{
    const siftcu_image blank = picture_image(_i ? flat_picture(1, 1, 9) : blank_scene(128));
    clip *video = new_clip_with_poster();
    require_failure(siftcu_tracker_set_target(video->tracker, &blank, &err), SIFTCU_ERROR_ARGUMENT,
                    "too little detail");
    require_target(show(video, scene(1, no_motion)), poster, no_motion, "after a refusal");
}
END_TEST

void add_targets_suite(void)
{
    begin_suite("targets");
    add_test(ON_BOTH, a_target_is_found_at_its_corners, COUNT_OF(poses));
    add_test(ON_BOTH, a_still_target_is_steady_under_noise, 1);
    add_test(ON_BOTH, a_creeping_target_is_not_held_back, 1);
    add_test(ON_BOTH, a_target_leaves_and_is_found_again, 1);
    add_test(ON_BOTH, a_target_changes_from_the_next_frame_submitted, 1);
    add_test(ON_BOTH, a_target_outlasts_restarts_and_changes_of_size, 1);
    add_test(ON_BOTH, a_target_may_be_part_of_a_frame, 2);
    add_test(ON_BOTH, a_blank_target_is_refused_and_the_last_one_stays, 2);
}
