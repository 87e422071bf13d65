/* Following regions and targets: where their corners are, and when they are not found. */
#include "tests/library/choices.h"
#include "tests/library/suites.h"

/* In pixels, for a corner: with the whole surface in view, and with only some of its detail. */
static const float exact = 0.3f, close_by = 1.0f;

enum { REGION, TARGET, KINDS }; /* also their ids */

static const box poster = {70, 50, 100, 80};

static clip *new_clip_with_both_kinds(picture first, box area)
{
    clip *video = new_clip(BUDGET);
    choose_region(video->tracker, REGION, outline_of(area));
    choose_target(video->tracker, TARGET, first, area);
    return video;
}

static void require_both_at(const clip *video, quad truth, float tolerance)
{
    for (int id = 0; id < KINDS; id++)
        require_surface_at(video, id, truth, tolerance);
}

static void require_both_hidden(const clip *video)
{
    for (int id = 0; id < KINDS; id++)
        require_surface_is(video, id, SIFTCU_SIGHTING_HIDDEN);
}

static clip *open_with_poster(void)
{
    clip *video = new_clip_with_both_kinds(scene(1, no_motion), poster);
    show_opening(video);
    require_both_at(video, move_quad(outline_of(poster), slow_pan(OPENING - 1)), exact);
    return video;
}

static const motion camera_step = {0.03f, 1.015f, {1.7f, -0.9f}};

static const struct {
    quad shape;
    float tolerance;
} regions[] = {
    {{{{70.3f, 50.6f}, {165.1f, 58.2f}, {172.7f, 133.4f}, {61.9f, 120.8f}}}, 0.3f},
    {{{{70.3f, 50.6f}, {61.9f, 120.8f}, {172.7f, 133.4f}, {165.1f, 58.2f}}}, 0.3f},    /* anticlockwise */
    {{{{40.0f, 86.0f}, {200.0f, 86.0f}, {200.0f, 90.0f}, {40.0f, 90.0f}}}, 1.0f},      /* thin */
    {{{{110.0f, 80.0f}, {124.0f, 80.0f}, {124.0f, 94.0f}, {110.0f, 94.0f}}}, 1.0f},    /* tiny */
    {{{{-80.0f, -60.0f}, {320.0f, -60.0f}, {320.0f, 240.0f}, {-80.0f, 240.0f}}}, 1.0f} /* larger than the picture */
};

START_TEST(a_region_keeps_its_corners_as_the_camera_moves)
{
    const quad shape = regions[_i].shape;
    clip *video = new_clip(BUDGET);
    choose_region(video->tracker, REGION, shape);
    for (int f = 0; f < 10; f++) {
        const motion by = repeat_motion(camera_step, f);
        const siftcu_surface surface = show(video, roughen_picture(scene(1, by), 2, f)).surfaces[0];
        require_surface_at(video, REGION, move_quad(shape, by), f ? regions[_i].tolerance : 0.01f);
        quad mapped;
        for (int i = 0; i < 4; i++)
            mapped.corners[i] = apply_homography(surface.fit.matrix, shape.corners[i]);
        require_surface_at(video, REGION, mapped, 0.01f);
    }
}
END_TEST

static const quad extreme_regions[] = {
    {{{100.0f, 80.0f}, {101.0f, 80.0f}, {101.0f, 81.0f}, {100.0f, 81.0f}}},
    {{{20.0f, 90.0f}, {220.0f, 90.0f}, {220.0f, 90.01f}, {20.0f, 90.01f}}},
    {{{-9e4f, -9e4f}, {9e4f, -9e4f}, {9e4f, 9e4f}, {-9e4f, 9e4f}}},
    {{{-9e4f, 89.0f}, {9e4f, 89.0f}, {9e4f, 90.0f}, {-9e4f, 90.0f}}},
    {{{119.0f, 40.0f}, {120.0f, 40.0f}, {230.0f, 170.0f}, {10.0f, 170.0f}}}, /* all but a triangle */
};

/* It need not be followed. If it is, the picture's middle must go where the camera takes it. */
START_TEST(an_extreme_region_is_right_or_not_found)
{
    const position middle = {100.0f, 90.0f};
    clip *video = new_clip(BUDGET);
    choose_region(video->tracker, REGION, extreme_regions[_i]);
    for (int f = 0; f < 4; f++) {
        const siftcu_fit fit = show(video, scene(1, slow_pan(f))).surfaces[0].fit;
        const position got = apply_homography(fit.matrix, middle);
        require(!fit.found || distance_between(got, carry_position(middle, no_motion, slow_pan(f))) < close_by,
                "frame %d: the middle goes to (%.2f, %.2f)", f, got.x, got.y);
    }
}
END_TEST

