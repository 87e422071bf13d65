/* siftcu_video.h, as a caller sees it. */
#include "siftcu_video.h"
#include "tests/library/harness.h"
#include "tests/support/scratch.h"
#include "tests/video/film.h"
#include "video/thread.h"

#include <libavcodec/avcodec.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static const siftcu_video_params defaults = SIFTCU_VIDEO_DEFAULTS;

static void close_video(void *video)
{
    siftcu_video_close(video);
}

static void destroy_tracker(void *tracker)
{
    siftcu_tracker_destroy(tracker);
}

static siftcu_video *open_video(const char *name, const siftcu_video_params *params)
{
    siftcu_video *video;
    require_ok(siftcu_video_open(&video, test_context(), name, params, &err));
    scratch_defer(close_video, video);
    return video;
}

static siftcu_tracker *make_tracker(void)
{
    siftcu_tracker *tracker;
    require_ok(siftcu_tracker_create(&tracker, test_context(), NULL, &err));
    scratch_defer(destroy_tracker, tracker);
    return tracker;
}

static const siftcu_video_frame *read_frame(siftcu_video *video)
{
    const siftcu_video_frame *frame;
    require_ok(siftcu_video_read(video, &frame, &err));
    return frame;
}

static void require_frame(const siftcu_video_frame *frame, int index)
{
    require(frame && frame->index == index, "frame %d did not come", index);
    ck_assert_double_eq_tol(frame->time, (double)index / FILM_FPS, 1e-9);
    const siftcu_image *image = frame->image;
    require(image->width == FILM_WIDTH && image->height == FILM_HEIGHT && image->format == SIFTCU_FORMAT_GREY8 &&
                image->memory == (on_cuda() ? SIFTCU_MEMORY_DEVICE : SIFTCU_MEMORY_HOST),
            "frame %d is described wrongly", index);
    require_ok(siftcu_wait_for_stream(test_context(), image->stream, &err));
    const uint8_t *wanted = film_frame(index).pixels;
    for (ptrdiff_t y = 0; y < FILM_HEIGHT; y++) {
        uint8_t row[FILM_WIDTH];
        require_ok(
            siftcu_copy(test_context(), row, (const uint8_t *)image->pixels + y * image->stride, sizeof row, &err));
        require(memcmp(row, wanted + y * FILM_WIDTH, sizeof row) == 0, "row %td of frame %d differs", y, index);
    }
}

START_TEST(every_frame_comes_and_then_the_end)
{
    siftcu_video *video = open_video(film_write(0), NULL);
    const siftcu_video_info *info = siftcu_video_describe(video);
    ck_assert(info->width == FILM_WIDTH && info->height == FILM_HEIGHT && info->frames == FILM_FRAMES);
    ck_assert(info->fps == FILM_FPS && info->pixel_aspect == 1 && info->seekable && !info->live);
    ck_assert_ptr_null(info->reason_for_software);
    for (int i = 0; i < FILM_FRAMES; i++) {
        require_frame(read_frame(video), i);
        uint8_t packed[FILM_WIDTH * FILM_HEIGHT];
        require_ok(siftcu_video_copy(video, packed, &err));
        ck_assert_mem_eq(packed, film_frame(i).pixels, sizeof packed);
    }
    ck_assert(!read_frame(video) && !read_frame(video));
}
END_TEST

START_TEST(a_seek_stays_within_the_stretch)
{
    siftcu_video_params params = defaults;
    params.start = 2.0 / FILM_FPS;
    params.duration = 5.0 / FILM_FPS;
    siftcu_video *video = open_video(film_write(0), &params);
    require_frame(read_frame(video), 2);
    require_ok(siftcu_video_seek(video, 6, 0, &err));
    require_frame(read_frame(video), 6);
    ck_assert(!read_frame(video));
    require_ok(siftcu_video_seek(video, 3, 4.0 / FILM_FPS, &err));
    require_frame(read_frame(video), 4);
    require_ok(siftcu_video_seek(video, 0, 0, &err));
    require_frame(read_frame(video), 2);
    require_failure(siftcu_video_seek(video, -1, 0, &err), SIFTCU_ERROR_ARGUMENT, "cannot seek");
    require_frame(read_frame(video), 3);
}
END_TEST

static void *release(void *kept)
{
    siftcu_video_release(kept);
    return NULL;
}

