/* Where a video's scenes begin and end: first frames, lost frames and cuts. */
#include "tests/library/clip.h"
#include "tests/library/suites.h"

static void require_a_fresh_start(clip *video, picture first, siftcu_motion_status status)
{
    const int started = show_expecting(video, first, status).count;
    const int matched = show_expecting(video, first, SIFTCU_MOTION_OK).matched;
    require(started > BUDGET / 2 && matched > 0.8 * started, "%d tracks began, and %d went on", started, matched);
}

START_TEST(a_restart_ends_every_track)
{
    clip *video = new_clip(BUDGET);
    siftcu_tracker_restart(video->tracker);
    show_opening(video);
    ck_assert_int_eq(video->frames[0].points[0].track, 0);
    siftcu_tracker_restart(video->tracker);
    require_a_fresh_start(video, scene(1, slow_pan(OPENING)), SIFTCU_MOTION_FIRST);
}
END_TEST

START_TEST(a_change_of_size_ends_every_track)
{
    clip *video = new_clip(BUDGET);
    show_opening(video);
    const picture next = scene(1, slow_pan(OPENING));
    require_a_fresh_start(video, crop_picture(next, (box){0, 0, WIDTH, HEIGHT - 1}), SIFTCU_MOTION_FIRST);
    require_a_fresh_start(video, next, SIFTCU_MOTION_FIRST);
}
END_TEST

START_TEST(no_track_crosses_a_cut_even_back_to_its_scene)
{
    clip *video = new_clip(BUDGET);
    show_opening(video);
    require_a_fresh_start(video, _i ? shape_picture(WIDTH, HEIGHT, 1) : scene(2, no_motion), SIFTCU_MOTION_CUT);
    require_a_fresh_start(video, scene(1, slow_pan(OPENING)), SIFTCU_MOTION_CUT);
}
END_TEST

static const box overlays[] = {{190, 8, 42, 36}, {40, 156, 160, 16}};

START_TEST(an_overlay_does_not_hide_a_cut)
{
    const box area = overlays[_i];
    const picture overlay = shape_picture(area.width, area.height, 1);
    clip *video = new_clip(BUDGET);
    for (int f = 0; f < 6; f++)
        show_expecting(video, paste_picture(scene(1 + f / 3, slow_pan(f)), overlay, area.left, area.top),
                       f == 0   ? SIFTCU_MOTION_FIRST
                       : f == 3 ? SIFTCU_MOTION_CUT
                                : SIFTCU_MOTION_OK);
}
END_TEST

/* Black, black and white by turns, and a dark sensor's noise. */
static picture blank_frame(int kind, int frame)
{
    return kind == 2 ? roughen_picture(blank_scene(16), 3, frame) : blank_scene(kind && frame % 2 == 0 ? 255 : 0);
}

START_TEST(tracks_outlast_blank_frames)
{
    const int blanks = _i == 0 ? 40 : 3, next = OPENING + blanks;
    clip *video = new_clip(BUDGET);
    const siftcu_tracked_frame before = show_opening(video);
    for (int f = OPENING; f < next; f++)
        ck_assert_int_eq(show_expecting(video, blank_frame(_i, f), SIFTCU_MOTION_LOST).count, 0);
    const siftcu_tracked_frame after = show_expecting(video, scene(1, slow_pan(next)), SIFTCU_MOTION_OK);
    ck_assert_int_eq(after.frames_back, blanks + 1);
    require_survival(measure_survival(before, slow_pan(OPENING - 1), after, slow_pan(next), whole_scene), 0.8f,
                     "after the blanks");
}
END_TEST

START_TEST(tracks_of_a_faint_scene_outlast_a_blank_frame)
{
    clip *video = new_clip(BUDGET);
    for (int f = 0; f < OPENING; f++)
        show(video, dim_picture(scene(1, slow_pan(f)), 0.12f));
    const siftcu_tracked_frame before = video->frames[OPENING - 1];
    show_expecting(video, blank_scene(0), SIFTCU_MOTION_LOST);
    const siftcu_tracked_frame after = show(video, dim_picture(scene(1, slow_pan(OPENING + 1)), 0.12f));
    require_survival(measure_survival(before, slow_pan(OPENING - 1), after, slow_pan(OPENING + 1), whole_scene), 0.6f,
                     "after the blank");
}
END_TEST

