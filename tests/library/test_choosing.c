/* A tracker's lists of chosen points and surfaces: adding, replacing and removing, and what it refuses. */
#include "tests/library/choices.h"
#include "tests/library/suites.h"

static const float exact = 0.3f; /* pixels */
static const position spot = {80.3f, 60.7f}, other_spot = {158.2f, 121.6f};
static const box poster = {70, 50, 100, 80}, sign = {20, 30, 70, 90};

/* Scene 1 goes on panning. */
static siftcu_tracked_frame show_next(clip *video)
{
    return show(video, scene(1, slow_pan(video->length)));
}

/* Of what was chosen in that frame of the pan, to the clip's last. */
static motion pan_since(const clip *video, int frame)
{
    return slow_pan(video->length - 1 - frame);
}

static void require_followed(const clip *video, int64_t id, position chosen_at, int frame)
{
    require_point_at(video, id, carry_position(chosen_at, no_motion, pan_since(video, frame)), exact);
}

static void require_outlined(const clip *video, int64_t id, box area, int frame)
{
    require_surface_at(video, id, move_quad(outline_of(area), pan_since(video, frame)), exact);
}

/* Spread over the scene, with ids that count up from `first_id`. */
static siftcu_choice *many_choices(int count, int64_t first_id)
{
    siftcu_choice *choices = scratch_alloc(count, sizeof *choices);
    for (int i = 0; i < count; i++)
        choices[i] = (siftcu_choice){first_id + i, 30.0f + fmodf(7.31f * (float)i, WIDTH - 60.0f),
                                     30.0f + fmodf(3.17f * (float)i, HEIGHT - 60.0f)};
    return choices;
}

/* The clip checks their order in each frame. */
START_TEST(any_ids_are_listed_in_order)
{
    const int64_t ids[] = {7, INT64_MAX, -3, INT64_MIN, 0, (int64_t)1 << 32};
    siftcu_choice *choices = many_choices(COUNT_OF(ids), 0);
    clip *video = new_clip(BUDGET);
    for (int i = 0; i < COUNT_OF(ids); i++) {
        choices[i].id = ids[i];
        choose_region(video->tracker, ids[i], outline_of((box){20 + 20 * i, 40, 70, 70}));
    }
    require_ok(siftcu_tracker_add_points(video->tracker, choices, COUNT_OF(ids), &err));
    show_next(video);
    const siftcu_tracked_frame frame = show_next(video);
    ck_assert(frame.chosen_count == COUNT_OF(ids) && frame.surface_count == COUNT_OF(ids));
    for (int i = 0; i < COUNT_OF(ids); i++) {
        require_followed(video, ids[i], (position){choices[i].x, choices[i].y}, 0);
        require_outlined(video, ids[i], (box){20 + 20 * i, 40, 70, 70}, 0);
    }
}
END_TEST

START_TEST(a_point_that_is_added_again_starts_afresh)
{
    const position outside = {-9.0f, -9.0f};
    clip *video = new_clip(BUDGET);
    choose_point(video->tracker, 1, spot);
    choose_point(video->tracker, 2, outside);
    choose_point(video->tracker, 3, spot);
    show_opening(video);
    choose_point(video->tracker, 1, outside); /* which no frame sees */
    choose_point(video->tracker, 1, other_spot);
    choose_point(video->tracker, 2, spot);
    for (int f = 0; f < 2; f++) {
        ck_assert_int_eq(show_next(video).chosen_count, 3);
        require_followed(video, 1, other_spot, OPENING);
        require_followed(video, 2, spot, OPENING);
        require_followed(video, 3, spot, 0);
    }
}
END_TEST

START_TEST(removed_points_leave_nothing_behind)
{
    const int64_t first[] = {1, 99, 1}, rest[] = {3, 2};
    clip *video = new_clip(BUDGET);
    require_ok(siftcu_tracker_remove_points(video->tracker, first, COUNT_OF(first), &err));
    choose_point(video->tracker, 1, spot);
    choose_point(video->tracker, 2, other_spot);
    show_next(video);
    require_ok(siftcu_tracker_remove_points(video->tracker, first, COUNT_OF(first), &err));
    ck_assert_int_eq(show_next(video).chosen_count, 1);
    choose_point(video->tracker, 3, other_spot);
    show_next(video);
    ck_assert_int_eq(show_next(video).chosen_count, 2);
    require_followed(video, 2, other_spot, 0);
    require_followed(video, 3, other_spot, 2);
    require_ok(siftcu_tracker_remove_points(video->tracker, rest, COUNT_OF(rest), &err));
    ck_assert_int_eq(show_next(video).chosen_count, 0);
}
END_TEST

