#include "app/report.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool notes_hidden;
static char last_line[2 * PATH_MAX];

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    char line[sizeof last_line];
    vsnprintf(line, sizeof line, format, arguments);
    /* A file's name must not break the line or command the terminal. */
    for (char *c = line; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    /* `bench` opens its input several times, and would say the same of it each time. */
    if (strcmp(line, last_line) != 0)
        fprintf(stderr, "siftcu: %s\n", line);
    memcpy(last_line, line, sizeof line);
}

bool report_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return false;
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

void report_set_quiet(bool quiet)
{
    notes_hidden = quiet;
}
