/* Which tracks get a frame's points. */
#include "tests/library/clip.h"
#include "tests/library/suites.h"

static const int budgets[] = {1, 2, 100};

START_TEST(the_budget_is_spent_and_old_tracks_come_first)
{
    const int budget = budgets[_i];
    clip *video = new_clip(budget);
    show_opening(video);
    int matched = 0;
    for (int f = 0; f < OPENING; f++) {
        require(video->frames[f].count == budget, "frame %d: %d points, not %d", f, video->frames[f].count, budget);
        matched += video->frames[f].matched;
    }
    require(matched >= 0.7 * budget * (OPENING - 1), "%d links over %d frames of %d points", matched, OPENING, budget);
}
END_TEST

START_TEST(no_budget_gives_more_points)
{
    const siftcu_tracked_frame frame = show_opening(new_clip(0));
    require(frame.count > 1.5 * BUDGET && frame.matched > 0.8 * frame.count, "%d of %d points matched", frame.matched,
            frame.count);
}
END_TEST

static const box left_half = {0, 0, WIDTH / 2, HEIGHT}, right_half = {WIDTH / 2, 0, WIDTH / 2, HEIGHT};

static picture with_faint_left(picture source)
{
    return paste_picture(source, dim_picture(crop_picture(source, left_half), 0.5f), 0, 0);
}

START_TEST(stronger_features_do_not_displace_old_tracks)
{
    const picture whole = with_faint_left(scene(1, no_motion));
    clip *video = new_clip(50);
    const siftcu_tracked_frame before = show(video, fill_box(whole, right_half, 64));
    const box clear_of_the_seam = {0, 0, WIDTH / 2 - 10, HEIGHT};
    require_survival(measure_survival(before, no_motion, show(video, whole), no_motion, clear_of_the_seam), 0.9f,
                     "faint tracks");
}
END_TEST

START_TEST(first_tracks_spread_into_faint_parts)
{
    const siftcu_tracked_frame frame = show(new_clip(100), with_faint_left(scene(1, no_motion)));
    const int faint = count_within(frame, left_half, 0.0f);
    require(faint >= frame.count / 4 && faint, "%d of %d points are in the faint half", faint, frame.count);
}
END_TEST

/* Covering a quarter frees its points, just as another quarter gets its first detail. */
START_TEST(new_tracks_fill_the_empty_parts)
{
    enum { TRIAL = 3 }; /* frames, in which a new track proves itself */
    const box empty = {0, 0, WIDTH / 2, HEIGHT / 2}, covered = {WIDTH / 2, HEIGHT / 2, WIDTH / 2, HEIGHT / 2};
    const picture whole = scene(1, no_motion);
    clip *video = new_clip(60);
    const int freed = count_within(show(video, fill_box(whole, empty, 128)), covered, 0.0f);
    for (int f = 0; f < TRIAL; f++)
        show_expecting(video, fill_box(whole, covered, 128), SIFTCU_MOTION_OK);
    const int filling = count_within(video->frames[TRIAL], empty, 0.0f);
    require(freed >= 10 && filling >= 0.45 * freed, "%d points were freed, and the empty quarter has %d", freed,
            filling);
}
END_TEST

/* Tracks close in on each other, and every one of the dots has identical ones all around. */
START_TEST(crowded_tracks_keep_apart)
{
    clip *video = new_clip(0);
    for (int f = 0; f < 8; f++) {
        const picture frame =
            _i ? dot_picture(WIDTH, HEIGHT, 6 + f / 4) : scene(1, (motion){0.0f, powf(0.88f, (float)f), {0.0f, 0.0f}});
        ck_assert_int_gt(show(video, frame).count, 0);
    }
}
END_TEST

void add_budget_suite(void)
{
    begin_suite("budget");
    add_test(ON_BOTH, the_budget_is_spent_and_old_tracks_come_first, COUNT_OF(budgets));
    add_test(ON_BOTH, no_budget_gives_more_points, 1);
    add_test(ON_BOTH, stronger_features_do_not_displace_old_tracks, 1);
    add_test(ON_BOTH, first_tracks_spread_into_faint_parts, 1);
    add_test(ON_BOTH, new_tracks_fill_the_empty_parts, 1);
    add_test(ON_BOTH, crowded_tracks_keep_apart, 2);
}