/* The clip checks that `target` is the first surface. */
START_TEST(surfaces_are_replaced_and_removed_by_id)
{
    const picture first = scene(1, no_motion);
    clip *video = new_clip(BUDGET);
    choose_target(video->tracker, 5, first, poster);
    choose_region(video->tracker, 9, outline_of(sign));
    show_next(video);
    choose_region(video->tracker, 5, outline_of(sign));
    choose_target(video->tracker, 9, first, poster);
    require_ok(siftcu_tracker_remove_surface(video->tracker, 7, &err));
    require_ok(siftcu_tracker_set_target(video->tracker, NULL, &err));
    ck_assert_int_eq(show_next(video).surface_count, 2);
    require_outlined(video, 5, sign, 1);
    require_outlined(video, 9, poster, 0);

    const siftcu_image target = picture_image(crop_picture(first, sign));
    require_ok(siftcu_tracker_set_target(video->tracker, &target, &err));
    require_ok(siftcu_tracker_remove_surface(video->tracker, 5, &err));
    ck_assert_int_eq(show_next(video).surface_count, 2);
    require_outlined(video, 0, sign, 0);
    require_outlined(video, 9, poster, 0);

    require_ok(siftcu_tracker_remove_surface(video->tracker, 0, &err));
    require_ok(siftcu_tracker_remove_surface(video->tracker, 9, &err));
    ck_assert_int_eq(show_next(video).surface_count, 0);
}
END_TEST

enum { EDITED_FRAMES = 8, FEW = 6, CROWD = 1030, CROWD_COMES = 3, CROWD_GOES = 5 };

/* Comes before each frame's submit. */
typedef void editor(siftcu_tracker *tracker, int frame);

static void choose_nothing(siftcu_tracker *tracker, int frame)
{
    (void)tracker;
    (void)frame;
}

static void choose_a_few(siftcu_tracker *tracker, int frame)
{
    if (frame == 0)
        require_ok(siftcu_tracker_add_points(tracker, many_choices(FEW, 0), FEW, &err));
    if (frame == 1)
        choose_region(tracker, 0, outline_of(poster));
}

/* The crowd outgrows the first buffers, and its ids come before the others'. */
static void choose_a_crowd_too(siftcu_tracker *tracker, int frame)
{
    choose_a_few(tracker, frame);
    if (frame == CROWD_COMES) {
        require_ok(siftcu_tracker_add_points(tracker, many_choices(CROWD, -CROWD), CROWD, &err));
        choose_target(tracker, 1, scene(1, no_motion), sign);
    }
    if (frame != CROWD_GOES)
        return;
    for (int64_t id = -CROWD; id < 0; id++)
        require_ok(siftcu_tracker_remove_points(tracker, &id, 1, &err));
    require_ok(siftcu_tracker_remove_surface(tracker, 1, &err));
}

static void offer_bad_points(siftcu_tracker *tracker)
{
    const siftcu_choice good = {0, other_spot.x, other_spot.y}; /* which would move a point */
    const siftcu_choice twice[] = {{50, 9, 9}, good, {50, 9, 9}};
    const siftcu_choice undefined[] = {good, {50, NAN, 9}}, endless[] = {good, {50, 9, -INFINITY}};
#define REFUSE(call, words) require_failure(call, SIFTCU_ERROR_ARGUMENT, words)
    REFUSE(siftcu_tracker_add_points(tracker, twice, COUNT_OF(twice), &err), "point 50 is given twice");
    REFUSE(siftcu_tracker_add_points(tracker, undefined, COUNT_OF(undefined), &err), "point 50 is not finite");
    REFUSE(siftcu_tracker_add_points(tracker, endless, COUNT_OF(endless), &err), "point 50 is not finite");
    REFUSE(siftcu_tracker_add_points(tracker, &good, -1, &err), "-1 points");
    REFUSE(siftcu_tracker_add_points(tracker, NULL, 1, &err), "NULL");
    REFUSE(siftcu_tracker_remove_points(tracker, &good.id, -1, &err), "-1 points");
    REFUSE(siftcu_tracker_remove_points(tracker, NULL, 1, &err), "NULL");
    require_ok(siftcu_tracker_add_points(tracker, NULL, 0, &err));
    require_ok(siftcu_tracker_remove_points(tracker, NULL, 0, &err));
}

