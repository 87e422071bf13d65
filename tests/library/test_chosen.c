/* Following the points that the caller chooses: where they are seen, and when they are not. */
#include "tests/library/choices.h"
#include "tests/library/suites.h"

/* In pixels: on a rigid scene, and on a small thing that moves by itself. */
static const float exact = 0.3f, close_by = 1.0f;

/* None is at a pixel's centre, or was picked for what the scene shows there. Their ids are their indices. */
static const position spots[] = {{80.3f, 60.7f},  {120.5f, 55.25f}, {161.8f, 64.1f},
                                 {76.6f, 118.2f}, {118.9f, 92.4f},  {158.2f, 121.6f}};

enum { SPOTS = COUNT_OF(spots) };

static const box around_spots = {45, 25, 150, 130};

static clip *new_clip_with_spots(int budget)
{
    clip *video = new_clip(budget);
    for (int id = 0; id < SPOTS; id++)
        choose_point(video->tracker, id, spots[id]);
    return video;
}

static void require_spots(const clip *video, motion by)
{
    for (int id = 0; id < SPOTS; id++)
        require_point_at(video, id, carry_position(spots[id], no_motion, by), exact);
}

static void require_spots_are(const clip *video, siftcu_sighting sighting)
{
    for (int id = 0; id < SPOTS; id++)
        require_point_is(video, id, sighting);
}

static clip *open_with_spots(void)
{
    clip *video = new_clip_with_spots(BUDGET);
    show_opening(video);
    require_spots(video, slow_pan(OPENING - 1));
    return video;
}

/* For each frame. */
static const motion steps[] = {
    {0.0f, 1.0f, {2.37f, -1.21f}}, {0.05f, 1.0f, {0.0f, 0.0f}},    {0.0f, 1.03f, {0.0f, 0.0f}},
    {0.0f, 0.97f, {0.0f, 0.0f}},   {-0.03f, 1.02f, {-1.4f, 0.8f}},
};

START_TEST(a_point_keeps_its_spot_as_the_camera_moves)
{
    clip *video = new_clip_with_spots(BUDGET);
    for (int f = 0; f < 12; f++) {
        const motion by = repeat_motion(steps[_i], f);
        const siftcu_tracked_frame frame = show(video, roughen_picture(scene(1, by), 2, f));
        require_spots(video, by);
        for (int id = 0; id < SPOTS; id++) {
            const siftcu_keypoint now = frame.chosen[id].keypoint, first = video->frames[0].chosen[id].keypoint;
            require(first.x == spots[id].x && first.y == spots[id].y && now.response == first.response &&
                        fabsf(now.angle - by.angle) < 0.1f && fabsf(now.scale / first.scale / by.zoom - 1.0f) < 0.1f,
                    "frame %d: point %d, from (%g, %g), has turned by %g and grown by %g, not %g and %g", f, id,
                    first.x, first.y, now.angle, now.scale / first.scale, by.angle, by.zoom);
            require(!f || frame.chosen[id].background, "frame %d: point %d is not background", f, id);
        }
    }
}
END_TEST

START_TEST(points_are_never_crowded_out)
{
    clip *video = new_clip_with_spots(_i ? 4 : 1);
    for (int f = 0; f < 8; f++) {
        show(video, scene(1, slow_pan(f)));
        require_spots(video, slow_pan(f));
    }
}
END_TEST

typedef enum hiding { COVERED, PAINTED_OVER, MASKED, BLANK_FRAME, HIDINGS } hiding;

static siftcu_image hide_spots(picture source, hiding how)
{
    const box area = around_spots;
    switch (how) {
    case COVERED:
        return picture_image(paste_picture(source, texture_picture(area.width, area.height, 7), area.left, area.top));
    case PAINTED_OVER:
        return picture_image(fill_box(source, area, 90));
    case MASKED:
        return masked(source, picture_image(fill_box(blank_scene(255), area, 0)));
    default:
        return picture_image(blank_scene(128));
    }
}

START_TEST(a_point_is_hidden_while_it_cannot_be_seen)
{
    enum { RETURN = OPENING + 4 };
    clip *video = open_with_spots();
    for (int f = OPENING; f < RETURN; f++) {
        show_image(video, hide_spots(scene(1, slow_pan(f)), _i));
        require_spots_are(video, SIFTCU_SIGHTING_HIDDEN);
    }
    for (int f = RETURN; f < RETURN + 2; f++) {
        show(video, scene(1, slow_pan(f)));
        require_spots(video, slow_pan(f));
    }
}
END_TEST

