/* An image of floats, laid out for vector loops. */
#ifndef SIFTCU_CPU_PLANE_H
#define SIFTCU_CPU_PLANE_H

#include "cpu/vector.h"

enum {
    SIFTCU_RUN = 64,              /* pixels that a loop keeps in registers. Rows are padded to whole runs. */
    SIFTCU_BAND = 8,              /* rows that are blurred together, and so the most lines that a thread needs */
    SIFTCU_TASK_PIXELS = 1 << 15, /* enough to be worth waking a thread for */
};

typedef struct siftcu_plane {
    float *pixels;
    int width, height, stride;
} siftcu_plane;

SIFTCU_INLINE float *siftcu_plane_row(siftcu_plane plane, int y)
{
    return plane.pixels + (size_t)y * plane.stride;
}

/* Rows to a task. */
SIFTCU_INLINE int siftcu_plane_grain(siftcu_plane plane)
{
    return SIFTCU_BAND * siftcu_divide_up(SIFTCU_TASK_PIXELS, SIFTCU_BAND * plane.stride);
}

/* Repeats a row's last pixel through its padding. */
SIFTCU_INLINE void siftcu_pad_row(float *row, int width, int end)
{
    for (int x = width; x < end; x++)
        row[x] = row[width - 1];
}

#endif
