/* The CPU's side of core/parallel.h. */
#ifndef SIFTCU_CPU_PARALLEL_H
#define SIFTCU_CPU_PARALLEL_H

#include "core/serial.h"
#include "cpu/pyramid.h"

typedef siftcu_plane siftcu_sampler;

/* `levels` is a pyramid. */
SIFTCU_STEP siftcu_sampler siftcu_sampler_for(const void *levels, int level)
{
    return siftcu_pyramid_level(levels, level);
}

SIFTCU_STEP float siftcu_sample(siftcu_sampler level, float x, float y)
{
    const siftcu_footprint foot = siftcu_locate(level, x, y);
    const float *pixels = level.pixels;
    return siftcu_blend(pixels[foot.offset], pixels[foot.offset + 1], pixels[foot.offset + level.stride],
                        pixels[foot.offset + level.stride + 1], foot.across, foot.down);
}

SIFTCU_STEP void siftcu_sample_points(float *samples, siftcu_sampler level, const float *x, const float *y, int count)
{
    siftcu_read_points(samples, level, x, y, count);
}

#endif