START_TEST(several_targets_are_each_found_as_they_come)
{
    enum { CARDS = 3 };
    const box card = {0, 0, 70, 60};
    picture faces[CARDS];
    clip *video = new_clip(BUDGET);
    for (int id = 0; id < CARDS; id++) {
        faces[id] = shape_picture(card.width, card.height, 10 + id);
        faces[id] = mix_pictures(texture_picture(card.width, card.height, 10 + id), faces[id], 0.3f);
        choose_target(video->tracker, id, faces[id], card);
    }
    for (int f = 0; f < 2 * CARDS; f++) {
        const int shown = 1 + f / 2;
        box places[CARDS];
        picture frame = scene(1, no_motion);
        for (int id = 0; id < shown; id++) {
            places[id] = (box){5 + 78 * id, 20 + 30 * id + 2 * f * (1 - id), card.width, card.height};
            frame = paste_picture(frame, faces[id], places[id].left, places[id].top);
        }
        show(video, frame);
        for (int id = 0; id < shown; id++)
            require_surface_at(video, id, outline_of(places[id]), close_by);
        for (int id = shown; id < CARDS; id++)
            require_surface_is(video, id, SIFTCU_SIGHTING_HIDDEN);
    }
}
END_TEST

/* Each is at its worst when `step` reaches 4. */
static picture half_cover(picture source, int step)
{
    return paste_picture(source, texture_picture(70, HEIGHT, 7), 20 + 10 * step, 0);
}

static picture defocus(picture source, int step)
{
    return blur_picture(source, (step + 1) / 2);
}

static picture darken(picture source, int step)
{
    return dim_picture(source, 1.0f - 0.17f * (float)step);
}

static picture cast_shadow(picture source, int step)
{
    return paste_picture(source, dim_picture(crop_picture(source, (box){0, 0, 70 + 15 * step, HEIGHT}), 0.5f), 0, 0);
}

static picture (*const hardships[])(picture, int) = {half_cover, defocus, darken, cast_shadow};

START_TEST(a_surface_holds_through_cover_blur_and_changing_light)
{
    clip *video = open_with_poster();
    for (int step = 1; step <= 6; step++) {
        const motion by = slow_pan(video->length);
        show(video, hardships[_i](scene(1, by), siftcu_min(step, 4)));
        require_both_at(video, move_quad(outline_of(poster), by), close_by);
    }
    const motion by = slow_pan(video->length);
    show(video, scene(1, by));
    require_both_at(video, move_quad(outline_of(poster), by), exact);
}
END_TEST

/* The shot is a window on a wider scene, so that it can pan until the poster is gone. */
START_TEST(a_surface_goes_out_of_frame_and_returns_without_drift)
{
    enum { TURN = 10, STEP = 20 };
    const picture wide = texture_picture(WIDTH + TURN * STEP, HEIGHT, 1);
    clip *video = new_clip_with_both_kinds(wide, poster);
    for (int f = 0; f <= 2 * TURN; f++) {
        const int pan = STEP * siftcu_min(f, 2 * TURN - f), in_view = poster.left + poster.width - pan;
        show(video, roughen_picture(crop_picture(wide, (box){pan, 0, WIDTH, HEIGHT}), 2, f));
        if (in_view <= 0)
            require_both_hidden(video);
        else if (in_view >= poster.width / 2)
            require_both_at(video, outline_of((box){poster.left - pan, poster.top, poster.width, poster.height}),
                            in_view >= poster.width ? exact : close_by);
    }
}
END_TEST

START_TEST(a_surface_does_not_drift_as_the_camera_goes_away_and_back)
{
    enum { TURN = 14 };
    const motion away = {0.06f, 0.95f, {1.0f, 0.5f}};
    clip *video = new_clip_with_both_kinds(scene(1, no_motion), poster);
    for (int f = 0; f <= 2 * TURN; f++) {
        const motion by = repeat_motion(away, siftcu_min(f, 2 * TURN - f));
        show(video, roughen_picture(scene(1, by), 3, f));
        require_both_at(video, move_quad(outline_of(poster), by), f < 2 * TURN ? close_by : 0.15f);
    }
}
END_TEST

