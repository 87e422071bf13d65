/* A progress bar with the time left, where standard error is a terminal. */
#ifndef APP_PROGRESS_H
#define APP_PROGRESS_H

#include <stdint.h>

typedef struct progress {
    int64_t done, total; /* frames; the total is an estimate, or 0 if it is unknown */
    double start_seconds, due_seconds;
} progress;

progress progress_start(int64_t total);

/* Counts a frame. The bar stays until the next message, or until report_clear_status(). */
void progress_advance(progress *bar);

#endif
