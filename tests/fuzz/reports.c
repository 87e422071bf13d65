#include "tests/fuzz/reports.h"

#include "app/cli/interrupt.h"
#include "app/cli/report.h"

int fuzz_errors;

bool report_error(const char *format, ...)
{
    (void)format;
    fuzz_errors++;
    return false;
}

void report_note(const char *format, ...)
{
    (void)format;
}

int interrupt_signal(void)
{
    return 0;
}
