/* Chaining frames into tracks. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"

enum { WIDTH = 240, HEIGHT = 180, BUDGET = 300 };

static const position drift = {2.6f, -1.3f}; /* a frame */

static picture panned_frame(int width, int height, int frame)
{
    return moved_texture(width, height, 1, (motion){0.0f, 1.0f, {drift.x * (float)frame, drift.y * (float)frame}});
}

START_TEST(tracks_follow_a_pan)
{
    enum { FRAMES = 8 };
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), 1);
    ck_assert_int_eq(track_picture(tracker, panned_frame(WIDTH, HEIGHT, 0)).matched, 0);
    for (int f = 1; f < FRAMES; f++) {
        const siftcu_tracked_frame frame = track_picture(tracker, panned_frame(WIDTH, HEIGHT, f));
        int right = 0, unbroken = 0;
        for (int i = 0; i < frame.count; i++) {
            const siftcu_track_point p = frame.points[i];
            right += hypotf(p.keypoint.x - p.previous_x - drift.x, p.keypoint.y - p.previous_y - drift.y) < 1.0f;
            unbroken += p.age == f;
        }
        require(frame.count == BUDGET && frame.matched > 0.7 * BUDGET && right > 0.95 * frame.matched &&
                    unbroken > 0.3 * BUDGET,
                "frame %d: %d points, %d matched, %d right, %d from the start", f, frame.count, frame.matched, right,
                unbroken);
    }
    ck_assert_uint_gt(siftcu_tracker_device_bytes(tracker), 0);
}
END_TEST

/* A clip with every kind of break in it. */
static const struct {
    int width, height;
    int blank; /* a grey, or -1 for the texture */
    bool restart, continues;
} clip[] = {
    {WIDTH, HEIGHT, -1, false, false}, {WIDTH, HEIGHT, -1, false, true},   {WIDTH, HEIGHT, -1, false, true},
    {WIDTH, HEIGHT, 0, false, false},  {WIDTH, HEIGHT, 255, false, false}, {WIDTH, HEIGHT, -1, false, false},
    {WIDTH, HEIGHT, -1, false, true},  {WIDTH, HEIGHT, -1, true, false},   {WIDTH, HEIGHT, -1, false, true},
    {301, 203, -1, false, false},      {301, 203, -1, false, true},        {WIDTH, HEIGHT, -1, false, false},
    {WIDTH, HEIGHT, -1, false, true},  {WIDTH, HEIGHT, -1, false, true},   {WIDTH, HEIGHT, -1, false, true},
    {WIDTH, HEIGHT, -1, false, true},  {WIDTH, HEIGHT, -1, false, true},   {WIDTH, HEIGHT, -1, false, true},
};

static picture clip_frame(int f)
{
    return clip[f].blank < 0 ? panned_frame(clip[f].width, clip[f].height, f)
                             : flat_picture(clip[f].width, clip[f].height, clip[f].blank);
}

static void require_same_frame(siftcu_tracked_frame got, siftcu_tracked_frame wanted, int f)
{
    require(got.count == wanted.count && got.matched == wanted.matched, "frame %d: %d of %d matched, not %d of %d", f,
            got.matched, got.count, wanted.matched, wanted.count);
    for (int i = 0; i < got.count; i++) {
        const siftcu_track_point a = got.points[i], b = wanted.points[i];
        require(!memcmp((const char *)&a, (const char *)&b, sizeof a),
                "frame %d, point %d: track %ld of age %d from (%g, %g) to (%g, %g), not %ld of age %d from (%g, %g) to "
                "(%g, %g)",
                f, i, (long)a.track, a.age, a.previous_x, a.previous_y, a.keypoint.x, a.keypoint.y, (long)b.track,
                b.age, b.previous_x, b.previous_y, b.keypoint.x, b.keypoint.y);
    }
}

/* It ends with a frame in flight, too. */
START_TEST(a_frame_holds_until_the_next_receive)
{
    const siftcu_image first = picture_image(clip_frame(0)), other = picture_image(clip_frame(9));
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), 2);
    const siftcu_tracked_frame *frame;
    require_ok(siftcu_tracker_submit(tracker, &first, &err));
    require_ok(siftcu_tracker_receive(tracker, &frame, &err));
    siftcu_tracked_frame before = *frame;
    before.points = fetch_bytes(frame->points, frame->count * sizeof *frame->points, SIFTCU_MEMORY_HOST);
    require_ok(siftcu_tracker_submit(tracker, &first, &err));
    require_ok(siftcu_tracker_submit(tracker, &other, &err));
    require_same_frame(*frame, before, 0);
}
END_TEST

START_TEST(tracks_survive_a_change_of_format)
{
    const picture grey = clip_frame(0);
    uint16_t *deep = scratch_alloc((size_t)WIDTH * HEIGHT, sizeof *deep);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        deep[i] = 257 * grey.pixels[i];
    siftcu_image image = picture_image(grey);
    image.pixels = deep;
    image.format = SIFTCU_FORMAT_GREY16;
    siftcu_tracker *tracker = new_tracker(test_context(), extraction(BUDGET, true), 1);
    for (int i = 0; i < 2; i++)
        track_picture(tracker, grey);
    require_ok(siftcu_tracker_submit(tracker, &image, &err));
    ck_assert_int_gt(receive_frame(tracker).matched, BUDGET * 9 / 10);
}
END_TEST

void add_tracker_suite(void)
{
    begin_suite("tracker");
    add_test(ON_BOTH, tracks_follow_a_pan, 1);

    add_test(ON_BOTH, a_frame_holds_until_the_next_receive, 1);
    add_test(ON_BOTH, tracks_survive_a_change_of_format, 1);
}