static void offer_bad_surfaces(siftcu_tracker *tracker, int64_t id)
{
    static const quad not_convex[] = {
        {{{10, 10}, {90, 90}, {90, 10}, {10, 90}}}, /* crossed */
        {{{10, 10}, {90, 10}, {30, 30}, {10, 90}}}, /* dented */
        {{{10, 10}, {50, 10}, {90, 10}, {10, 90}}}, /* three in a line */
        {{{10, 10}, {10, 10}, {10, 10}, {10, 10}}},
    };
    for (int i = 0; i < COUNT_OF(not_convex); i++)
        REFUSE(add_region(tracker, id, not_convex[i], &err), "convex");
    const quad region = outline_of(sign);
    require_refusal(region, corners[3].y = NAN, add_region(tracker, id, bad, &err), ARGUMENT, "corner");
    require_refusal(region, corners[1].x = INFINITY, add_region(tracker, id, bad, &err), ARGUMENT, "corner");
    require_refusal(region, corners[0].x = -1e6f, add_region(tracker, id, bad, &err), ARGUMENT, "corner");
    const siftcu_image blank = picture_image(flat_picture(40, 30, 128));
    REFUSE(siftcu_tracker_add_target(tracker, id, &blank, &err), "too little detail");
    require_refusal(blank, pixels = NULL, siftcu_tracker_add_target(tracker, id, &bad, &err), ARGUMENT, "no pixels");
#undef REFUSE
}

static void choose_a_few_among_refusals(siftcu_tracker *tracker, int frame)
{
    choose_a_few(tracker, frame);
    offer_bad_points(tracker);
    offer_bad_surfaces(tracker, frame % 2);
}

/* Keeps as many frames in flight as it may. */
static const clip *play_edited(siftcu_context *context, int frames_in_flight, editor *edit)
{
    clip *video = scratch_alloc(1, sizeof *video);
    *video = (clip){.tracker = new_tracker(context, extraction(BUDGET, true), frames_in_flight), .budget = BUDGET};
    siftcu_image images[EDITED_FRAMES];
    for (int sent = 0; video->length < EDITED_FRAMES;) {
        for (; sent < siftcu_min(video->length + frames_in_flight, EDITED_FRAMES); sent++) {
            images[sent] = picture_image(scene(1, slow_pan(sent)));
            edit(video->tracker, sent);
            submit_frame(video->tracker, images[sent]);
        }
        add_frame(video, receive_frame(video->tracker), images[video->length]);
    }
    return video;
}

static void require_same_clip(const clip *got, const clip *wanted)
{
    require_outlined(wanted, 0, poster, 1);
    for (int f = 0; f < EDITED_FRAMES; f++)
        require_same_frame(got->frames[f], wanted->frames[f], f);
}

static int count_followed(siftcu_tracked_frame frame, const siftcu_choice *choices, int count, motion by)
{
    int followed = 0;
    for (int i = 0; i < count; i++) {
        const siftcu_keypoint got = chosen_point(frame, choices[i].id).keypoint;
        const position truth = carry_position((position){choices[i].x, choices[i].y}, no_motion, by);
        followed += distance_between((position){got.x, got.y}, truth) < exact;
    }
    return followed;
}

START_TEST(a_crowd_comes_and_goes_and_disturbs_nothing)
{
    const clip *crowded = play_edited(test_context(), 3, choose_a_crowd_too);
    const clip *quiet = play_edited(test_context(), 1, choose_a_few);
    ck_assert_int_eq(count_followed(last_frame(quiet), many_choices(FEW, 0), FEW, pan_since(quiet, 0)), FEW);
    for (int f = 0; f < EDITED_FRAMES; f++) {
        siftcu_tracked_frame frame = crowded->frames[f];
        if (f >= CROWD_COMES && f < CROWD_GOES) {
            const int followed = count_followed(frame, many_choices(CROWD, -CROWD), CROWD, slow_pan(f - CROWD_COMES));
            require(followed >= 0.98 * CROWD, "frame %d: %d of the crowd are followed", f, followed);
            frame.chosen += CROWD;
            frame.chosen_count -= CROWD;
            frame.surface_count--;
        }
        require_same_frame(frame, quiet->frames[f], f);
    }
}
END_TEST

START_TEST(choices_take_nothing_from_the_tracks)
{
    const clip *with = play_edited(test_context(), 1, choose_a_few);
    const clip *without = play_edited(test_context(), 1, choose_nothing);
    for (int f = 0; f < EDITED_FRAMES; f++) {
        siftcu_tracked_frame frame = with->frames[f];
        frame.chosen_count = frame.surface_count = 0;
        frame.target = (siftcu_fit){0};
        require_same_frame(frame, without->frames[f], f);
    }
}
END_TEST

START_TEST(threads_and_frames_in_flight_make_no_difference_to_choices)
{
    siftcu_context *one = on_cuda() ? test_context() : new_cpu_context(1);
    siftcu_context *other = on_cuda() ? test_context() : new_cpu_context(5);
    require_same_clip(play_edited(other, 4, choose_a_crowd_too), play_edited(one, 1, choose_a_crowd_too));
}
END_TEST

