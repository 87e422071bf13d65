/* An extractor's life: repeated, reused, side by side, and on the caller's stream. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"

#include <pthread.h>
#include <stdatomic.h>

/* The dots give far more candidates than the budget, with scores that tie. */
START_TEST(every_run_gives_the_same_bytes)
{
    const picture source = _i ? dot_picture(320, 240, 4) : texture_picture(320, 240, 1);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(_i ? 100 : 0, true));
    const siftcu_features first = extract_picture(extractor, source);
    for (int run = 1; run < (_i ? 100 : 10); run++)
        require_same_features(extract_picture(extractor, source), first, "a later run");
}
END_TEST

START_TEST(every_run_with_a_large_budget_gives_the_same_bytes)
{
    const picture source = dot_picture(640, 480, 4);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(17000, true));
    const siftcu_features first = extract_picture(extractor, source);
    for (int run = 1; run < 5; run++)
        require_same_features(extract_picture(extractor, source), first, "a later run");
}
END_TEST

START_TEST(nothing_carries_over_between_pictures)
{
    const picture a = texture_picture(200, 150, 2);
    const picture others[] = {texture_picture(333, 97, 3), dot_picture(200, 150, 4), flat_picture(200, 150, 255)};
    const siftcu_features wanted = extract_once(extraction(1000, true), a);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(1000, true));
    for (int i = 0; i < COUNT_OF(others); i++) {
        extract_picture(extractor, others[i]);
        require_same_features(extract_picture(extractor, a), wanted, "after another picture");
    }
}
END_TEST

START_TEST(results_can_stay_on_the_device_and_be_matched_there)
{
    const picture source = texture_picture(200, 150, 4);
    const siftcu_image image = picture_image(source);
    siftcu_extractor_params params = extraction(300, true);
    const siftcu_features wanted = extract_once(params, source), *resident;
    params.results = SIFTCU_MEMORY_DEVICE;
    require_ok(siftcu_extract(new_extractor(test_context(), params), &image, &resident, &err));
    ck_assert_int_eq(resident->memory, SIFTCU_MEMORY_DEVICE);
    require_same_features(keep_features(resident), wanted, "on the device");
    const siftcu_match *matches = match_once(*resident, wanted);
    for (int i = 0; i < wanted.count; i++)
        require(matches[i].index == i, "feature %d matches %d", i, matches[i].index);
}
END_TEST

START_TEST(stages_are_timed_only_on_request)
{
    const picture source = texture_picture(200, 150, 5);
    siftcu_extractor_params params = extraction(300, true);
    const siftcu_features untimed = extract_once(params, source);
    params.time_stages = true;
    const siftcu_features timed = extract_once(params, source);
    require_same_features(timed, untimed, "timed");
    for (int stage = 0; stage < SIFTCU_STAGE_COUNT; stage++)
        require(untimed.stage_ms[stage] == 0.0f && (timed.stage_ms[stage] > 0.0f) == (stage != SIFTCU_STAGE_TRACK),
                "%s took %g ms, and %g untimed", siftcu_stage_name(stage), timed.stage_ms[stage],
                untimed.stage_ms[stage]);
}
END_TEST

START_TEST(memory_follows_the_size_of_the_picture)
{
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(100, false));
    ck_assert_uint_eq(siftcu_extractor_device_bytes(extractor), 0);
    extract_picture(extractor, flat_picture(640, 480, 0));
    const size_t large = siftcu_extractor_device_bytes(extractor);
    extract_picture(extractor, flat_picture(64, 48, 0));
    ck_assert_uint_gt(siftcu_extractor_device_bytes(extractor), 0);
    ck_assert_uint_lt(siftcu_extractor_device_bytes(extractor), large);
}
END_TEST

enum { INSTANCES = 4 };

typedef struct instance {
    siftcu_context *context;
    siftcu_extractor_params params;
    siftcu_image image;
    siftcu_features wanted;
    siftcu_error err;
    int right_runs;
} instance;

static instance make_instance(int number)
{
    const picture source = texture_picture(200 + 37 * number, 260 - 21 * number, number);
    instance made = {.context = test_context(), .params = extraction(100 + 90 * number, number % 2)};
    made.params.descriptor = number / 2;
    made.image = picture_image(source);
    made.image.pixels = place_bytes(source.pixels, (size_t)source.width * source.height, SIFTCU_MEMORY_HOST);
    made.wanted = extract_once(made.params, source);
    return made;
}

START_TEST(several_extractors_can_be_in_flight)
{
    instance instances[INSTANCES];
    siftcu_extractor *extractors[INSTANCES];
    for (int i = 0; i < INSTANCES; i++) {
        instances[i] = make_instance(i);
        extractors[i] = new_extractor(test_context(), instances[i].params);
    }
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < INSTANCES; i++)
            require_ok(siftcu_extractor_submit(extractors[i], &instances[i].image, &err));
        for (int i = INSTANCES - 1; i >= 0; i--) {
            const siftcu_features *features;
            require_ok(siftcu_extractor_wait(extractors[i], &features, &err));
            require_same_features(*features, instances[i].wanted, "in flight");
        }
    }
    /* It is destroyed with this frame in flight. */
    require_ok(siftcu_extractor_submit(extractors[INSTANCES - 1], &instances[0].image, &err));
}
END_TEST

