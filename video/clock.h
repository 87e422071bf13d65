#ifndef VIDEO_CLOCK_H
#define VIDEO_CLOCK_H

#include <time.h>

/* CLOCK_MONOTONIC, by which Linux also stamps a camera's frames. */
static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
