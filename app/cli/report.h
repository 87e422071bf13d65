/* Messages on standard error, and exit statuses. */
#ifndef APP_CLI_REPORT_H
#define APP_CLI_REPORT_H

#include <inttypes.h>
#include <stdbool.h>

/* A format, and its arguments, for a number and a noun that agrees with it. */
#define COUNT(noun) "%" PRId64 " " noun "%s"
#define COUNTED(number) (int64_t)(number), (number) == 1 ? "" : "s"

enum {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_USAGE,
    STATUS_DAMAGED,
    STATUS_SIGNAL = 128, /* plus the signal's number */
};

/* Prints one line after "siftcu: ", made printable and with no secret of a URL's. Returns false, to pass on. */
bool report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports an errno as "cannot write NAME". Returns false. */
bool report_write_error(const char *name, int error);

/* As report_error(), for what is not a failure, unless --quiet was given. */
void report_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Notes where an interrupted run has left its results. */
void report_partial_results(const char *path);

/* Shows a line that the next one replaces, if standard error is a terminal and --quiet was not given. */
void report_status(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report_clear_status(void);

/* Whether any error has been printed. */
bool report_has_errors(void);

void report_set_quiet(bool quiet);

#endif
