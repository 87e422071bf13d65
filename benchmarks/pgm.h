/* Reading a binary PGM file of 8-bit samples. */
#ifndef SIFTCU_TESTS_PGM_H
#define SIFTCU_TESTS_PGM_H

#include "tests/support/picture.h"

/* The pixels are NULL if the file cannot be read, is of another kind, or is past the library's limits. */
picture read_pgm(const char *path);

#endif
