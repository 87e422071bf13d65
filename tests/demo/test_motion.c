/* The camera motion that a tracker with default settings measures on the flat demo, against its true motion. */
#include "demo/texture.h"
#include "tests/library/harness.h"

#include <math.h>

enum { PIXELS = DEMO_WIDTH * DEMO_HEIGHT, CPU_STRETCHES = 5, CPU_STRETCH_FRAMES = 5 };

#define MAX_CORNER_ERROR 0.1

static const siftcu_tracked_frame *track_frame(siftcu_tracker *tracker, const demo_scene *scene, int frame)
{
    static uint8_t planes[3][PIXELS];
    demo_scene_draw(scene, frame, (uint8_t *[]){planes[0], planes[1], planes[2]},
                    (int[]){DEMO_WIDTH, DEMO_WIDTH, DEMO_WIDTH});
    const siftcu_image image = {
        .size = sizeof image,
        .pixels = planes[0],
        .width = DEMO_WIDTH,
        .height = DEMO_HEIGHT,
        .black = 16,
        .white = 235,
    };
    const siftcu_tracked_frame *tracked = NULL;
    require_ok(siftcu_tracker_submit(tracker, &image, &err));
    require_ok(siftcu_tracker_receive(tracker, &tracked, &err));
    return tracked;
}

static void require_true_motion(const siftcu_tracked_frame *tracked, int frame)
{
    require(tracked->status == SIFTCU_MOTION_OK && tracked->frames_back == 1, "frame %d has status %d", frame,
            (int)tracked->status);
    const siftcu_mat3 truth = demo_scene_motion(DEMO_GROUND, frame - 1, frame);
    siftcu_mat3 measured;
    memcpy(measured.m, tracked->motion.matrix, sizeof measured.m);
    for (int y = 0; y < DEMO_HEIGHT; y += DEMO_HEIGHT - 1)
        for (int x = 0; x < DEMO_WIDTH; x += DEMO_WIDTH - 1) {
            const siftcu_vec2 wanted = siftcu_mat3_project(truth, (siftcu_vec2){x, y}),
                              got = siftcu_mat3_project(measured, (siftcu_vec2){x, y});
            const double error = hypot(got.x - wanted.x, got.y - wanted.y);
            require(error <= MAX_CORNER_ERROR, "frame %d is off by %.3f px at (%d, %d)", frame, error, x, y);
        }
}

static void track_stretches(int stretches, int frames)
{
    demo_scene *scene = demo_scene_create(DEMO_FLAT);
    ck_assert_ptr_nonnull(scene);
    siftcu_tracker *tracker = NULL;
    require_ok(siftcu_tracker_create(&tracker, test_context(), NULL, &err));
    for (int first = 0; first < DEMO_FRAMES; first += DEMO_FRAMES / stretches) {
        siftcu_tracker_restart(tracker);
        track_frame(tracker, scene, first);
        for (int frame = first + 1; frame < first + frames; frame++)
            require_true_motion(track_frame(tracker, scene, frame), frame);
    }
    siftcu_tracker_destroy(tracker);
    demo_scene_destroy(scene);
}

/* The CPU samples the flight, to be quick. */
START_TEST(motion_is_true_at_the_corners)
{
    if (on_cuda())
        track_stretches(1, DEMO_FRAMES);
    else
        track_stretches(CPU_STRETCHES, CPU_STRETCH_FRAMES);
}
END_TEST

int main(void)
{
    begin_suite("demo");
    add_test(ON_BOTH, motion_is_true_at_the_corners, 1);
    return run_suites();
}
