#ifndef TESTS_WINDOW_SUITES_H
#define TESTS_WINDOW_SUITES_H

#include <check.h>

Suite *demo_suite(void);
Suite *frame_log_suite(void);
Suite *pacer_suite(void);

#endif