START_TEST(refused_choices_change_nothing)
{
    require_same_clip(play_edited(test_context(), 3, choose_a_few_among_refusals),
                      play_edited(test_context(), 1, choose_a_few));
}
END_TEST

START_TEST(points_past_the_limit_are_refused)
{
    enum { MOST = SIFTCU_MAX_CHOSEN_POINTS };
    const siftcu_choice *choices = many_choices(MOST + 1, 0);
    clip *video = new_clip(BUDGET);
    choose_point(video->tracker, -1, spot);
    show_next(video);
    const size_t bytes = siftcu_tracker_device_bytes(video->tracker);
    for (int count = MOST + 1; count >= MOST; count--)
        require_failure(siftcu_tracker_add_points(video->tracker, choices, count, &err), SIFTCU_ERROR_LIMIT, "100000");
    ck_assert_int_eq(show_next(video).chosen_count, 1);
    require_followed(video, -1, spot, 0);
    ck_assert_uint_lt(siftcu_tracker_device_bytes(video->tracker), 2 * bytes);
}
END_TEST

START_TEST(surfaces_past_the_limit_are_refused)
{
    enum { MOST = SIFTCU_MAX_SURFACES };
    const siftcu_image target = picture_image(crop_picture(scene(1, no_motion), sign));
    clip *video = new_clip(BUDGET);
    for (int id = 0; id < MOST; id++)
        choose_region(video->tracker, id, outline_of((box){10 + 5 * id, 20 + 3 * id, 40, 40}));
    require_failure(add_region(video->tracker, MOST, outline_of(sign), &err), SIFTCU_ERROR_LIMIT, "32");
    require_failure(siftcu_tracker_add_target(video->tracker, -1, &target, &err), SIFTCU_ERROR_LIMIT, "32");
    choose_region(video->tracker, 0, outline_of(poster));
    show_next(video);
    ck_assert_int_eq(show_next(video).surface_count, MOST);
    require_outlined(video, 0, poster, 0);
    for (int id = 1; id < MOST; id++)
        require_outlined(video, id, (box){10 + 5 * id, 20 + 3 * id, 40, 40}, 0);
}
END_TEST

/* The picture is still, so whatever is seen must be where it was chosen. */
START_TEST(choices_in_tiny_frames_stay_put)
{
    static const int sizes[][2] = {{1, 1}, {2, 2}, {1, 70}, {70, 1}, {3, 5}, {8, 8}, {16, 15}, {300, 9}, {33, 31}};
    clip *video = new_clip(BUDGET);
    video->tracker = new_tracker(test_context(), extraction(BUDGET, _i), 1);
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        const picture still = texture_picture(sizes[i][0], sizes[i][1], 1);
        const quad whole = outline_of((box){0, 0, still.width, still.height});
        const position places[] = {whole.corners[0],
                                   whole.corners[2],
                                   {0.4f * whole.corners[2].x, 0.0f},
                                   {0.5f * whole.corners[2].x, 0.5f * whole.corners[2].y}};
        for (int id = 0; id < COUNT_OF(places); id++)
            choose_point(video->tracker, id, places[id]);
        choose_region(video->tracker, 0, whole);
        for (int f = 0; f < 3; f++) {
            const siftcu_tracked_frame frame = show(video, still);
            for (int id = 0; id < COUNT_OF(places); id++)
                if (frame.chosen[id].sighting == SIFTCU_SIGHTING_SEEN)
                    require_point_at(video, id, places[id], exact);
            if (frame.target.found)
                require_surface_at(video, 0, whole, exact);
        }
    }
}
END_TEST

void add_choosing_suite(void)
{
    begin_suite("choosing");
    add_test(ON_BOTH, any_ids_are_listed_in_order, 1);
    add_test(ON_BOTH, a_point_that_is_added_again_starts_afresh, 1);
    add_test(ON_BOTH, removed_points_leave_nothing_behind, 1);
    add_test(ON_BOTH, surfaces_are_replaced_and_removed_by_id, 1);
    add_test(ON_BOTH, a_crowd_comes_and_goes_and_disturbs_nothing, 1);
    add_test(ON_BOTH, choices_take_nothing_from_the_tracks, 1);
    add_test(ON_BOTH, threads_and_frames_in_flight_make_no_difference_to_choices, 1);
    add_test(ON_BOTH, refused_choices_change_nothing, 1);
    add_test(ON_BOTH, points_past_the_limit_are_refused, 1);
    add_test(ON_BOTH, surfaces_past_the_limit_are_refused, 1);
    add_test(ON_BOTH, choices_in_tiny_frames_stay_put, 2);
}