START_TEST(kept_frames_outlast_the_video)
{
    siftcu_video *video;
    require_ok(siftcu_video_open(&video, test_context(), film_write(0), NULL, &err));
    const siftcu_video_frame *kept[FILM_FRAMES], *again;
    pthread_t releasers[FILM_FRAMES];
    for (int i = 0; i < FILM_FRAMES; i++) {
        read_frame(video);
        require_ok(siftcu_video_keep(video, &kept[i], &err));
        require_failure(siftcu_video_keep(video, &again, &err), SIFTCU_ERROR_ARGUMENT, "no frame");
        if (i % 2)
            ck_assert_int_eq(pthread_create(&releasers[i], NULL, release, (void *)kept[i]), 0);
    }
    siftcu_video_close(video);
    for (int i = 0; i < FILM_FRAMES; i++) {
        if (i % 2) {
            pthread_join(releasers[i], NULL);
        } else {
            require_frame(kept[i], i);
            siftcu_video_release(kept[i]);
        }
    }
}
END_TEST

/* The video's next frame is this one, and is tracked as `plain` tracks it. */
static void require_tracked(siftcu_video *video, siftcu_tracker *tracker, siftcu_tracker *plain, int index)
{
    const siftcu_video_frame *frame;
    const siftcu_tracked_frame *got, *wanted;
    require_ok(siftcu_video_track(video, tracker, &frame, &got, &err));
    require_frame(frame, index);
    const siftcu_image image = picture_image(film_frame(index));
    require_ok(siftcu_tracker_submit(plain, &image, &err));
    require_ok(siftcu_tracker_receive(plain, &wanted, &err));
    require(got->count == wanted->count && got->count > 10 && got->status == wanted->status, "frame %d differs", index);
    for (int i = 0; i < got->count; i++)
        ck_assert_mem_eq(&got->points[i].keypoint, &wanted->points[i].keypoint, sizeof(siftcu_keypoint));
}

START_TEST(frames_in_flight_change_no_result)
{
    siftcu_video_params params = defaults;
    params.frames_in_flight = _i;
    siftcu_tracker *tracker = make_tracker(), *plain = make_tracker();
    siftcu_video *video = open_video(film_write(0), &params);
    for (int i = 0; i < 3; i++)
        require_tracked(video, tracker, plain, i);
    const siftcu_video_frame *frame;
    require_failure(siftcu_video_read(video, &frame, &err), SIFTCU_ERROR_ARGUMENT, "seek before");

    require_ok(siftcu_video_seek(video, 1, 0, &err));
    siftcu_tracker_restart(plain);
    for (int i = 1; i < FILM_FRAMES; i++)
        require_tracked(video, tracker, plain, i);
    const siftcu_tracked_frame *tracked;
    require_ok(siftcu_video_track(video, tracker, &frame, &tracked, &err));
    ck_assert(!frame && !tracked);
}
END_TEST

START_TEST(a_tracker_gets_no_more_frames_than_it_takes)
{
    siftcu_video_params params = defaults;
    params.frames_in_flight = siftcu_tracker_depth(make_tracker()) + 2;
    siftcu_tracker *tracker = make_tracker(), *plain = make_tracker();
    siftcu_video *video = open_video(film_write(0), &params);
    for (int i = 0; i < FILM_FRAMES; i++)
        require_tracked(video, tracker, plain, i);
}
END_TEST

typedef struct preparation {
    siftcu_tracker *tracker;
    siftcu_image blank;
    int64_t latest;
    bool has_stopped;
} preparation;

enum { CHOSEN_IN = 2, LEFT_OUT = 4, STOPPED_AT = 6, MASKED = 8 };

static bool prepare(void *user, const siftcu_video_frame *frame)
{
    preparation *state = user;
    state->latest = frame->index;
    if (frame->index == CHOSEN_IN)
        require_ok(siftcu_tracker_add_points(state->tracker, &(siftcu_choice){7, 50, 40}, 1, &err));
    if (frame->index == LEFT_OUT)
        frame->image->pixels = NULL;
    if (frame->index == MASKED)
        frame->image->mask = &state->blank;
    const bool stops = frame->index == STOPPED_AT && !state->has_stopped;
    state->has_stopped |= stops;
    return !stops;
}

