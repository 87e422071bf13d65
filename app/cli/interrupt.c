#include "app/cli/interrupt.h"

#include "app/output/staging.h"
#include "video/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* timeout(1) sends each signal twice, which must not count as insisting. */
#define REPEAT_SECONDS 0.5

static atomic_int first_signal;
static _Atomic double first_time;
static atomic_bool must_finish;

static void on_signal(int number)
{
    if (!first_signal) {
        first_time = clock_seconds();
        first_signal = number;
    } else if (!must_finish && clock_seconds() - first_time > REPEAT_SECONDS) {
        staging_clear();
        signal(number, SIG_DFL);
        raise(number);
    }
}

void interrupt_catch_signals(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* as it is under nohup */
        sigaction(SIGHUP, &action, NULL);
    /* So that the write fails, and the other outputs are closed properly. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal(void)
{
    return first_signal;
}

void interrupt_let_finish(void)
{
    must_finish = true;
}
