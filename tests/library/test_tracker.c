/* The tracker as an object: what it gives besides points, and the settings that must not change its results. */
#include "tests/library/choices.h"
#include "tests/library/suites.h"

/* A script with every kind of break in it. */
static const struct {
    int width, height;
    uint32_t scene; /* 0 for black */
    bool restart;
} script[] = {
    {WIDTH, HEIGHT, 1, false}, {WIDTH, HEIGHT, 1, false}, {WIDTH, HEIGHT, 1, false}, {WIDTH, HEIGHT, 0, false},
    {WIDTH, HEIGHT, 1, false}, {WIDTH, HEIGHT, 1, true},  {WIDTH, HEIGHT, 1, false}, {151, 103, 1, false},
    {151, 103, 1, false},      {WIDTH, HEIGHT, 1, false}, {WIDTH, HEIGHT, 1, false}, {WIDTH, HEIGHT, 2, false},
    {WIDTH, HEIGHT, 2, false}, {WIDTH, HEIGHT, 2, false}, {WIDTH, HEIGHT, 2, false}, {WIDTH, HEIGHT, 2, false},
};

enum { SCRIPT_FRAMES = COUNT_OF(script) };

typedef struct setting {
    int frames_in_flight;
    siftcu_memory memory; /* of the pixels and of the results */
    bool time_stages, describe_points;
    void (*before_submit)(siftcu_tracker *tracker, siftcu_image image); /* or NULL */
} setting;

static const setting plain = {1, SIFTCU_MEMORY_HOST, false, true, NULL};
static const setting settings[] = {
    {2, SIFTCU_MEMORY_HOST, true, true, NULL},
    {3, SIFTCU_MEMORY_DEVICE, false, true, NULL},
    {SIFTCU_MAX_IN_FLIGHT, SIFTCU_MEMORY_HOST, false, false, NULL},
};

static siftcu_tracker *tracker_for(siftcu_context *context, setting how)
{
    siftcu_extractor_params params = extraction(BUDGET, true);
    params.results = how.memory;
    params.time_stages = how.time_stages;
    siftcu_tracker_params tracking = SIFTCU_TRACKER_DEFAULTS;
    tracking.extraction = &params;
    tracking.frames_in_flight = how.frames_in_flight;
    tracking.describe_points = how.describe_points;
    return new_tracker_with(context, tracking);
}

static picture scripted_frame(int f)
{
    const picture whole = script[f].scene ? scene(script[f].scene, slow_pan(f)) : blank_scene(0);
    return crop_picture(whole, (box){0, 0, script[f].width, script[f].height});
}

/* Keeps as many frames in flight as it may. The target is a part of the first scene, and points are chosen on the way.
 */
static const clip *play_script(siftcu_context *context, setting how)
{
    clip *video = scratch_alloc(1, sizeof *video);
    *video = (clip){.tracker = tracker_for(context, how), .budget = BUDGET};
    const siftcu_image target = picture_image(crop_picture(scripted_frame(0), (box){20, 20, 100, 80}));
    require_ok(siftcu_tracker_set_target(video->tracker, &target, &err));
    siftcu_image images[SCRIPT_FRAMES];
    for (int f = 0; f < SCRIPT_FRAMES; f++)
        images[f] = place_picture(scripted_frame(f), how.memory);
    for (int sent = 0; video->length < SCRIPT_FRAMES;) {
        for (; sent < siftcu_min(video->length + how.frames_in_flight, SCRIPT_FRAMES); sent++) {
            if (script[sent].restart)
                siftcu_tracker_restart(video->tracker);
            if (sent % 3 == 0)
                choose_point(video->tracker, sent, (position){80.3f, 60.7f});
            if (how.before_submit)
                how.before_submit(video->tracker, images[sent]);
            submit_frame(video->tracker, images[sent]);
        }
        if (sent - video->length == how.frames_in_flight)
            require_failure(siftcu_tracker_submit(video->tracker, &target, &err), SIFTCU_ERROR_ARGUMENT, "in flight");
        add_frame(video, receive_frame(video->tracker), images[video->length]);
    }
    return video;
}

