/* Timing the stages of a frame. */
#ifndef SIFTCU_CPU_TIMER_H
#define SIFTCU_CPU_TIMER_H

#include "siftcu.h"

#include <time.h>

typedef struct siftcu_cpu_timer {
    float *stage_ms; /* or NULL to time nothing */
    double start_ms;
} siftcu_cpu_timer;

static inline void siftcu_cpu_start_timer(siftcu_cpu_timer *timer)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    timer->start_ms = 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* This also starts the timer for the next stage. */
static inline void siftcu_cpu_end_stage(siftcu_cpu_timer *timer, siftcu_stage stage)
{
    if (!timer->stage_ms)
        return;
    const double start_ms = timer->start_ms;
    siftcu_cpu_start_timer(timer);
    timer->stage_ms[stage] = (float)(timer->start_ms - start_ms);
}

#endif
