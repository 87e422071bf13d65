#include "app/command_line.h"
#include "app/interrupt.h"
#include "app/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    options opts;
    const command_function run = command_line_parse(argc, argv, &opts);
    if (!run)
        return STATUS_USAGE;
    report_set_quiet(opts.quiet);
    interrupt_catch_signals();

    const int status = run(&opts);
    if (status == STATUS_FAILED && interrupt_signal() && !report_has_errors())
        return STATUS_SIGNAL + interrupt_signal(); /* it came while an input was being opened */
    if (status == STATUS_FAILED || fflush(stdout) == 0)
        return status;
    report_error("cannot write standard output: %s", strerror(errno));
    return STATUS_FAILED;
}
