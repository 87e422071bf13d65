#ifndef TESTS_WRITERS_TESTS_H
#define TESTS_WRITERS_TESTS_H

#include <check.h>

TCase *length_filter_tests(void);
TCase *export_keys_tests(void);

#endif