static void require_same_clip(const clip *got, const clip *wanted)
{
    ck_assert_int_gt(wanted->frames[SCRIPT_FRAMES - 1].matched, BUDGET / 2);
    for (int f = 0; f < SCRIPT_FRAMES; f++)
        require_same_frame(got->frames[f], wanted->frames[f], f);
}

START_TEST(settings_make_no_difference)
{
    const setting how = settings[_i];
    const clip *video = play_script(test_context(), how);
    require_same_clip(video, play_script(test_context(), plain));
    const siftcu_tracked_frame frame = video->frames[1];
    ck_assert(!on_cuda() || frame.memory == how.memory);
    ck_assert_int_eq(frame.descriptors != NULL, how.describe_points);
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        require((frame.stage_ms[stage] > 0.0f) == how.time_stages, "%s took %g ms", siftcu_stage_name(stage),
                frame.stage_ms[stage]);
}
END_TEST

/* Offers the frame in each of the ways that a submit refuses. */
static void submit_spoilt(siftcu_tracker *tracker, siftcu_image good)
{
    const siftcu_image small = picture_image(texture_picture(100, 80, 3));
#define REFUSE(change, status, words)                                                                                  \
    require_refusal(good, change, siftcu_tracker_submit(tracker, &bad, &err), status, words)
    REFUSE(pixels = NULL, ARGUMENT, "no pixels");
    REFUSE(stride = 1, ARGUMENT, "stride");
    REFUSE(width = SIFTCU_MAX_SIDE + 1, LIMIT, "limit");
    REFUSE(white = -1.0f, ARGUMENT, "white");
    REFUSE(mask = &small, ARGUMENT, "mask");
    const picture unpinned = flat_picture(good.width, good.height, 0);
    good.memory = SIFTCU_MEMORY_DEVICE;
    if (on_cuda())
        REFUSE(pixels = unpinned.pixels, ARGUMENT, "not in the memory");
#undef REFUSE
}

/* The script's restart and its changes of size must still fall on their own frames. */
START_TEST(refused_frames_make_no_difference)
{
    const setting how = {.frames_in_flight = _i ? 3 : 1, .describe_points = true, .before_submit = submit_spoilt};
    require_same_clip(play_script(test_context(), how), play_script(test_context(), plain));
}
END_TEST

START_TEST(the_number_of_threads_makes_no_difference)
{
    require_same_clip(play_script(new_cpu_context(5), plain), play_script(new_cpu_context(1), plain));
}
END_TEST

static int count_shared_positions(siftcu_tracked_frame a, siftcu_tracked_frame b)
{
    int shared = 0;
    for (int i = 0; i < a.count; i++)
        for (int j = 0; j < b.count; j++)
            shared += distance_between(position_of(a.points[i]), position_of(b.points[j])) < 0.2f;
    return shared;
}

START_TEST(tracks_are_close_to_the_cpus)
{
    const clip *tested = play_script(test_context(), plain), *cpu = play_script(cpu_context(), plain);
    const position middle = {70.0f, 50.0f};
    for (int f = 0; f < SCRIPT_FRAMES; f++) {
        const siftcu_tracked_frame got = tested->frames[f], wanted = cpu->frames[f];
        const int shared = count_shared_positions(got, wanted);
        const float apart = got.motion.found && wanted.motion.found
                                ? distance_between(apply_homography(got.motion.matrix, middle),
                                                   apply_homography(wanted.motion.matrix, middle))
                                : 0.0f;
        require(got.status == wanted.status && got.target.found == wanted.target.found && apart < 0.05f &&
                    fabs((double)got.matched - wanted.matched) <= 0.1 * wanted.matched && shared >= 0.6 * wanted.count,
                "frame %d: status %d, target %d, %d of %d matched; on the CPU %d, %d, %d of %d; %d shared, motions "
                "%.3f px apart",
                f, got.status, got.target.found, got.matched, got.count, wanted.status, wanted.target.found,
                wanted.matched, wanted.count, shared, apart);
    }
}
END_TEST

