#include "app/cli/command_line.h"
#include "app/cli/interrupt.h"
#include "app/cli/report.h"
#include "app/output/changes.h"
#include "app/output/output.h"
#include "video/ffmpeg_log.h"

#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

/* An output would take the number of a closed one, and with it the messages. Using these fails as before. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* Libraries behind the window adopt the environment's locale, for every thread. They need only its characters. */
static void keep_the_decimal_point(void)
{
    const char *all = getenv("LC_ALL");
    if (all && all[0])
        setenv("LC_CTYPE", all, true);
    unsetenv("LC_ALL");
    setenv("LC_NUMERIC", "C", true);
    setlocale(LC_NUMERIC, "C");
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    keep_the_decimal_point();
    video_log_claim_process();
    options opts;
    const command_function run = command_line_parse(argc, argv, &opts);
    if (!run)
        return STATUS_USAGE;
    report_set_quiet(opts.quiet);
    interrupt_catch_signals();

    /* What a command prints is a result too, so its files stay only if that can be written. */
    const int status = output_flush_printed(run(&opts));
    changes_settle(status != STATUS_FAILED);
    if (status == STATUS_FAILED && interrupt_signal() && !report_has_errors())
        return STATUS_SIGNAL + interrupt_signal(); /* it came before there was anything to keep */
    return status;
}
