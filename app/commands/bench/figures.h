/* What `siftcu bench` finds. Times are medians, in milliseconds a frame. */
#ifndef APP_COMMANDS_BENCH_FIGURES_H
#define APP_COMMANDS_BENCH_FIGURES_H

#include "siftcu.h"

typedef struct bench_figures {
    siftcu_context_info processor;
    int width, height;
    int frames;      /* how many differing frames were timed */
    double features; /* their mean count */
    double extract_ms, extract_pipelined_ms, host_to_host_ms, match_ms, track_ms, tracker_pipelined_ms;
    double stages_ms[SIFTCU_STAGE_COUNT];
    double latency_p99_ms;
    double decode_fps, end_to_end_fps;
    double device_memory_mb;
    bool live;
    double capture_to_overlay_ms, capture_to_overlay_p99_ms; /* of a live input */
    int pose_frames, posed; /* how many were timed for a pose, if any, and how many got one */
    double pose_mean_ms, pose_p99_ms;
} bench_figures;

void bench_print_table(const bench_figures *figures);
void bench_print_json(const bench_figures *figures);

#endif