START_TEST(among_thousands_a_hidden_point_soon_returns)
{
    enum { CROWD = 8000, HIDDEN_FRAMES = 9, LONGEST_WAIT = 8 };
    clip *video = new_clip_with_spots(BUDGET);
    static siftcu_choice outside[CROWD]; /* which count, but cost nothing */
    for (int i = 0; i < CROWD; i++)
        outside[i] = (siftcu_choice){SPOTS + i, -100.0f, -100.0f};
    require_ok(siftcu_tracker_add_points(video->tracker, outside, CROWD, &err));
    show_opening(video);
    for (int f = 0; f < HIDDEN_FRAMES; f++)
        show_image(video, hide_spots(scene(1, slow_pan(OPENING)), COVERED));
    require_spots_are(video, SIFTCU_SIGHTING_HIDDEN);
    for (int f = 0; f < LONGEST_WAIT; f++)
        show(video, scene(1, slow_pan(OPENING)));
    require_spots(video, slow_pan(OPENING));
}
END_TEST

START_TEST(a_point_returns_after_longer_than_a_track_may)
{
    clip *video = open_with_spots();
    const siftcu_image covered = hide_spots(scene(1, slow_pan(OPENING)), COVERED);
    for (int f = 0; f < SIFTCU_MAX_HIDDEN_FRAMES + 5; f++) {
        show_image(video, covered);
        require_spots_are(video, SIFTCU_SIGHTING_HIDDEN);
    }
    show(video, scene(1, slow_pan(OPENING + 1)));
    require_spots(video, slow_pan(OPENING + 1));
}
END_TEST

START_TEST(a_point_leaves_the_picture_and_returns)
{
    enum { TURN = 8 };
    const position spot = {40.4f, 88.7f};
    const float border = 8.0f; /* within which it may be either */
    clip *video = new_clip(BUDGET);
    choose_point(video->tracker, 0, spot);
    for (int f = 0; f <= 2 * TURN; f++) {
        const motion by = {0.0f, 1.0f, {-10.3f * (float)siftcu_min(f, 2 * TURN - f), 0.4f * (float)f}};
        const position truth = carry_position(spot, no_motion, by);
        const bool seen = show(video, scene(1, by)).chosen[0].sighting == SIFTCU_SIGHTING_SEEN;
        if (!is_within(truth, whole_scene, 0.0f))
            require_point_is(video, 0, SIFTCU_SIGHTING_HIDDEN);
        else if (seen || is_within(truth, whole_scene, border))
            require_point_at(video, 0, truth, exact);
    }
}
END_TEST

/* A round, patterned thing. */
typedef struct ball {
    position centre;
    float radius, angle;
    float bend; /* a spot that is d from the centre along its own x moves by bend * d * d along its own y */
} ball;

static position spot_on_ball(ball thing, position own)
{
    const float y = own.y + thing.bend * own.x * own.x, cosine = cosf(thing.angle), sine = sinf(thing.angle);
    return (position){thing.centre.x + cosine * own.x - sine * y, thing.centre.y + sine * own.x + cosine * y};
}

static float pattern_at(position own)
{
    return 170.0f + 35.0f * sinf(0.55f * own.x + 0.2f * own.y + 0.01f * own.y * own.y) +
           35.0f * cosf(0.47f * own.y - 0.23f * own.x + 0.012f * own.x * own.x);
}

static picture draw_ball(picture under, ball thing)
{
    const picture drawn = crop_picture(under, whole_scene);
    const float cosine = cosf(thing.angle), sine = sinf(thing.angle);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const float dx = (float)x - thing.centre.x, dy = (float)y - thing.centre.y, along = cosine * dx + sine * dy;
            const position own = {along, cosine * dy - sine * dx - thing.bend * along * along};
            const float cover = fminf(thing.radius + 0.5f - hypotf(own.x, own.y), 1.0f);
            uint8_t *pixel = &drawn.pixels[y * WIDTH + x];
            if (cover > 0.0f)
                *pixel = (uint8_t)lrintf(cover * pattern_at(own) + (1.0f - cover) * (float)*pixel);
        }
    return drawn;
}

/* It falls, and meets the floor at about 13 pixels a frame. */
static ball bouncing(int frame)
{
    const float from_top = fmodf((float)frame + 12.3f, 24.6f) - 12.3f;
    return (ball){{30.2f + 6.7f * (float)frame, 60.0f + 0.55f * from_top * from_top}, 11.0f, 0.0f, 0.0f};
}

static ball spinning(int frame)
{
    return (ball){{90.0f + 2.1f * (float)frame, 90.0f}, 24.0f, 0.15f * (float)frame, 0.0f};
}

static ball bending(int frame)
{
    return (ball){{90.0f + 1.6f * (float)frame, 90.0f}, 30.0f, 0.0f, 0.02f * sinf(0.3f * (float)frame)};
}

static const struct {
    ball (*at)(int frame);
    position spot; /* from its centre */
} things[] = {{bouncing, {1.3f, -0.8f}}, {spinning, {9.4f, 5.2f}}, {bending, {14.3f, -3.6f}}};

