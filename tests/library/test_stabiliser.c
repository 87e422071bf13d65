/* The steady path, against made shake. Lengths are in pixels. */
#include "tests/library/clip.h"
#include "tests/library/handheld.h"
#include "tests/library/suites.h"

enum { FRAMES = 150, PROBES = 5 };

static const siftcu_stabiliser_params defaults = SIFTCU_STABILISER_DEFAULTS;
static const frame_span all_frames = {0, FRAMES};

/* Of the original, in the middle and towards the corners. */
static const siftcu_vec2 probes[PROBES] = {{320, 180}, {80, 50}, {560, 50}, {80, 310}, {560, 310}};

typedef struct result {
    handheld camera;
    const siftcu_steady_frame *frames;
} result;

static result stabilise(handheld camera, siftcu_stabiliser_params params)
{
    return (result){camera, stabilise_handheld(&camera, params)};
}

static siftcu_stabiliser_params locked(void)
{
    siftcu_stabiliser_params params = defaults;
    params.lock = true;
    return params;
}

/* Where frame `shown` shows the spot of the wall that lies near a probe in frame `chosen`. */
static siftcu_vec2 follow_probe(const result *got, int probe, int chosen, int shown)
{
    const siftcu_vec2 moved = handheld_project(&got->camera, chosen, probes[0]);
    const siftcu_vec2 wall = {probes[probe].x + probes[0].x - moved.x, probes[probe].y};
    return shown_at(&got->frames[shown].mesh, handheld_project(&got->camera, shown, wall));
}

static siftcu_vec2 velocity(const result *got, int probe, int chosen, int from, int to)
{
    const siftcu_vec2 a = follow_probe(got, probe, chosen, from), b = follow_probe(got, probe, chosen, to);
    const int steps = handheld_steps(&got->camera, to) - handheld_steps(&got->camera, from);
    return (siftcu_vec2){(b.x - a.x) / steps, (b.y - a.y) / steps};
}

static double worst_acceleration(const result *got, frame_span span)
{
    double worst = 0;
    for (int frame = span.first + 1; frame < span.end - 1; frame++)
        for (int probe = 0; probe < PROBES; probe++) {
            const siftcu_vec2 a = velocity(got, probe, frame, frame - 1, frame);
            const siftcu_vec2 b = velocity(got, probe, frame, frame, frame + 1);
            worst = fmax(worst, hypot(b.x - a.x, b.y - a.y));
        }
    return worst;
}

static void require_steady(const result *got, frame_span span, double most)
{
    const double worst = worst_acceleration(got, span);
    require(worst < most, "frames %d to %d have an acceleration of %.3f", span.first, span.end, worst);
}

static void require_still(const result *got, frame_span span, double most)
{
    for (int frame = span.first + 1; frame < span.end; frame++)
        for (int probe = 0; probe < PROBES; probe++) {
            const siftcu_vec2 mean = velocity(got, probe, span.first, span.first, frame);
            const double drift = hypot(mean.x, mean.y) * (frame - span.first);
            require(drift < most, "by frame %d, probe %d has moved %.3f", frame, probe, drift);
        }
}

static const handheld pans[] = {
    {FRAMES, .shake = 6, .noise = 0.1},
    {FRAMES, .shake = 6, .pan = 4, .lifetime = 10},
    {FRAMES, .shake = 6, .pan = 4, .has_subject = true},
    {FRAMES, .shake = 0.5, .pan = 9, .drops_frames = true},
    {FRAMES, .shake = 0.5, .pan = 9, .jumbles_times = true},
    {FRAMES, .shake = 6, .pan = 9, .rounds_times = true},
};

/* A shake of 6 has accelerations of up to 30. */
START_TEST(shake_is_taken_out_and_a_pan_is_kept_at_one_zoom)
{
    const result got = stabilise(pans[_i], defaults);
    require_steady(&got, all_frames, 0.3);
    for (int frame = 1; frame < FRAMES; frame++) {
        const double speed = -velocity(&got, 0, frame, frame - 1, frame).x * sqrt(got.frames[frame].kept);
        require(fabs(speed - pans[_i].pan) < 0.4, "frame %d pans by %.2f", frame, speed);
        require(fabs(got.frames[frame].kept / got.frames[0].kept - 1) < 0.003, "frame %d zooms", frame);
    }
}
END_TEST

START_TEST(a_rolling_shutters_wobble_is_taken_out)
{
    siftcu_stabiliser_params params = defaults;
    params.keep = 0.6; /* so that the stretch never meets the limit on the area */
    const result got = stabilise((handheld){FRAMES, .shake = 3, .wobble = 1}, params);
    require_steady(&got, all_frames, 0.6); /* a similarity would leave up to 5 */
}
END_TEST

