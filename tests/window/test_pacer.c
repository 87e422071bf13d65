/* Pacing, on a simulated clock. */
#include <math.h>

#include "app/commands/play/pacer.h"
#include "tests/window/suites.h"

enum { FRAMES = 250 };
static const double INTERVAL = 0.04, START = 1000;

typedef struct playback {
    int drawn;
    double seconds;
} playback;

/* Frame 100 takes `stall` seconds longer to arrive, and the first two take `warm_up` longer to draw. */
static playback simulate(double tracking, double drawing, double stall, double warm_up)
{
    pacer pace = {0};
    double now = START;
    int drawn = 0;
    for (int i = 0; i < FRAMES; i++) {
        const double work = tracking + (i == 100 ? stall : 0);
        now += work;
        pacer_schedule(&pace, &(video_frame){.time = i * INTERVAL, .duration = INTERVAL}, 1, work, now);
        now = fmax(now, pace.due);
        if (pacer_admit(&pace, now)) {
            now += drawing + (i < 2 ? warm_up : 0);
            drawn++;
        }
    }
    return (playback){drawn, now - START};
}

START_TEST(a_fast_machine_draws_every_frame_on_time)
{
    const playback result = simulate(0.01, 0.02, 0, 0);
    ck_assert_int_eq(result.drawn, FRAMES);
    ck_assert_double_eq_tol(result.seconds, FRAMES * INTERVAL, INTERVAL);
}
END_TEST

START_TEST(slow_drawing_drops_just_enough_to_keep_up)
{
    const playback result = simulate(0.01, 0.06, 0, 0);
    ck_assert_double_eq_tol(result.drawn, FRAMES / 2.0, 3);
    ck_assert_double_eq_tol(result.seconds, FRAMES * INTERVAL, 3 * INTERVAL);
}
END_TEST

START_TEST(nothing_is_dropped_where_that_would_not_keep_up)
{
    ck_assert_int_eq(simulate(0.05, 0.01, 0, 0).drawn, FRAMES);
}
END_TEST

START_TEST(no_fast_forward_follows_a_stall)
{
    ck_assert_double_eq_tol(simulate(0.01, 0.01, 3, 0).seconds, FRAMES * INTERVAL + 3, 0.3);
}
END_TEST

START_TEST(the_cost_of_first_use_drops_nothing)
{
    ck_assert_int_eq(simulate(0.001, 0.001, 0, 3 * INTERVAL).drawn, FRAMES);
}
END_TEST

START_TEST(frames_are_due_by_their_timestamps)
{
    /* Uneven steps, then a repeat, a step back and a leap, each of which counts as one frame's duration. */
    static const double times[] = {1.4, 1.41, 2.41, 2.41, 0, 5000, 5000.5};
    static const double due[] = {0, 0.01, 1.01, 1.05, 1.09, 1.13, 1.63};
    const double speed = _i;
    pacer pace = {0};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        pacer_schedule(&pace, &(video_frame){.time = times[i], .duration = INTERVAL}, speed, 0, START);
        ck_assert_double_eq_tol(pace.due - START, due[i] / speed, 1e-9);
    }
}
END_TEST

Suite *pacer_suite(void)
{
    TCase *tests = tcase_create("pace");
    tcase_add_test(tests, a_fast_machine_draws_every_frame_on_time);
    tcase_add_test(tests, slow_drawing_drops_just_enough_to_keep_up);
    tcase_add_test(tests, nothing_is_dropped_where_that_would_not_keep_up);
    tcase_add_test(tests, no_fast_forward_follows_a_stall);
    tcase_add_test(tests, the_cost_of_first_use_drops_nothing);
    tcase_add_loop_test(tests, frames_are_due_by_their_timestamps, 1, 3);
    Suite *suite = suite_create("pacer");
    suite_add_tcase(suite, tests);
    return suite;
}
