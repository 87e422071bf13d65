/* Times the library on frames that are in memory already. */
#ifndef APP_COMMANDS_BENCH_TIMING_H
#define APP_COMMANDS_BENCH_TIMING_H

#include "app/commands/bench/clip.h"
#include "app/commands/bench/figures.h"
#include "app/pipeline/choices.h"

/* Fills all the figures but the two rates. It stops early if the job fails or a signal comes. */
void bench_time_library(job *work, const bench_clip *clip, const choices *chosen, bench_figures *figures);

#endif
