#include "app/cli/report.h"

#include "app/cli/printable.h"
#include "app/output/pipe_writing.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool notes_hidden;
static _Atomic bool has_errors;

/* Under the lock of stderr, since any thread may report. */
static int status_chars; /* that the terminal shows */
static char last_line[2 * PATH_MAX];

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[sizeof last_line];
    vsnprintf(line, sizeof line, format, arguments);
    printable_hide_secrets(line);
    printable_clean(line);
    flockfile(stderr);
    report_clear_status();
    /* `bench` opens its input several times, and would say the same of it each time. */
    if (strcmp(line, last_line) != 0 && pipe_wait_writable(STDERR_FILENO))
        dprintf(STDERR_FILENO, "siftcu: %s\n", line);
    memcpy(last_line, line, sizeof line);
    funlockfile(stderr);
}

bool report_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    has_errors = true;
    return false;
}

bool report_write_error(const char *name, int error)
{
    return report_error("cannot write %s: %s", name, strerror(error));
}

void report_note(const char *format, ...)
{
    if (notes_hidden)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void report_partial_results(const char *path)
{
    report_note("interrupted; the results so far are in %s", path);
}

void report_status(const char *format, ...)
{
    struct winsize terminal;
    if (notes_hidden || ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0 || !pipe_wait_writable(STDERR_FILENO))
        return;
    char line[128];
    /* A line that wrapped could not be replaced. */
    const size_t width = terminal.ws_col > 0 && terminal.ws_col < sizeof line ? terminal.ws_col : sizeof line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, width, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    dprintf(STDERR_FILENO, "\r%-*s", status_chars, line);
    status_chars = (int)strlen(line);
    funlockfile(stderr);
}

void report_clear_status(void)
{
    flockfile(stderr);
    if (status_chars > 0 && pipe_wait_writable(STDERR_FILENO))
        dprintf(STDERR_FILENO, "\r%*s\r", status_chars, "");
    status_chars = 0;
    funlockfile(stderr);
}

bool report_has_errors(void)
{
    return has_errors;
}

void report_set_quiet(bool quiet)
{
    notes_hidden = quiet;
}
