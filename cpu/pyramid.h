/* The Gaussian scale space, and the two stages that fill it. */
#ifndef SIFTCU_CPU_PYRAMID_H
#define SIFTCU_CPU_PYRAMID_H

#include "core/sift/plan.h"
#include "cpu/plane.h"

typedef struct siftcu_pyramid {
    const siftcu_plan *plan;
    siftcu_plane gaussians[SIFTCU_MAX_OCTAVES][SIFTCU_GAUSSIANS];
    siftcu_plane grey;  /* shares its pixels with the first octave's last Gaussian */
    siftcu_plane lines; /* SIFTCU_BAND for each thread, with a cache line to spare before and after each */
    float *memory;
} siftcu_pyramid;

siftcu_status siftcu_pyramid_init(siftcu_pyramid *pyramid, const siftcu_plan *plan, int threads, size_t *total_bytes,
                                  siftcu_error *err);
void siftcu_pyramid_uninit(siftcu_pyramid *pyramid);

/* Fills pyramid->grey, doubled if the plan says so. */
void siftcu_cpu_grey(siftcu_pool *pool, const siftcu_pyramid *pyramid, const siftcu_image *image);

/* Fills every Gaussian from pyramid->grey. */
void siftcu_cpu_blur(siftcu_pool *pool, const siftcu_pyramid *pyramid);

SIFTCU_INLINE siftcu_plane siftcu_pyramid_level(const siftcu_pyramid *pyramid, int level)
{
    return pyramid->gaussians[level / SIFTCU_LEVELS][level % SIFTCU_LEVELS + 1];
}

SIFTCU_INLINE float *siftcu_pyramid_line(const siftcu_pyramid *pyramid, int thread, int line)
{
    return siftcu_plane_row(pyramid->lines, thread * SIFTCU_BAND + line) + SIFTCU_LINE_FLOATS;
}

#endif