/* Each must still be its own track's descriptor, and be comparable with an extractor's. */
START_TEST(points_are_described_as_they_turn)
{
    siftcu_tracker *tracker = tracker_for(test_context(), plain);
    track_picture(tracker, scene(1, no_motion));
    const picture turned = scene(1, (motion){0.5f, 1.1f, {3.0f, 2.0f}});
    const siftcu_tracked_frame frame = track_picture(tracker, turned);
    siftcu_features described = SIFTCU_FEATURES_DEFAULTS;
    described.count = frame.count;
    described.descriptors = frame.descriptors;
    const siftcu_features extracted = extract_once(extraction(0, true), turned);
    const siftcu_match *matches = match_once(described, extracted);
    int right = 0;
    for (int i = 0; i < frame.matched; i++) {
        const siftcu_keypoint found = extracted.keypoints[siftcu_max(matches[i].index, 0)];
        right += matches[i].index >= 0 &&
                 distance_between((position){found.x, found.y}, position_of(frame.points[i])) < 1.0f;
    }
    require(frame.matched > BUDGET / 3 && right > 0.6 * frame.matched,
            "%d of %d continued points match a feature at their position", right, frame.matched);
}
END_TEST

START_TEST(the_last_extractor_has_the_last_frames_levels)
{
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), 2);
    ck_assert_ptr_null(siftcu_tracker_last_extractor(tracker));
    const picture first = scene(1, no_motion);
    track_picture(tracker, first);
    submit_frame(tracker, picture_image(scene(2, no_motion)));
    submit_frame(tracker, picture_image(texture_picture(100, 80, 3)));

    siftcu_extractor *last = siftcu_tracker_last_extractor(tracker),
                     *alone = new_extractor(test_context(), extraction(BUDGET, true));
    extract_picture(alone, first);
    ck_assert_int_eq(siftcu_extractor_count_levels(last), siftcu_extractor_count_levels(alone));
    for (int i = 0; i < siftcu_extractor_count_levels(alone); i++) {
        const siftcu_level got = read_level(last, i), wanted = read_level(alone, i);
        require(got.width == wanted.width && got.height == wanted.height, "level %d is %dx%d, not %dx%d", i, got.width,
                got.height, wanted.width, wanted.height);
        for (int j = 0; j < got.width * got.height; j++)
            require(got.pixels[j] == wanted.pixels[j], "level %d, pixel %d: %g, not %g", i, j, got.pixels[j],
                    wanted.pixels[j]);
    }
}
END_TEST

START_TEST(draining_leaves_no_frame_in_flight)
{
    siftcu_tracker *tracker = tracker_for(test_context(), (setting){.frames_in_flight = 2});
    for (int f = 0; f < 2; f++)
        submit_frame(tracker, picture_image(scripted_frame(f)));
    siftcu_tracker_drain(tracker);
    const siftcu_tracked_frame *frame;
    require_failure(siftcu_tracker_receive(tracker, &frame, &err), SIFTCU_ERROR_ARGUMENT, "no frame in flight");
}
END_TEST