/* Neither a sudden pan nor shake past the margin may be met by zooming, bending or stretching the picture. */
START_TEST(the_crop_limits_the_path_and_lines_stay_straight)
{
    const handheld cameras[] = {{FRAMES, .shake = 2, .pan = 20, .panning = {60, 80}}, {FRAMES, .shake = 25}};
    const result got = stabilise(cameras[_i], defaults);
    int limited = 0;
    for (const siftcu_steady_frame *frame = got.frames; frame < got.frames + FRAMES; frame++) {
        limited += frame->is_limited;
        require(frame->kept < 0.82, "frame %d has zoomed out to %.3f", (int)frame->frame, frame->kept);
        const siftcu_vec2 a = shown_at(&frame->mesh, probes[1]), b = shown_at(&frame->mesh, probes[4]);
        const siftcu_vec2 c = shown_at(&frame->mesh, probes[2]), d = shown_at(&frame->mesh, probes[3]);
        const siftcu_vec2 centre = shown_at(&frame->mesh, probes[0]);
        const double length = hypot(b.x - a.x, b.y - a.y);
        const double bend = fabs((b.x - a.x) * (centre.y - a.y) - (b.y - a.y) * (centre.x - a.x)) / length;
        const double skew = length / hypot(d.x - c.x, d.y - c.y) - 1;
        require(bend < 1 && fabs(skew) < 0.01, "frame %d bends by %.2f, skews by %.4f", (int)frame->frame, bend, skew);
    }
    ck_assert_int_gt(limited, 0);
    if (cameras[_i].pan)
        require_steady(&got, all_frames, 3); /* the pan starts with 20 */
}
END_TEST

/* stabilise_handheld() has the checks. */
START_TEST(any_settings_keep_the_crop_and_the_delay)
{
    const double keeps[] = {0.25, 0.8, 0.99, 1}, smoothings[] = {0, 2, INFINITY}, waits[] = {0, 0.1, INFINITY};
    siftcu_stabiliser_params params = defaults;
    params.keep = keeps[_i % 4];
    params.smoothing = smoothings[_i % 3];
    params.look_ahead = waits[_i / 4];
    params.lock = _i % 5 == 0;
    stabilise((handheld){130, .shake = 30, .pan = 25, .panning = {9, 30}, .wobble = 8, .noise = 3, .lifetime = 4,
                         .blank = {40, 44}, .lost = {50, 55}, .cut = 125},
              params);
}
END_TEST

START_TEST(with_no_look_ahead_the_picture_loses_most_of_its_shake)
{
    siftcu_stabiliser_params params = defaults;
    params.look_ahead = 0;
    const result got = stabilise((handheld){FRAMES, .shake = 4, .pan = 3}, params);
    params.smoothing = 0;
    const result cropped = stabilise(got.camera, params);
    require_steady(&got, (frame_span){30, FRAMES}, worst_acceleration(&cropped, all_frames) / 3);
}
END_TEST

START_TEST(no_smoothing_only_crops)
{
    siftcu_stabiliser_params params = defaults;
    params.smoothing = 0;
    const result got = stabilise(pans[0], params);
    for (int frame = 1; frame < FRAMES; frame++)
        ck_assert_double_eq_tol(shown_at(&got.frames[frame].mesh, probes[1]).x,
                                shown_at(&got.frames[0].mesh, probes[1]).x, 1e-3);
}
END_TEST

START_TEST(a_shot_owes_nothing_to_the_one_after_its_cut)
{
    const result got =
        stabilise((handheld){FRAMES, .shake = 5, .pan = 12, .panning = {70, FRAMES}, .cut = 70}, defaults);
    const result alone = stabilise((handheld){70, .shake = 5}, defaults);
    for (int frame = 0; frame < 70; frame++)
        ck_assert_double_eq(shown_at(&got.frames[frame].mesh, probes[1]).x,
                            shown_at(&alone.frames[frame].mesh, probes[1]).x);
    require_steady(&got, (frame_span){70, FRAMES}, 0.15);
}
END_TEST

START_TEST(the_warp_keeps_still_through_lost_frames_and_bridges_blank_ones)
{
    const result got =
        stabilise((handheld){FRAMES, .shake = 5, .pan = 2, .blank = {40, 44}, .lost = {90, 100}}, defaults);
    for (int frame = 90; frame < 100; frame++) {
        const siftcu_vec2 a = shown_at(&got.frames[frame - 1].mesh, probes[1]);
        const siftcu_vec2 b = shown_at(&got.frames[frame].mesh, probes[1]);
        require(hypot(b.x - a.x, b.y - a.y) < 0.3, "the warp jumps at frame %d", frame);
    }
    ck_assert_double_eq_tol(velocity(&got, 0, 39, 39, 44).x, velocity(&got, 0, 39, 38, 39).x, 0.1);
    require_steady(&got, (frame_span){44, 90}, 0.15);
    require_steady(&got, (frame_span){99, FRAMES}, 0.15);
}
END_TEST