enum { RUNS_PER_THREAD = 5 };

/* Makes an extractor for each run, so that one thread builds while others work. */
static void *run_instance(void *argument)
{
    instance *own = argument;
    for (int run = 0; run < RUNS_PER_THREAD; run++) {
        siftcu_extractor *extractor;
        const siftcu_features *features;
        own->right_runs += siftcu_extractor_create(&extractor, own->context, &own->params, &own->err) == SIFTCU_OK &&
                           siftcu_extract(extractor, &own->image, &features, &own->err) == SIFTCU_OK &&
                           same_features(*features, own->wanted);
        siftcu_extractor_destroy(extractor);
    }
    return NULL;
}

static atomic_bool instances_ended;

/* As a tensor library does, which must disturb no object while it is being built. */
static void *wait_for_device_repeatedly(void *context)
{
    while (!instances_ended)
        if (siftcu_wait_for_device(context, NULL) != SIFTCU_OK)
            return context;
    return NULL;
}

START_TEST(threads_can_share_a_context)
{
    instance instances[INSTANCES];
    pthread_t threads[INSTANCES], waiter;
    void *waiter_failed;
    for (int i = 0; i < INSTANCES; i++)
        instances[i] = make_instance(i);
    instances_ended = !on_cuda();
    ck_assert_int_eq(pthread_create(&waiter, NULL, wait_for_device_repeatedly, test_context()), 0);
    for (int i = 0; i < INSTANCES; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_instance, &instances[i]), 0);
    for (int i = 0; i < INSTANCES; i++)
        pthread_join(threads[i], NULL);
    instances_ended = true;
    pthread_join(waiter, &waiter_failed);
    ck_assert_ptr_null(waiter_failed);
    for (int i = 0; i < INSTANCES; i++)
        require(instances[i].right_runs == RUNS_PER_THREAD, "thread %d had %d right runs of %d: '%s'", i,
                instances[i].right_runs, RUNS_PER_THREAD, instances[i].err.message);
}
END_TEST

#if HAVE_CUDA
#include <cuda_runtime_api.h>
#include <unistd.h>

static void dawdle(void *unused)
{
    (void)unused;
    usleep(50000);
}

static void end_stream(void *stream)
{
    ck_assert_int_eq(cudaStreamDestroy(stream), cudaSuccess);
}

/* The pixels arrive late on the stream, so work on any other would see a blank. */
START_TEST(work_follows_what_is_queued_on_the_callers_stream)
{
    const picture source = texture_picture(200, 150, 6);
    const size_t bytes = (size_t)source.width * source.height;
    const siftcu_features wanted = extract_once(extraction(300, true), source);
    const void *pinned = place_bytes(source.pixels, bytes, SIFTCU_MEMORY_HOST);
    void *pixels = place_bytes(flat_picture(200, 150, 0).pixels, bytes, SIFTCU_MEMORY_DEVICE);
    cudaStream_t stream;
    ck_assert_int_eq(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    scratch_defer(end_stream, stream);

    siftcu_image image = picture_image(source);
    image.pixels = pixels;
    image.memory = SIFTCU_MEMORY_DEVICE;
    image.stream = stream;
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(300, true));
    ck_assert_int_eq(extract_image(extractor, image).count, 0);
    ck_assert_int_eq(cudaLaunchHostFunc(stream, dawdle, NULL), cudaSuccess);
    ck_assert_int_eq(cudaMemcpyAsync(pixels, pinned, bytes, cudaMemcpyHostToDevice, stream), cudaSuccess);
    require_same_features(extract_image(extractor, image), wanted, "on the caller's stream");
}
END_TEST
#endif

void add_extractor_suite(void)
{
    begin_suite("extractor");
    add_test(ON_BOTH, every_run_gives_the_same_bytes, 2);
    add_test(ON_BOTH, every_run_with_a_large_budget_gives_the_same_bytes, 1);
    add_test(ON_BOTH, nothing_carries_over_between_pictures, 1);
    add_test(ON_BOTH, results_can_stay_on_the_device_and_be_matched_there, 1);
    add_test(ON_BOTH, stages_are_timed_only_on_request, 1);
    add_test(ON_BOTH, memory_follows_the_size_of_the_picture, 1);
    add_test(ON_BOTH, several_extractors_can_be_in_flight, 1);
#if HAVE_CUDA
    add_test(ON_CUDA, work_follows_what_is_queued_on_the_callers_stream, 1);
#endif
    begin_suite("threads");
    add_test(ON_BOTH, threads_can_share_a_context, 1);
}
