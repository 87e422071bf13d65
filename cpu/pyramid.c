#include "cpu/pyramid.h"

#include "cpu/memory.h"

#include <stdlib.h>

/* Leaves a cache line after a row's last run. An odd number of them to a row spreads a column over all of the cache's
 * sets. */
static siftcu_plane shape_plane(int width, int height)
{
    const int cache_lines = SIFTCU_RUN * siftcu_divide_up(width, SIFTCU_RUN) / SIFTCU_LINE_FLOATS + 1;
    return (siftcu_plane){NULL, width, height, (cache_lines | 1) * SIFTCU_LINE_FLOATS};
}

static size_t count_floats(siftcu_plane plane)
{
    return (size_t)plane.stride * plane.height;
}

siftcu_status siftcu_pyramid_init(siftcu_pyramid *pyramid, const siftcu_plan *plan, int threads, size_t *total_bytes,
                                  siftcu_error *err)
{
    pyramid->plan = plan;
    pyramid->lines = shape_plane(plan->octaves[0].width + 2 * SIFTCU_RUN, threads * SIFTCU_BAND);
    size_t floats = count_floats(pyramid->lines);
    for (int o = 0; o < plan->octave_count; o++)
        for (int g = 0; g < SIFTCU_GAUSSIANS; g++) {
            pyramid->gaussians[o][g] = shape_plane(plan->octaves[o].width, plan->octaves[o].height);
            floats += count_floats(pyramid->gaussians[o][g]);
        }
    SIFTCU_TRY(siftcu_cpu_reserve(&pyramid->memory, floats * sizeof(float), total_bytes, err));

    float *next = pyramid->memory;
    for (int o = 0; o < plan->octave_count; o++)
        for (int g = 0; g < SIFTCU_GAUSSIANS; g++) {
            pyramid->gaussians[o][g].pixels = next;
            next += count_floats(pyramid->gaussians[o][g]);
        }
    pyramid->lines.pixels = next;
    pyramid->grey = pyramid->gaussians[0][SIFTCU_GAUSSIANS - 1];
    return SIFTCU_OK;
}

void siftcu_pyramid_uninit(siftcu_pyramid *pyramid)
{
    free(pyramid->memory);
}
