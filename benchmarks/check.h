/* A benchmark has no use for a failure but to report it. Calls pass `&failure`. */
#ifndef SIFTCU_TESTS_BENCHMARKS_CHECK_H
#define SIFTCU_TESTS_BENCHMARKS_CHECK_H

#include "siftcu.h"

#include <err.h>
#include <stdlib.h>

static siftcu_error failure;

static inline void check(siftcu_status status)
{
    if (status != SIFTCU_OK)
        errx(EXIT_FAILURE, "%s", failure.message);
}

#endif
