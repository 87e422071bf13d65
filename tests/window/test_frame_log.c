#include "app/cli/report.h"
#include "app/pipeline/frame_log.h"
#include "tests/window/suites.h"

#include <sys/stat.h>

enum { MOST_POINTS = 50, LIMIT = 40000, FRAMES = 200 };

bool report_error(const char *format, ...)
{
    ck_abort_msg("%s", format);
    return false;
}

static int count_of(int64_t index)
{
    return (int)(index * 7 % MOST_POINTS);
}

static void write_frame(frame_log *log, int64_t index, int count)
{
    siftcu_track_point points[MOST_POINTS] = {0};
    float errors[MOST_POINTS];
    for (int i = 0; i < count; i++) {
        points[i].track = 1000 * index + i;
        errors[i] = (float)i;
    }
    const siftcu_surface surface = {.id = index};
    const siftcu_tracked_frame tracked = {
        .count = count, .points = points, .errors = errors, .surface_count = 1, .surfaces = &surface};
    ck_assert(frame_log_write(log, &(logged_frame){.index = index, .tracked = tracked}));
}

/* A frame that is there must be whole. */
static bool has_frame(const frame_log *log, int64_t index, int count)
{
    frame_buffer buffer = {0};
    const logged_frame *frame = frame_log_read(log, index, &buffer);
    const bool is_there = frame->index == index;
    ck_assert_int_eq(frame->tracked.count, is_there ? count : 0);
    for (int i = 0; i < frame->tracked.count; i++) {
        ck_assert_int_eq(frame->tracked.points[i].track, 1000 * index + i);
        ck_assert_float_eq(frame->tracked.errors[i], (float)i);
    }
    ck_assert_int_eq(frame_find_surface(&frame->tracked, index) != NULL, is_there);
    frame_buffer_free(&buffer);
    return is_there;
}

static off_t size_of(const frame_log *log)
{
    struct stat file;
    ck_assert_int_eq(fstat(fileno(log->frames.file), &file), 0);
    return file.st_size;
}

START_TEST(a_log_with_a_limit_forgets_its_oldest_frames)
{
    frame_log log = {.limit = LIMIT};
    for (int64_t newest = 0; newest < FRAMES; newest++) {
        write_frame(&log, newest, count_of(newest));
        int64_t oldest = newest;
        while (oldest > 0 && has_frame(&log, oldest - 1, count_of(oldest - 1)))
            oldest--;
        ck_assert(oldest == 0 || newest - oldest >= 15);
    }
    ck_assert(!has_frame(&log, 0, 0));
    ck_assert_int_lt(size_of(&log), LIMIT + LIMIT / 10);
    frame_log_close(&log);
}
END_TEST

START_TEST(a_frame_that_is_held_outlasts_the_next_write)
{
    frame_log log = {.limit = LIMIT};
    for (int64_t index = 0; index < FRAMES; index++)
        write_frame(&log, index, count_of(index));
    int64_t oldest = 0;
    for (bool held = false; frame_log_holds(&log, oldest, &held) && !held;)
        oldest++;
    write_frame(&log, FRAMES, MOST_POINTS);
    ck_assert(has_frame(&log, oldest, count_of(oldest)));
    frame_log_close(&log);
}
END_TEST

START_TEST(frames_come_in_any_order_and_are_replaced)
{
    frame_log log = {0};
    write_frame(&log, 1000000, 5);
    write_frame(&log, 3, 5);
    const off_t size = size_of(&log);
    write_frame(&log, 1000000, 4);
    ck_assert_int_eq(size_of(&log), size);
    write_frame(&log, 1000000, 9);
    ck_assert(has_frame(&log, 3, 5) && has_frame(&log, 1000000, 9));
    ck_assert(!has_frame(&log, 4, 0) && !has_frame(&log, 1000001, 0));
    frame_log_close(&log);
}
END_TEST

Suite *frame_log_suite(void)
{
    TCase *tests = tcase_create("log");
    tcase_add_test(tests, a_log_with_a_limit_forgets_its_oldest_frames);
    tcase_add_test(tests, a_frame_that_is_held_outlasts_the_next_write);
    tcase_add_test(tests, frames_come_in_any_order_and_are_replaced);
    Suite *suite = suite_create("frame log");
    suite_add_tcase(suite, tests);
    return suite;
}
