/* Stands in for the program's messages and signals, in a target that reads a file. */
#ifndef TESTS_FUZZ_REPORTS_H
#define TESTS_FUZZ_REPORTS_H

/* Counts the calls of report_error(). */
extern int fuzz_errors;

#endif
