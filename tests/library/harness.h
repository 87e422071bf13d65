/* Running a test on either back end. Each suite has the cases "cpu" and "cuda", for CK_RUN_CASE to choose from. */
#ifndef SIFTCU_TESTS_HARNESS_H
#define SIFTCU_TESTS_HARNESS_H

#include "siftcu.h"

#include <check.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Like ck_assert_msg, but costs nothing when it holds, so it suits loops over pixels. */
#define require(condition, ...)                                                                                        \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            ck_abort_msg(__VA_ARGS__);                                                                                 \
    } while (0)

/* In both, `call` passes `&err`. */
#define require_ok(call)                                                                                               \
    do {                                                                                                               \
        siftcu_error err = {""};                                                                                       \
        const siftcu_status outcome = (call);                                                                          \
        require(outcome == SIFTCU_OK, "%s gave status %d: %s", #call, (int)outcome, err.message);                      \
    } while (0)

#define require_failure(call, status, words)                                                                           \
    do {                                                                                                               \
        siftcu_error err = {""};                                                                                       \
        const siftcu_status outcome = (call);                                                                          \
        require(outcome == (status) && strstr(err.message, words), "%s gave status %d, '%s', not %d, '%s'", #call,     \
                (int)outcome, err.message, (int)(status), words);                                                      \
    } while (0)

/* Tries `call` with one field of `good` changed, as `bad`. */
#define require_refusal(good, change, call, status, words)                                                             \
    do {                                                                                                               \
        __auto_type bad = (good);                                                                                      \
        bad.change;                                                                                                    \
        require_failure(call, SIFTCU_ERROR_##status, words);                                                           \
    } while (0)

typedef enum test_backends { ON_CPU = 1, ON_CUDA = 2, ON_BOTH = ON_CPU | ON_CUDA } test_backends;

void begin_suite(const char *name);

/* Runs it with _i from 0 to rounds - 1. */
void add_test(test_backends backends, const TTest *test, int rounds);

/* Gives the exit status: 77, which means skipped, if only CUDA tests were chosen and there is no GPU. */
int run_suites(void);

/* A process has one context for each back end, made on first use. */
siftcu_context *test_context(void);
siftcu_context *cpu_context(void);

bool on_cuda(void);

/* The factor on the number of random cases: SIFTCU_TEST_ROUNDS, or 1. */
int test_rounds(void);

#endif