START_TEST(each_frame_can_be_prepared_ahead)
{
    preparation state = {.tracker = make_tracker(), .blank = picture_image(flat_picture(FILM_WIDTH, FILM_HEIGHT, 0))};
    siftcu_video_params params = defaults;
    params.frames_in_flight = 3;
    params.prepare = prepare;
    params.user = &state;
    siftcu_video *video = open_video(film_write(0), &params);
    for (int i = 0; i < FILM_FRAMES; i++) {
        const siftcu_video_frame *frame;
        const siftcu_tracked_frame *tracked;
        if (i == STOPPED_AT - 2)
            require_failure(siftcu_video_track(video, state.tracker, &frame, &tracked, &err), SIFTCU_ERROR_STOPPED, "");
        require_ok(siftcu_video_track(video, state.tracker, &frame, &tracked, &err));
        require_frame(frame, i);
        ck_assert_int_eq(state.latest, FFMIN(i + 2, FILM_FRAMES - 1));
        ck_assert_int_eq(!tracked, i == LEFT_OUT);
        ck_assert(!tracked || (tracked->chosen_count == (i >= CHOSEN_IN) && (tracked->count == 0) == (i == MASKED)));
    }
}
END_TEST

static void write_frame(int descriptor, int index)
{
    const size_t bytes = (size_t)FILM_WIDTH * FILM_HEIGHT;
    ck_assert(dprintf(descriptor, "FRAME\n") > 0 &&
              write(descriptor, film_frame(index).pixels, bytes) == (ssize_t)bytes);
}

static bool wait_while(void *waits)
{
    return *(bool *)waits;
}

START_TEST(a_wait_can_be_stopped_and_taken_up_again)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
    bool waits = false;
    siftcu_video_params params = defaults;
    params.keep_waiting = wait_while;
    params.user = &waits;
    siftcu_video *video;
    require_failure(siftcu_video_open(&video, test_context(), name, &params, &err), SIFTCU_ERROR_STOPPED, "stopped");

    dprintf(ends[1], "YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 Cmono\n", FILM_WIDTH, FILM_HEIGHT, FILM_FPS);
    for (int i = 0; i < 3; i++)
        write_frame(ends[1], i);
    waits = true;
    video = open_video(name, &params);
    require_frame(read_frame(video), 0);
    waits = false;
    int count = 1;
    const siftcu_video_frame *frame;
    siftcu_status status;
    while ((status = siftcu_video_read(video, &frame, NULL)) == SIFTCU_OK)
        require_frame(frame, count++);
    ck_assert_int_eq(status, SIFTCU_ERROR_STOPPED);
    require_failure(siftcu_video_seek(video, 0, 0, &err), SIFTCU_ERROR_ARGUMENT, "pipe");

    write_frame(ends[1], 3);
    close(ends[1]);
    for (waits = true; (frame = read_frame(video));)
        require_frame(frame, count++);
    ck_assert_int_eq(count, 4);
    close(ends[0]);
}
END_TEST

START_TEST(a_damaged_input_ends_in_an_error)
{
    siftcu_video *video = open_video(film_write(FILM_WIDTH), NULL);
    for (int i = 0; i < FILM_FRAMES - 1; i++)
        require_frame(read_frame(video), i);
    const siftcu_video_frame *frame;
    require_failure(siftcu_video_read(video, &frame, &err), SIFTCU_ERROR_DAMAGED, "damaged");
    ck_assert(!frame);
    ck_assert_int_eq(siftcu_video_read(video, &frame, NULL), SIFTCU_ERROR_DAMAGED);
}
END_TEST

