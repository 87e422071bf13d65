/* Times live poses, over the whole input. */
#ifndef APP_COMMANDS_BENCH_POSES_H
#define APP_COMMANDS_BENCH_POSES_H

#include "app/cli/options.h"
#include "app/commands/bench/figures.h"

/* Does nothing without --poses, --camera or --focal. Returns the exit status. */
int bench_time_poses(const options *opts, bench_figures *figures);

#endif
