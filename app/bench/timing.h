/* Times the library on frames that are in memory already. */
#ifndef APP_BENCH_TIMING_H
#define APP_BENCH_TIMING_H

#include "app/bench/clip.h"
#include "app/bench/figures.h"

/* Fills all the figures but the two rates. It stops early if the job fails or a signal comes. */
void bench_time_library(job *work, const bench_clip *clip, bench_figures *figures);

#endif
