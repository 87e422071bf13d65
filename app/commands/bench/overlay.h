/* Times a live input's frames from their capture until their overlay is drawn, as the window would draw it. */
#ifndef APP_COMMANDS_BENCH_OVERLAY_H
#define APP_COMMANDS_BENCH_OVERLAY_H

#include "app/cli/options.h"
#include "app/commands/bench/figures.h"

/* Does nothing for another input. Returns the exit status. */
int bench_time_overlay(const options *opts, bench_figures *figures);

#endif
