#include "cpu/pyramid.h"

#include "cpu/memory.h"
#include "cpu/strip.h"

#include <stdlib.h>

enum { MIN_STRIP_ROWS = 32 }; /* a thinner strip would mostly repeat its neighbours' work */

static const float radius_sigmas = 3.5f; /* leaves out under 0.05% of a Gaussian */

/* Leaves a cache line after a row's last vector. An odd number of them to a row spreads a column over all of the
 * cache's sets. */
static siftcu_plane shape_plane(int width, int height)
{
    const int cache_lines = siftcu_divide_up(width, SIFTCU_LINE_FLOATS) + 1;
    return (siftcu_plane){NULL, width, height, (cache_lines | 1) * SIFTCU_LINE_FLOATS};
}

static size_t count_floats(siftcu_plane plane)
{
    return (size_t)plane.stride * plane.height;
}

/* Gives the rows of all of a strip's rings. */
static int plan_blurs(siftcu_blur *blurs, float first_sigma)
{
    int total_rows = 0;
    for (int g = SIFTCU_GAUSSIANS - 1, lead = 0, next_radius = 0; g >= 0; g--) {
        const float had = g ? siftcu_gaussian_sigma((float)g - 1.0f) : first_sigma;
        const float wanted = siftcu_gaussian_sigma((float)g), sigma = sqrtf(wanted * wanted - had * had);
        const int for_detection = SIFTCU_BAND + 2 + lead, for_next_blur = SIFTCU_BAND + 2 * next_radius;
        blurs[g] = (siftcu_blur){.radius = siftcu_min((int)ceilf(radius_sigmas * sigma), SIFTCU_MAX_RADIUS),
                                 .lead = lead,
                                 .ring_rows = siftcu_max(for_detection, for_next_blur)};
        siftcu_gaussian_taps(blurs[g].taps, blurs[g].radius, sigma);
        const float whole_sigma = sqrtf(wanted * wanted - first_sigma * first_sigma);
        siftcu_plan_enlarging(&blurs[g].from_picture, whole_sigma, (int)(radius_sigmas * whole_sigma));
        next_radius = blurs[g].radius;
        lead += next_radius;
        total_rows += blurs[g].ring_rows;
    }
    return total_rows;
}

/* Strips overlap, so there are no more than threads. */
int siftcu_count_strips(const siftcu_pyramid *pyramid, int octave)
{
    return siftcu_clamp(pyramid->plan->octaves[octave].height / MIN_STRIP_ROWS, 1, pyramid->threads);
}

static bool is_stored(int octave, int gaussian)
{
    return gaussian < siftcu_first_blurred(octave) || (gaussian >= 1 && gaussian <= SIFTCU_LEVELS);
}

siftcu_status siftcu_pyramid_init(siftcu_pyramid *pyramid, const siftcu_plan *plan, int threads, size_t *total_bytes,
                                  siftcu_error *err)
{
    pyramid->plan = plan;
    pyramid->threads = threads;
    pyramid->grey = shape_plane(plan->width, plan->height);
    pyramid->lines = shape_plane(plan->width + 2 * SIFTCU_LINE_FLOATS, threads * SIFTCU_BAND);
    pyramid->strip_floats =
        count_floats(shape_plane(plan->octaves[0].width, plan_blurs(pyramid->blurs, plan->first_sigma)));
    size_t floats = count_floats(pyramid->grey) + count_floats(pyramid->lines) +
                    pyramid->strip_floats * siftcu_count_strips(pyramid, 0);
    for (int o = 0; o < plan->octave_count; o++)
        for (int g = 0; g < SIFTCU_GAUSSIANS; g++) {
            pyramid->gaussians[o][g] = shape_plane(plan->octaves[o].width, plan->octaves[o].height);
            floats += is_stored(o, g) ? count_floats(pyramid->gaussians[o][g]) : 0;
        }
    SIFTCU_TRY(siftcu_cpu_reserve(&pyramid->memory, floats * sizeof(float), total_bytes, err));

    float *next = pyramid->memory;
    for (int o = 0; o < plan->octave_count; o++)
        for (int g = 0; g < SIFTCU_GAUSSIANS; g++)
            if (is_stored(o, g)) {
                pyramid->gaussians[o][g].pixels = next;
                next += count_floats(pyramid->gaussians[o][g]);
            }
    pyramid->grey.pixels = next;
    pyramid->lines.pixels = pyramid->grey.pixels + count_floats(pyramid->grey);
    pyramid->rings = pyramid->lines.pixels + count_floats(pyramid->lines);
    return SIFTCU_OK;
}

void siftcu_pyramid_uninit(siftcu_pyramid *pyramid)
{
    free(pyramid->memory);
}
