/* An image of floats, laid out for vector loops. */
#ifndef SIFTCU_CPU_PLANE_H
#define SIFTCU_CPU_PLANE_H

#include "core/pool.h"
#include "core/vector.h"

enum {
    SIFTCU_BAND = 8,              /* rows that are blurred together, and so the most lines that a thread needs */
    SIFTCU_TASK_PIXELS = 1 << 15, /* enough to be worth waking a thread for */
    SIFTCU_TASKS_PER_THREAD = 6,  /* evens out the load */
};

typedef struct siftcu_plane {
    float *pixels;
    int width, height, stride;
} siftcu_plane;

SIFTCU_INLINE float *siftcu_plane_row(siftcu_plane plane, int y)
{
    return plane.pixels + (size_t)y * plane.stride;
}

/* The four pixels that a bilinear read blends. Beyond the border, pixels repeat. */
typedef struct siftcu_footprint {
    int offset; /* of the top-left one */
    float across, down;
} siftcu_footprint;

SIFTCU_INLINE siftcu_footprint siftcu_locate(siftcu_plane plane, float x, float y)
{
    x = siftcu_lesser(siftcu_greater(x, 0.0f), (float)(plane.width - 1));
    y = siftcu_lesser(siftcu_greater(y, 0.0f), (float)(plane.height - 1));
    const int left = siftcu_min((int)x, plane.width - 2), top = siftcu_min((int)y, plane.height - 2);
    return (siftcu_footprint){top * plane.stride + left, x - (float)left, y - (float)top};
}

SIFTCU_INLINE float siftcu_blend(float top_left, float top_right, float bottom_left, float bottom_right, float across,
                                 float down)
{
    const float left = top_left + down * (bottom_left - top_left),
                right = top_right + down * (bottom_right - top_right);
    return left + across * (right - left);
}

/* `middle` has `radius` values on either side. */
SIFTCU_INLINE float siftcu_convolve(const float *middle, const float *taps, int radius)
{
    float sum = 0.0f;
    sum += taps[0] * middle[0];
#pragma GCC unroll 16
    for (int i = 1; i <= radius; i++)
        sum += taps[i] * (middle[-i] + middle[i]);
    return sum;
}

enum { SIFTCU_MAX_READS = 512 }; /* at once */

/* Bilinear reads at many points, whose count is a multiple of SIFTCU_LINE_FLOATS. */
void siftcu_read_points(float *samples, siftcu_plane plane, const float *x, const float *y, int count);

/* The same for an upright square of SIFTCU_LINE_FLOATS points a side, by rows. Both x and y grow. */
void siftcu_read_square(float *samples, siftcu_plane plane, const float *x, const float *y);

/* Rows to a task. Each also reads its neighbours' rows, so there are only enough tasks to even out the load. */
SIFTCU_INLINE int siftcu_plane_grain(siftcu_plane plane, const siftcu_pool *pool)
{
    const int share = plane.height / (SIFTCU_TASKS_PER_THREAD * siftcu_pool_size(pool));
    return SIFTCU_BAND * siftcu_divide_up(siftcu_max(share, SIFTCU_TASK_PIXELS / plane.stride + 1), SIFTCU_BAND);
}

/* Repeats a row's last pixel through its padding. */
SIFTCU_INLINE void siftcu_pad_row(float *row, int width, int end)
{
    for (int x = width; x < end; x++)
        row[x] = row[width - 1];
}

#endif
