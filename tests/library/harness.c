#include "tests/library/harness.h"

#include "tests/support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, TIMEOUT_SECONDS = 120 };

static SRunner *runner;
static const char *suite_name;
static TCase *cpu_case, *cuda_case;
static bool skipping_cuda;
static int skipped;

static siftcu_backend current_backend;
static siftcu_context *contexts[SIFTCU_BACKEND_CPU + 1];

static siftcu_context *context_for(siftcu_backend backend)
{
    siftcu_context_params params = SIFTCU_CONTEXT_DEFAULTS;
    params.backend = backend;
    if (!contexts[backend])
        require_ok(siftcu_context_create(&contexts[backend], &params, &err));
    return contexts[backend];
}

siftcu_context *test_context(void)
{
    return context_for(current_backend);
}

siftcu_context *cpu_context(void)
{
    return context_for(SIFTCU_BACKEND_CPU);
}

bool on_cuda(void)
{
    return current_backend == SIFTCU_BACKEND_CUDA;
}

int test_rounds(void)
{
    const char *setting = getenv("SIFTCU_TEST_ROUNDS");
    return setting ? (int)strtol(setting, NULL, 10) : 1;
}

static void choose_cpu(void)
{
    current_backend = SIFTCU_BACKEND_CPU;
}

static void choose_cuda(void)
{
    current_backend = SIFTCU_BACKEND_CUDA;
}

static bool gpu_answers(void)
{
    return siftcu_count_cuda_devices(&(int){0}, NULL) == SIFTCU_OK;
}

/* CUDA does not survive a fork, so if the tests are to be forked a child asks. */
static bool gpu_is_present(void)
{
    if (srunner_fork_status(runner) == CK_NOFORK)
        return gpu_answers();
    const pid_t child = fork();
    if (!child)
        _exit(!gpu_answers());
    int status = 0;
    return waitpid(child, &status, 0) == child && !status;
}

static bool setting_is(const char *name, const char *value, bool if_unset)
{
    const char *setting = getenv(name);
    return setting ? !strcmp(setting, value) : if_unset;
}

static TCase *add_case(Suite *suite, const char *name, SFun choose_backend)
{
    TCase *added = tcase_create(name);
    tcase_add_checked_fixture(added, choose_backend, scratch_release);
    tcase_set_timeout(added, TIMEOUT_SECONDS);
    tcase_set_tags(added, suite_name); /* so that CK_EXCLUDE_TAGS can leave a suite out */
    suite_add_tcase(suite, added);
    return added;
}

void begin_suite(const char *name)
{
    if (!runner) {
        runner = srunner_create(NULL);
        skipping_cuda = !setting_is("SIFTCU_REQUIRE_GPU", "1", false) && !gpu_is_present();
    }
    Suite *suite = suite_create(name);
    suite_name = name;
    cpu_case = add_case(suite, "cpu", choose_cpu);
    cuda_case = add_case(suite, "cuda", choose_cuda);
    srunner_add_suite(runner, suite);
}

void add_test(test_backends backends, const TTest *test, int rounds)
{
    if (backends & ON_CPU)
        tcase_add_loop_test(cpu_case, test, 0, rounds);
    if (!(backends & ON_CUDA))
        return;
    if (!skipping_cuda)
        tcase_add_loop_test(cuda_case, test, 0, rounds);
    else if (setting_is("CK_RUN_SUITE", suite_name, true) && setting_is("CK_RUN_CASE", "cuda", true))
        skipped += rounds;
}

int run_suites(void)
{
    srunner_run_all(runner, CK_ENV);
    const int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    scratch_release();
    for (int i = 0; i <= SIFTCU_BACKEND_CPU; i++)
        siftcu_context_destroy(contexts[i]);
    printf("%d passed, %d failed, %d skipped for want of a GPU\n", run - failed, failed, skipped);
    if (run)
        return failed ? EXIT_FAILURE : EXIT_SUCCESS;
    return skipped || getenv("CK_EXCLUDE_TAGS") ? EXIT_SKIPPED : EXIT_FAILURE;
}