/* It ends with frames in flight, too. */
START_TEST(a_frame_holds_until_the_next_receive)
{
    const siftcu_image first = picture_image(scene(1, no_motion)), other = picture_image(texture_picture(100, 80, 3));
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), 2);
    const siftcu_tracked_frame *frame;
    choose_point(tracker, 0, (position){80.3f, 60.7f});
    choose_region(tracker, 0, outline_of((box){70, 50, 100, 80}));
    submit_frame(tracker, first);
    require_ok(siftcu_tracker_receive(tracker, &frame, &err));
    siftcu_tracked_frame before = *frame;
    before.points = fetch_bytes(frame->points, frame->count * sizeof *frame->points, SIFTCU_MEMORY_HOST);
    before.errors = fetch_bytes(frame->errors, frame->count * sizeof *frame->errors, SIFTCU_MEMORY_HOST);
    before.chosen = fetch_bytes(frame->chosen, sizeof *frame->chosen, SIFTCU_MEMORY_HOST);
    before.surfaces = fetch_bytes(frame->surfaces, sizeof *frame->surfaces, SIFTCU_MEMORY_HOST);
    submit_frame(tracker, first);
    require_ok(siftcu_tracker_set_target(tracker, &other, &err));
    submit_frame(tracker, other);
    require_same_frame(*frame, before, 0);
}
END_TEST

START_TEST(tracks_survive_a_change_of_format)
{
    const picture grey = scene(1, no_motion);
    uint16_t *deep = scratch_alloc((size_t)WIDTH * HEIGHT, sizeof *deep);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        deep[i] = 257 * grey.pixels[i];
    siftcu_image image = picture_image(grey);
    image.pixels = deep;
    image.format = SIFTCU_FORMAT_GREY16;
    clip *video = new_clip(BUDGET);
    for (int i = 0; i < 2; i++)
        show(video, grey);
    ck_assert_int_gt(show_image(video, image).matched, BUDGET * 9 / 10);
}
END_TEST

START_TEST(tiny_frames_are_tracked)
{
    static const int sizes[][2] = {{1, 1}, {2, 2},   {1, 70},  {70, 1},  {3, 5},
                                   {8, 8}, {16, 15}, {300, 9}, {33, 31}, {48, 48}};
    clip *video = new_clip(_i & 1 ? 0 : BUDGET);
    video->tracker = new_tracker(test_context(), extraction(video->budget, _i & 2), 1);
    const siftcu_image target = picture_image(texture_picture(100, 80, 1));
    require_ok(siftcu_tracker_set_target(video->tracker, &target, &err));
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        const picture frame = texture_picture(sizes[i][0], sizes[i][1], 1);
        show_expecting(video, frame, SIFTCU_MOTION_FIRST);
        for (int again = 0; again < 2; again++)
            require(show(video, frame).status != SIFTCU_MOTION_CUT, "a still frame of %dx%d is a cut", frame.width,
                    frame.height);
    }
}
END_TEST

START_TEST(memory_does_not_grow)
{
    clip *video = new_clip(BUDGET);
    show_opening(video);
    const size_t bytes = siftcu_tracker_device_bytes(video->tracker);
    ck_assert_uint_gt(bytes, 0);
    for (int f = 0; f < 12; f++)
        show(video, scene(2 + f / 4, slow_pan(8 * (f % 4))));
    ck_assert_uint_eq(siftcu_tracker_device_bytes(video->tracker), bytes);
}
END_TEST

void add_tracker_suite(void)
{
    begin_suite("tracker");
    add_test(ON_BOTH, settings_make_no_difference, COUNT_OF(settings));
    add_test(ON_BOTH, refused_frames_make_no_difference, 2);
    add_test(ON_CPU, the_number_of_threads_makes_no_difference, 1);
    add_test(ON_CUDA, tracks_are_close_to_the_cpus, 1);
    add_test(ON_BOTH, points_are_described_as_they_turn, 1);
    add_test(ON_BOTH, the_last_extractor_has_the_last_frames_levels, 1);
    add_test(ON_BOTH, draining_leaves_no_frame_in_flight, 1);
    add_test(ON_BOTH, a_frame_holds_until_the_next_receive, 1);
    add_test(ON_BOTH, tracks_survive_a_change_of_format, 1);
    add_test(ON_BOTH, tiny_frames_are_tracked, 4);
    add_test(ON_BOTH, memory_does_not_grow, 1);
}
