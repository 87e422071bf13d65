/* Timing the library with inputs and results on the device. */
#ifndef SIFTCU_TESTS_BENCHMARKS_TIMING_H
#define SIFTCU_TESTS_BENCHMARKS_TIMING_H

#include "benchmarks/check.h"
#include "tests/support/picture.h"

typedef struct extraction_cost {
    int features;
    double ms; /* the median */
    size_t bytes;
} extraction_cost;

/* Gives device memory, for siftcu_free. */
void *upload_picture(siftcu_context *context, picture source);

extraction_cost time_extraction(siftcu_context *context, picture source, int max_features, int runs);

#endif