START_TEST(a_blank_card_is_followed_by_its_rim)
{
    const picture walls[] = {blank_scene(60), scene(1, no_motion), scene(31, no_motion)}, wall = walls[_i];
    clip *video = new_clip(BUDGET);
    choose_region(video->tracker, REGION, outline_of(poster));
    for (int f = 0; f < 10; f++) {
        const box card = {poster.left + 3 * f, poster.top - 2 * f, poster.width, poster.height};
        show(video, roughen_picture(fill_box(wall, card, 235), 2, f));
        require_surface_at(video, REGION, outline_of(card), close_by);
    }
}
END_TEST

START_TEST(a_hidden_region_does_not_jump_to_its_twin)
{
    enum { GONE = 3, BACK = 9 };
    const box own = {20, 50, 80, 70};
    const picture face = texture_picture(own.width, own.height, 5);
    const picture twin_alone = paste_picture(scene(1, no_motion), face, 140, 60);
    const picture both = paste_picture(twin_alone, face, own.left, own.top);
    clip *video = new_clip(BUDGET);
    choose_region(video->tracker, REGION, outline_of(own));
    for (int f = 0; f < BACK + 2; f++) {
        const bool hidden = f >= GONE && f < BACK;
        show(video, roughen_picture(hidden ? twin_alone : both, 2, f));
        if (hidden)
            require_surface_is(video, REGION, SIFTCU_SIGHTING_HIDDEN);
        else
            require_surface_at(video, REGION, outline_of(own), exact);
    }
}
END_TEST

START_TEST(a_surface_is_hidden_while_it_cannot_be_seen)
{
    const motion by = slow_pan(OPENING), later = {0.4f, 1.1f, {-12.0f, 7.0f}};
    const picture present = scene(1, by);
    const box cover = {60, 30, 130, 110};
    const siftcu_image without[] = {
        picture_image(paste_picture(present, texture_picture(cover.width, cover.height, 7), cover.left, cover.top)),
        masked(present, picture_image(fill_box(blank_scene(255), cover, 0))),
        picture_image(blank_scene(128)),
        picture_image(scene(2, by)),
        picture_image(flat_picture(1, 1, 0)),
    };
    clip *video = open_with_poster();
    for (int f = 0; f < 3; f++) {
        show_image(video, without[_i]);
        require_both_hidden(video);
    }
    show(video, scene(1, later));
    require_both_at(video, move_quad(outline_of(poster), later), exact);
}
END_TEST

START_TEST(a_surface_outlasts_a_restart)
{
    const motion later = {-0.8f, 0.9f, {20.0f, 5.0f}};
    clip *video = open_with_poster();
    siftcu_tracker_restart(video->tracker);
    show(video, scene(1, later));
    require_both_at(video, move_quad(outline_of(poster), later), exact);
}
END_TEST

START_TEST(a_region_with_nothing_to_follow_is_plain)
{
    const box flat = {30, 40, 50, 50}, on_an_edge = {130, 60, 60, 60}, outside = {WIDTH + 40, 20, 60, 60};
    const box areas[] = {flat, on_an_edge, outside};
    const picture step = fill_box(blank_scene(70), (box){160, 0, 80, HEIGHT}, 190);
    clip *video = new_clip(BUDGET);
    for (int id = 0; id < COUNT_OF(areas); id++)
        choose_region(video->tracker, id, outline_of(areas[id]));
    for (int f = 0; f < 3; f++) {
        show(video, roughen_picture(step, 2 * _i, f));
        for (int id = 0; id < COUNT_OF(areas); id++)
            require_surface_is(video, id, SIFTCU_SIGHTING_PLAIN);
    }
}
END_TEST

void add_surfaces_suite(void)
{
    begin_suite("surfaces");
    add_test(ON_BOTH, a_region_keeps_its_corners_as_the_camera_moves, COUNT_OF(regions));
    add_test(ON_BOTH, an_extreme_region_is_right_or_not_found, COUNT_OF(extreme_regions));
    add_test(ON_BOTH, several_targets_are_each_found_as_they_come, 1);
    add_test(ON_BOTH, a_surface_holds_through_cover_blur_and_changing_light, COUNT_OF(hardships));
    add_test(ON_BOTH, a_surface_goes_out_of_frame_and_returns_without_drift, 1);
    add_test(ON_BOTH, a_surface_does_not_drift_as_the_camera_goes_away_and_back, 1);
    add_test(ON_BOTH, a_blank_card_is_followed_by_its_rim, 3);
    add_test(ON_BOTH, a_hidden_region_does_not_jump_to_its_twin, 1);
    add_test(ON_BOTH, a_surface_is_hidden_while_it_cannot_be_seen, 5);
    add_test(ON_BOTH, a_surface_outlasts_a_restart, 1);
    add_test(ON_BOTH, a_region_with_nothing_to_follow_is_plain, 2);
}