START_TEST(another_scene_after_blank_frames_is_a_cut)
{
    clip *video = new_clip(BUDGET);
    show_opening(video);
    show_expecting(video, blank_scene(0), SIFTCU_MOTION_LOST);
    require_a_fresh_start(video, scene(2, no_motion), SIFTCU_MOTION_CUT);
}
END_TEST

START_TEST(a_video_may_start_blank)
{
    clip *video = new_clip(BUDGET);
    show_expecting(video, blank_frame(_i, 0), SIFTCU_MOTION_FIRST);
    show_expecting(video, blank_frame(_i, 1), SIFTCU_MOTION_LOST);
    ck_assert_int_ne(show(video, scene(1, slow_pan(0))).status, SIFTCU_MOTION_CUT);
    ck_assert_int_gt(show_expecting(video, scene(1, slow_pan(1)), SIFTCU_MOTION_OK).matched, BUDGET / 2);
}
END_TEST

START_TEST(a_fade_through_black_is_no_cut)
{
    enum { HALF = 10 };
    clip *video = new_clip(BUDGET);
    for (int f = 0; f <= 2 * HALF; f++) {
        const float gain = fabsf((float)(f - HALF)) / HALF;
        const siftcu_tracked_frame frame = show(video, dim_picture(scene(1, slow_pan(f)), gain));
        require(frame.status != SIFTCU_MOTION_CUT && (gain < 0.35f || !f || frame.matched > BUDGET / 2),
                "frame %d, at %.1f of full brightness: status %d, %d matched", f, gain, frame.status, frame.matched);
    }
}
END_TEST

START_TEST(a_softer_scene_is_taken_up)
{
    enum { SETTLED = 35 };
    clip *video = new_clip(BUDGET);
    show_opening(video);
    for (int f = 0; f < SETTLED; f++)
        show(video, dim_picture(scene(2, slow_pan(f)), 0.12f));
    ck_assert_int_gt(show_expecting(video, dim_picture(scene(2, slow_pan(SETTLED)), 0.12f), SIFTCU_MOTION_OK).matched,
                     20);
}
END_TEST

START_TEST(a_dark_scene_is_taken_up_once_it_is_no_flash)
{
    clip *video = new_clip(BUDGET);
    show(video, dot_picture(WIDTH, HEIGHT, 5));
    const picture dark = dim_picture(scene(2, no_motion), 0.25f);
    for (int f = 0; f < 3; f++)
        show_expecting(video, dark, SIFTCU_MOTION_LOST);
    show_expecting(video, dark, SIFTCU_MOTION_CUT);
    ck_assert_int_gt(show_expecting(video, dark, SIFTCU_MOTION_OK).matched, 20);
}
END_TEST

/* Dots, tiles of texture, and tiles round a patch that shows which repeat is which, however fast they move. */
static picture pattern(int kind, int width, int height)
{
    enum { TILE = 30 };
    if (!kind)
        return dot_picture(width, height, 12);
    const picture wall = tile_picture(texture_picture(TILE, TILE, 3), width, height);
    return kind == 2 ? paste_picture(wall, texture_picture(50, 50, 4), 150, 60) : wall;
}

START_TEST(a_repeating_pattern_is_followed)
{
    enum { FRAMES = 5 };
    const int step = _i == 2 ? 22 : 3;
    const picture wall = pattern(_i, WIDTH + FRAMES * step, HEIGHT + FRAMES);
    clip *video = new_clip(BUDGET);
    for (int f = 0; f < FRAMES; f++) {
        const picture view = roughen_picture(crop_picture(wall, (box){f * step, f, WIDTH, HEIGHT}), 2, f);
        const siftcu_tracked_frame frame = show_expecting(video, view, f ? SIFTCU_MOTION_OK : SIFTCU_MOTION_FIRST);
        if (!f)
            continue;
        const position corner = apply_homography(frame.motion.matrix, (position){WIDTH, 0});
        require(distance_between(corner, (position){(float)(WIDTH - step), -1}) < 1.0f && frame.matched > BUDGET / 2,
                "frame %d: the corner went to (%g, %g), and %d tracks went on", f, corner.x, corner.y, frame.matched);
    }
}
END_TEST

START_TEST(a_patterned_banner_does_not_hide_a_cut)
{
    const picture banner = dot_picture(WIDTH, 60, 7);
    clip *video = new_clip(BUDGET);
    for (int f = 0; f < 4; f++)
        show_expecting(video,
                       roughen_picture(paste_picture(scene(1 + f / 3, slow_pan(f)), banner, 0, HEIGHT - 60), 2, f),
                       f == 0   ? SIFTCU_MOTION_FIRST
                       : f == 3 ? SIFTCU_MOTION_CUT
                                : SIFTCU_MOTION_OK);
}
END_TEST