/* The chained motions would drift by 25. */
START_TEST(a_lock_does_not_drift)
{
    const handheld camera = {
        1000, .shake = 7, .pan = 0.01, .noise = 0.1, .lifetime = _i ? 100 : 0, .has_subject = true};
    const result got = stabilise(camera, locked());
    require_still(&got, (frame_span){0, camera.frames}, _i ? 0.3 : 0.2);
}
END_TEST

START_TEST(a_lock_lets_go_for_a_pan_and_then_holds_again)
{
    const result got = stabilise((handheld){240, .shake = 3, .pan = 6, .panning = {60, 120}}, locked());
    require_still(&got, (frame_span){0, 30}, 0.5);
    require_steady(&got, (frame_span){0, 240}, 3);
    require_still(&got, (frame_span){190, 240}, 0.1);
}
END_TEST

START_TEST(a_trackers_frames_are_locked)
{
    enum { LENGTH = 16 };
    siftcu_stabiliser *stabiliser = new_stabiliser(locked());
    clip *video = new_clip(BUDGET);
    motion shakes[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        const float phase = (float)(i * i);
        shakes[i] = (motion){0.01f * sinf(phase), 1, {4 * cosf(2 * phase), 3 * sinf(3 * phase)}};
        const siftcu_tracked_frame frame = show(video, scene(1, shakes[i]));
        require_ok(siftcu_stabiliser_add(stabiliser, &frame, (siftcu_size){WIDTH, HEIGHT}, i / 30.0, &err));
    }
    siftcu_stabiliser_flush(stabiliser);
    siftcu_vec2 shown[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        const position spot = carry_position((position){60, 50}, no_motion, shakes[i]);
        shown[i] = shown_at(&siftcu_stabiliser_next(stabiliser)->mesh, (siftcu_vec2){spot.x, spot.y});
        require(hypot(shown[i].x - shown[0].x, shown[i].y - shown[0].y) < 0.1, "frame %d has moved", i);
    }
    ck_assert_ptr_null(siftcu_stabiliser_next(stabiliser));
}
END_TEST

START_TEST(bad_settings_and_calls_are_refused)
{
    siftcu_stabiliser *stabiliser;
#define REFUSE(change, words)                                                                                          \
    require_refusal(good, change, siftcu_stabiliser_create(&stabiliser, &bad, &err), ARGUMENT, words)
    siftcu_stabiliser_params good = defaults;
    REFUSE(smoothing = -1, "smoothing");
    REFUSE(keep = 0.2, "keep");
    REFUSE(keep = NAN, "keep");
    REFUSE(look_ahead = -1, "look_ahead");
    REFUSE(pixel_aspect = 0, "pixel_aspect");

    stabiliser = new_stabiliser(defaults);
    const siftcu_tracked_frame blank = {.status = SIFTCU_MOTION_LOST};
    const siftcu_size dot = {1, 1}, wider = {9, 1};
    require_failure(siftcu_stabiliser_add(stabiliser, &blank, dot, NAN, &err), SIFTCU_ERROR_ARGUMENT, "time");
    require_failure(siftcu_stabiliser_add(stabiliser, &blank, (siftcu_size){0}, 0, &err), SIFTCU_ERROR_ARGUMENT, "0x0");
    require_ok(siftcu_stabiliser_add(stabiliser, &blank, dot, 0, &err));
    require_ok(siftcu_stabiliser_add(stabiliser, &blank, wider, 0, &err));
    require_failure(siftcu_stabiliser_add(stabiliser, &blank, wider, 0, &err), SIFTCU_ERROR_ARGUMENT, "ready");
    siftcu_stabiliser_flush(stabiliser);
    ck_assert_int_eq(siftcu_stabiliser_next(stabiliser)->mesh.picture.width, 1);
    ck_assert(siftcu_stabiliser_next(stabiliser)->starts_shot);
}
END_TEST

void add_stabiliser_suite(void)
{
    begin_suite("stabiliser");
    add_test(ON_CPU, shake_is_taken_out_and_a_pan_is_kept_at_one_zoom, COUNT_OF(pans));
    add_test(ON_CPU, a_rolling_shutters_wobble_is_taken_out, 1);
    add_test(ON_CPU, the_crop_limits_the_path_and_lines_stay_straight, 2);
    add_test(ON_CPU, any_settings_keep_the_crop_and_the_delay, 12);
    add_test(ON_CPU, with_no_look_ahead_the_picture_loses_most_of_its_shake, 1);
    add_test(ON_CPU, no_smoothing_only_crops, 1);
    add_test(ON_CPU, a_shot_owes_nothing_to_the_one_after_its_cut, 1);
    add_test(ON_CPU, the_warp_keeps_still_through_lost_frames_and_bridges_blank_ones, 1);
    add_test(ON_CPU, a_lock_does_not_drift, 2);
    add_test(ON_CPU, a_lock_lets_go_for_a_pan_and_then_holds_again, 1);
    add_test(ON_BOTH, a_trackers_frames_are_locked, 1);
    add_test(ON_CPU, bad_settings_and_calls_are_refused, 1);
}
