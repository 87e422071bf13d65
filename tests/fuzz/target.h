/* A fuzz target is one file that defines these. It runs under driver.c in every test build, and under libFuzzer for a
 * long search; see docs/contributing.md. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct fuzz_seed {
    const char *bytes;
    size_t size;
} fuzz_seed;

/* clang-format off */
#define FUZZ_SEED(literal) {literal, sizeof(literal) - 1}
/* clang-format on */

/* Sound inputs to start from. The list ends with {0}. */
extern const fuzz_seed fuzz_seeds[];

/* Gives 0, or aborts. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); // NOLINT(readability-identifier-naming)

#define FUZZ_REQUIRE(condition)                                                                                        \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

#endif
