/* A progress bar with the time left, where standard error is a terminal. */
#ifndef APP_CLI_PROGRESS_H
#define APP_CLI_PROGRESS_H

#include "app/cli/options.h"

typedef struct progress {
    int64_t done, total; /* frames; the total is an estimate, or 0 if it is unknown */
    double start_seconds, due_seconds;
    const char *label; /* before the bar */
} progress;

/* `in_input` counts its frames, or is 0 if that is unknown. --frames and --loop are allowed for. */
progress progress_start(const options *opts, int64_t in_input);

/* Of other work, whose label ends in a space. */
progress progress_start_pass(const char *label, int64_t frames);

/* Counts a frame. The bar stays until the next message, or until report_clear_status(). */
void progress_advance(progress *bar);

/* For work that is not counted in frames: `done` is from 0 to 1. */
void progress_show_share(progress *bar, double done);

#endif
