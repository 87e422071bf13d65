/* The Gaussian scale space. */
#ifndef SIFTCU_CPU_PYRAMID_H
#define SIFTCU_CPU_PYRAMID_H

#include "core/sift/plan.h"
#include "cpu/enlarge.h"

enum { SIFTCU_MAX_RADIUS = 11 }; /* of the last Gaussian's blur */

/* How a Gaussian is made from the one before. */
typedef struct siftcu_blur {
    int radius;
    float taps[SIFTCU_MAX_RADIUS + 1];
    int lead;                      /* how many of its rows, on either side, a row of the last Gaussian depends on */
    int ring_rows;                 /* that a strip must hold at once */
    siftcu_enlarging from_picture; /* how it is made instead in a doubled octave */
} siftcu_blur;

typedef struct siftcu_pyramid {
    const siftcu_plan *plan;
    int threads;
    siftcu_blur blurs[SIFTCU_GAUSSIANS];
    /* Only the levels, and those that come from the octave above, have pixels. */
    siftcu_plane gaussians[SIFTCU_MAX_OCTAVES][SIFTCU_GAUSSIANS];
    siftcu_plane grey;
    siftcu_plane lines;  /* SIFTCU_BAND for each thread, with a cache line to spare before each, and two after */
    float *rings;        /* see cpu/strip.h */
    size_t strip_floats; /* of those, for each strip */
    float *memory;
} siftcu_pyramid;

siftcu_status siftcu_pyramid_init(siftcu_pyramid *pyramid, const siftcu_plan *plan, int threads, size_t *total_bytes,
                                  siftcu_error *err);
void siftcu_pyramid_uninit(siftcu_pyramid *pyramid);

/* Fills pyramid->grey. */
void siftcu_cpu_grey(siftcu_pool *pool, const siftcu_pyramid *pyramid, const siftcu_image *image);

int siftcu_count_strips(const siftcu_pyramid *pyramid, int octave);

SIFTCU_INLINE siftcu_plane siftcu_pyramid_level(const siftcu_pyramid *pyramid, int level)
{
    return pyramid->gaussians[level / SIFTCU_LEVELS][level % SIFTCU_LEVELS + 1];
}

SIFTCU_INLINE float *siftcu_pyramid_lines(const siftcu_pyramid *pyramid, int thread)
{
    return siftcu_plane_row(pyramid->lines, thread * SIFTCU_BAND) + SIFTCU_LINE_FLOATS;
}

#endif