START_TEST(a_point_stays_on_a_thing_that_moves)
{
    const bool before_texture = _i % 2;
    ball (*const ball_at)(int) = things[_i / 2].at;
    const position spot = things[_i / 2].spot;
    const picture wall = before_texture ? scene(1, no_motion) : blank_scene(60);
    clip *video = new_clip(BUDGET);
    choose_point(video->tracker, 0, spot_on_ball(ball_at(0), spot));
    for (int f = 0; f < 24; f++) {
        const siftcu_tracked_frame frame = show(video, roughen_picture(draw_ball(wall, ball_at(f)), 2, f));
        require(frame.status != SIFTCU_MOTION_CUT, "frame %d is a cut", f);
        require_point_at(video, 0, spot_on_ball(ball_at(f), spot), close_by);
    }
    ck_assert(!before_texture || !last_frame(video).chosen[0].background);
}
END_TEST

START_TEST(identical_markers_are_not_swapped)
{
    enum { GONE = 5, BACK = 11 };
    const float apart = _i & 2 ? 90.0f : 26.0f;
    const picture wall = _i & 1 ? scene(1, no_motion) : blank_scene(60);
    clip *video = new_clip(BUDGET);
    for (int f = 0; f < BACK + 3; f++) {
        const ball first = {{60.3f + 1.2f * (float)f, 80.6f + 0.5f * (float)f}, 8.0f, 0.0f, 0.0f};
        const ball twin = {{first.centre.x + apart, first.centre.y}, first.radius, 0.0f, 0.0f};
        if (!f) {
            choose_point(video->tracker, 0, first.centre);
            choose_point(video->tracker, 1, twin.centre);
        }
        const bool hidden = f >= GONE && f < BACK;
        show(video, draw_ball(hidden ? wall : draw_ball(wall, first), twin));
        require_point_at(video, 1, twin.centre, close_by);
        if (hidden)
            require_point_is(video, 0, SIFTCU_SIGHTING_HIDDEN);
        else
            require_point_at(video, 0, first.centre, close_by);
    }
}
END_TEST

START_TEST(a_spot_with_nothing_to_follow_is_plain)
{
    const position flat = {50.0f, 40.0f}, edge = {119.5f, 40.0f}, corner = {119.5f, 119.5f};
    const position plain[] = {flat, edge, {-0.6f, 90.0f}, {90.0f, HEIGHT - 0.4f}, {3e38f, -3e38f}};
    const picture step = fill_box(blank_scene(70), (box){120, 0, 120, 120}, 190);
    clip *video = new_clip(BUDGET);
    for (int id = 0; id < COUNT_OF(plain); id++)
        choose_point(video->tracker, id, plain[id]);
    choose_point(video->tracker, -1, corner);
    for (int f = 0; f < 3; f++) {
        show(video, roughen_picture(step, 2 * _i, f));
        require_point_at(video, -1, corner, exact);
        for (int id = 0; id < COUNT_OF(plain); id++)
            require_point_is(video, id, SIFTCU_SIGHTING_PLAIN);
    }
}
END_TEST

typedef enum ending { BY_CUT, BY_RESTART, BY_SIZE, ENDINGS } ending;

static picture next_shot(siftcu_tracker *tracker, ending how)
{
    if (how == BY_RESTART)
        siftcu_tracker_restart(tracker);
    const picture whole = scene(how == BY_CUT ? 2 : 1, slow_pan(OPENING));
    return how == BY_SIZE ? crop_picture(whole, (box){0, 0, WIDTH - 9, HEIGHT - 7}) : whole;
}

/* One that is chosen in the next shot's first frame belongs to that shot. */
START_TEST(a_point_ends_with_its_shot)
{
    clip *video = open_with_spots();
    const picture next = next_shot(video->tracker, _i);
    choose_point(video->tracker, SPOTS, spots[0]);
    for (int f = 0; f < 2; f++) {
        show(video, next);
        require_spots_are(video, SIFTCU_SIGHTING_ENDED);
        require_point_at(video, SPOTS, spots[0], exact);
    }
    show(video, scene(1, slow_pan(OPENING - 1)));
    require_spots_are(video, SIFTCU_SIGHTING_ENDED);
}
END_TEST

void add_chosen_suite(void)
{
    begin_suite("chosen");
    add_test(ON_BOTH, a_point_keeps_its_spot_as_the_camera_moves, COUNT_OF(steps));
    add_test(ON_BOTH, points_are_never_crowded_out, 2);
    add_test(ON_BOTH, a_point_is_hidden_while_it_cannot_be_seen, HIDINGS);
    add_test(ON_BOTH, among_thousands_a_hidden_point_soon_returns, 1);
    add_test(ON_BOTH, a_point_returns_after_longer_than_a_track_may, 1);
    add_test(ON_BOTH, a_point_leaves_the_picture_and_returns, 1);
    add_test(ON_BOTH, a_point_stays_on_a_thing_that_moves, 2 * COUNT_OF(things));
    add_test(ON_BOTH, identical_markers_are_not_swapped, 4);
    add_test(ON_BOTH, a_spot_with_nothing_to_follow_is_plain, 2);
    add_test(ON_BOTH, a_point_ends_with_its_shot, ENDINGS);
}