START_TEST(bad_arguments_and_inputs_are_refused)
{
    const char *name = film_write(0);
    siftcu_video *video;
#define OPEN(name, params) siftcu_video_open(&video, test_context(), name, params, &err)
    require_refusal(defaults, size = sizeof defaults + 8, OPEN(name, &bad), ARGUMENT, "siftcu_video_params");
    require_refusal(defaults, start = -1, OPEN(name, &bad), ARGUMENT, "start");
    require_refusal(defaults, duration = NAN, OPEN(name, &bad), ARGUMENT, "duration");
    require_refusal(defaults, timeout = INFINITY, OPEN(name, &bad), ARGUMENT, "timeout");
    require_refusal(defaults, fps = 1e-9, OPEN(name, &bad), ARGUMENT, "fps");
    require_refusal(defaults, white = INFINITY, OPEN(name, &bad), ARGUMENT, "finite");
    require_refusal(defaults, decoder = 3, OPEN(name, &bad), ARGUMENT, "not a decoder");
    require_refusal(defaults, decoders = SIFTCU_MAX_DECODERS + 1, OPEN(name, &bad), ARGUMENT, "decoders");
    require_refusal(defaults, frames_in_flight = -1, OPEN(name, &bad), ARGUMENT, "frames_in_flight");
    require_refusal(defaults, start = 60, OPEN(name, &bad), INPUT, "no frame at or after 60 s");
    require_failure(OPEN("/no/such/file", NULL), SIFTCU_ERROR_INPUT, "No such file");
    ck_assert(!video);
    ck_assert_int_eq(siftcu_video_open(&video, test_context(), "", NULL, NULL), SIFTCU_ERROR_INPUT);

    video = open_video(name, NULL);
    uint8_t rgb[3 * FILM_WIDTH * FILM_HEIGHT];
    require_failure(siftcu_video_copy(video, rgb, &err), SIFTCU_ERROR_ARGUMENT, "no frame");
    read_frame(video);
    require_failure(siftcu_video_copy(video, NULL, &err), SIFTCU_ERROR_ARGUMENT, "NULL");
    require_failure(siftcu_video_copy_rgb(video, rgb, &err), SIFTCU_ERROR_ARGUMENT, "without colour");
}
END_TEST

static atomic_int heard[2];

static void hear_first(void *sender, int level, const char *text, va_list arguments)
{
    (void)sender, (void)level, (void)text, (void)arguments;
    heard[0]++;
}

static void hear_second(void *sender, int level, const char *text, va_list arguments)
{
    (void)sender, (void)level, (void)text, (void)arguments;
    heard[1]++;
}

/* FFmpeg says plenty at its lower levels while a video is read. */
START_TEST(the_hosts_log_keeps_its_own_messages_and_gets_no_others)
{
    unsigned own_state = 0;
    AVCodecContext *own = avcodec_alloc_context3(NULL);
    own->opaque = &own_state;
    for (int i = 0; i < 2; i++) {
        siftcu_video_params params = SIFTCU_VIDEO_DEFAULTS;
        params.ffmpeg_log = i ? hear_second : hear_first;
        for (int pass = 0; pass < 2; pass++) {
            siftcu_video *video;
            require_ok(siftcu_video_open(&video, test_context(), film_write(0), pass ? NULL : &params, &err));
            av_log(own, AV_LOG_ERROR, "of the host's decoder\n");
            while (read_frame(video))
                ;
            siftcu_video_close(video);
            av_log(NULL, AV_LOG_INFO, "of the host\n");
        }
        ck_assert(heard[0] == 4 && heard[1] == 4 * i && own_state == 0);
    }
    avcodec_free_context(&own);
}
END_TEST

static void *fall_back_twice(void *unused)
{
    video_fallback_note("the first");
    video_fallback_note("the second");
    return unused;
}

/* Only a GPU can refuse a stream, so a thread stands for one of a source's decoders. */
START_TEST(the_first_reason_for_software_reaches_whoever_started_the_thread)
{
    video_fallback record = {0};
    video_fallback_adopt(&record);
    ck_assert_ptr_null(video_fallback_reason(&record));
    video_thread decoder = {0};
    ck_assert(video_thread_start(&decoder, fall_back_twice, NULL, &(siftcu_error){""}));
    video_thread_join(&decoder);
    video_fallback_adopt(NULL);
    ck_assert_pstr_eq(video_fallback_reason(&record), "the first");
}
END_TEST

int main(void)
{
    begin_suite("video");
    add_test(ON_BOTH, every_frame_comes_and_then_the_end, 1);
    add_test(ON_BOTH, a_seek_stays_within_the_stretch, 1);
    add_test(ON_BOTH, kept_frames_outlast_the_video, 1);
    add_test(ON_BOTH, frames_in_flight_change_no_result, 4);
    add_test(ON_BOTH, a_tracker_gets_no_more_frames_than_it_takes, 1);
    add_test(ON_BOTH, each_frame_can_be_prepared_ahead, 1);
    add_test(ON_BOTH, a_wait_can_be_stopped_and_taken_up_again, 1);
    add_test(ON_CPU, a_damaged_input_ends_in_an_error, 1);
    add_test(ON_CPU, bad_arguments_and_inputs_are_refused, 1);
    add_test(ON_CPU, the_hosts_log_keeps_its_own_messages_and_gets_no_others, 1);
    add_test(ON_CPU, the_first_reason_for_software_reaches_whoever_started_the_thread, 1);
    return run_suites();
}