static siftcu_image scene_in_floats(int frame, float white)
{
    siftcu_image image = picture_image(scene(1, slow_pan(frame)));
    float *samples = scratch_alloc((size_t)WIDTH * HEIGHT, sizeof *samples);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        samples[i] = (float)((const uint8_t *)image.pixels)[i] * white / UINT8_MAX;
    image.pixels = samples;
    image.format = SIFTCU_FORMAT_GREY_FLOAT;
    return image;
}

START_TEST(tracks_run_on_whatever_the_scale_of_floats)
{
    static const float whites[] = {22.0f, 0.001f, 1.0f, 1e6f, 1.0f};
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), 1);
    for (int f = 0; f < COUNT_OF(whites); f++) {
        submit_frame(tracker, scene_in_floats(f, whites[f]));
        const siftcu_tracked_frame frame = receive_frame(tracker);
        ck_assert_int_eq(frame.status, f ? SIFTCU_MOTION_OK : SIFTCU_MOTION_FIRST);
        ck_assert_int_ge(frame.matched, f ? frame.count * 3 / 4 : 0);
    }
}
END_TEST

/* Fine and faint enough to pass for noise, after a blank frame or after an ordinary scene. */
START_TEST(texture_as_faint_as_noise_is_taken_up)
{
    clip *video = new_clip(BUDGET);
    const picture first = _i ? scene(1, no_motion) : blank_scene(0);
    const picture grain = noise_picture(first.width, first.height, 50, 70, 1);
    show(video, first);
    for (int f = 0; f < (_i ? 25 : 1); f++)
        show(video, grain);
    ck_assert_int_gt(show_expecting(video, grain, SIFTCU_MOTION_OK).matched, 20);
}
END_TEST

START_TEST(a_logo_and_a_caption_together_do_not_hide_a_cut)
{
    const picture logo = shape_picture(30, 24, 1), caption = shape_picture(60, 20, 2);
    clip *video = new_clip(BUDGET);
    for (int f = 0; f < 4; f++)
        show_expecting(video,
                       paste_picture(paste_picture(scene(1 + f / 3, slow_pan(f)), logo, 200, 8), caption, 20, 150),
                       f == 0   ? SIFTCU_MOTION_FIRST
                       : f == 3 ? SIFTCU_MOTION_CUT
                                : SIFTCU_MOTION_OK);
}
END_TEST

START_TEST(a_cut_between_faint_scenes_is_reported)
{
    clip *video = new_clip(BUDGET);
    show(video, dim_picture(scene(1, no_motion), 0.12f));
    require_a_fresh_start(video, dim_picture(scene(2, no_motion), 0.12f), SIFTCU_MOTION_CUT);
}
END_TEST

void add_scenes_suite(void)
{
    begin_suite("scenes");
    add_test(ON_BOTH, a_logo_and_a_caption_together_do_not_hide_a_cut, 1);
    add_test(ON_BOTH, a_cut_between_faint_scenes_is_reported, 1);
    add_test(ON_BOTH, a_restart_ends_every_track, 1);
    add_test(ON_BOTH, a_change_of_size_ends_every_track, 1);
    add_test(ON_BOTH, no_track_crosses_a_cut_even_back_to_its_scene, 2);
    add_test(ON_BOTH, an_overlay_does_not_hide_a_cut, COUNT_OF(overlays));
    add_test(ON_BOTH, tracks_outlast_blank_frames, 3);
    add_test(ON_BOTH, tracks_of_a_faint_scene_outlast_a_blank_frame, 1);
    add_test(ON_BOTH, another_scene_after_blank_frames_is_a_cut, 1);
    add_test(ON_BOTH, a_video_may_start_blank, 3);
    add_test(ON_BOTH, a_fade_through_black_is_no_cut, 1);
    add_test(ON_BOTH, a_softer_scene_is_taken_up, 1);
    add_test(ON_BOTH, a_dark_scene_is_taken_up_once_it_is_no_flash, 1);
    add_test(ON_BOTH, a_repeating_pattern_is_followed, 3);
    add_test(ON_BOTH, a_patterned_banner_does_not_hide_a_cut, 1);
    add_test(ON_BOTH, tracks_run_on_whatever_the_scale_of_floats, 1);
    add_test(ON_BOTH, texture_as_faint_as_noise_is_taken_up, 2);
}
