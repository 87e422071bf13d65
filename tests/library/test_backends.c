/* Contexts and their memory, and CUDA's results against the CPU's. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"

START_TEST(a_context_describes_itself)
{
    const siftcu_context_info *info = siftcu_context_describe(test_context());
    ck_assert_int_eq(info->backend, on_cuda() ? SIFTCU_BACKEND_CUDA : SIFTCU_BACKEND_CPU);
    ck_assert_int_eq(info->device, on_cuda() ? 0 : -1);
    ck_assert_int_eq(info->threads > 0, !on_cuda());
    ck_assert_int_eq(info->compute_capability >= 75, on_cuda());
    ck_assert_int_eq(info->memory_bytes > 0, on_cuda());
    ck_assert_str_ne(info->name, "");
    ck_assert_str_eq(info->reason_for_cpu, "");
}
END_TEST

START_TEST(a_missing_gpu_is_an_error_or_a_reason_for_the_cpu)
{
    siftcu_context_params params = SIFTCU_CONTEXT_DEFAULTS;
    params.device = 1000;
    siftcu_context *context;
    require_ok(siftcu_context_create(&context, &params, &err));
    const siftcu_context_info info = *siftcu_context_describe(context);
    siftcu_context_destroy(context);
    ck_assert_int_eq(info.backend, SIFTCU_BACKEND_CPU);
    ck_assert_str_ne(info.reason_for_cpu, "");

    params.backend = SIFTCU_BACKEND_CUDA;
    require_failure(siftcu_context_create(&context, &params, &err), SIFTCU_ERROR_NO_DEVICE, info.reason_for_cpu);
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(memory_is_aligned_and_keeps_its_bytes)
{
    const picture bytes = noise_picture(1001, 3, 0, 255, 1);
    const void *placed = place_bytes(bytes.pixels, 3003, _i);
    ck_assert_uint_eq((uintptr_t)placed % 64, 0);
    ck_assert_mem_eq(fetch_bytes(placed, 3003, _i), bytes.pixels, 3003);
}
END_TEST

START_TEST(too_much_memory_is_refused_and_the_context_still_works)
{
    void *pointer;
    require_failure(siftcu_alloc(test_context(), SIFTCU_MEMORY_DEVICE, (size_t)1 << 60, &pointer, &err),
                    SIFTCU_ERROR_MEMORY, "");
    ck_assert_ptr_null(pointer);
    ck_assert_int_eq(extract_once(extraction(20, true), texture_picture(128, 96, 1)).count, 20);
}
END_TEST

static const struct {
    const char *name;
    int width, height, max_features, max_orientations;
    bool upscale;
    siftcu_descriptor descriptor;
} settings[] = {
    {"all, not upscaled", 640, 480, 0, 4, false, SIFTCU_DESCRIPTOR_ROOT},
    {"all, upscaled, classic", 321, 243, 0, 4, true, SIFTCU_DESCRIPTOR_CLASSIC},
    {"the best 500, upscaled", 400, 300, 500, 4, true, SIFTCU_DESCRIPTOR_ROOT},
    {"the best 1000, one orientation", 1001, 403, 1000, 1, false, SIFTCU_DESCRIPTOR_ROOT},
};

START_TEST(features_are_close_to_the_cpus)
{
    siftcu_extractor_params params = extraction(settings[_i].max_features, settings[_i].upscale);
    params.max_orientations = settings[_i].max_orientations;
    params.descriptor = settings[_i].descriptor;
    const picture source = texture_picture(settings[_i].width, settings[_i].height, _i);
    require_close_features(extract_once(params, source), extract_picture(new_extractor(cpu_context(), params), source),
                           settings[_i].name);
}
END_TEST

START_TEST(matches_equal_the_cpus)
{
    siftcu_extractor *extractor = new_extractor(cpu_context(), extraction(3000, true));
    const siftcu_features a = extract_picture(extractor, texture_picture(480, 360, 1));
    const siftcu_features b = extract_picture(extractor, moved_texture(480, 360, 1, (motion){0.3f, 0.8f, {0, 0}}));
    const siftcu_match *got = match_once(a, b), *wanted;
    siftcu_matcher *cpu = new_matcher(cpu_context(), (siftcu_matcher_params)SIFTCU_MATCHER_DEFAULTS);
    require_ok(siftcu_match_features(cpu, &a, &b, &wanted, &err));
    for (int i = 0; i < a.count; i++)
        require(got[i].index == wanted[i].index && got[i].distance == wanted[i].distance,
                "query %d of %d x %d: %d at %g, not %d at %g", i, a.count, b.count, got[i].index, got[i].distance,
                wanted[i].index, wanted[i].distance);
}
END_TEST

START_TEST(the_number_of_threads_makes_no_difference)
{
    static const int thread_counts[] = {1, 3, 16};
    const picture source = _i ? dot_picture(400, 300, 5) : texture_picture(400, 300, 1);
    const siftcu_features wanted = extract_once(extraction(700, true), source);
    for (int i = 0; i < COUNT_OF(thread_counts); i++) {
        siftcu_context *context = new_cpu_context(thread_counts[i]);
        require_same_features(extract_picture(new_extractor(context, extraction(700, true)), source), wanted,
                              "threads");
    }
}
END_TEST

void add_backends_suite(void)
{
    begin_suite("backends");
    add_test(ON_BOTH, a_context_describes_itself, 1);
    add_test(ON_CPU, a_missing_gpu_is_an_error_or_a_reason_for_the_cpu, 1);
    add_test(ON_BOTH, memory_is_aligned_and_keeps_its_bytes, 2);
    add_test(ON_BOTH, too_much_memory_is_refused_and_the_context_still_works, 1);
    add_test(ON_CUDA, features_are_close_to_the_cpus, COUNT_OF(settings));
    add_test(ON_CUDA, matches_equal_the_cpus, 1);
    add_test(ON_CPU, the_number_of_threads_makes_no_difference, 2);
}
