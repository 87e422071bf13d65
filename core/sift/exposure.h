/* Floats and 16-bit samples may use any part of their type's range. If the caller gives none, a wrong assumption, such
 * as 0 to 1 for floats of 0 to 255, would leave a flat picture and no features. A few probes tell. */
#ifndef SIFTCU_CORE_EXPOSURE_H
#define SIFTCU_CORE_EXPOSURE_H

#include "core/sift/grey.h"

enum { SIFTCU_PROBES = 32 };

#define SIFTCU_DARK_GREY 0.02f /* above all of 10-bit data in 16 bits */

typedef enum siftcu_exposure { SIFTCU_WELL_EXPOSED, SIFTCU_OVEREXPOSED, SIFTCU_UNDEREXPOSED } siftcu_exposure;

/* The probes' tallies, a byte each of their sum. Black counts for nothing, since it is the same in any range. */
enum { SIFTCU_PROBE_DARK = 0, SIFTCU_PROBE_LIT = 8, SIFTCU_PROBE_BRIGHT = 16, SIFTCU_PROBE_CLIPPED = 24 };

SIFTCU_MATH int siftcu_probe(const uint8_t *pixels, ptrdiff_t stride, int width, int height, siftcu_format format,
                             siftcu_range range, int probe)
{
    const int column = (13 * probe + 6) % SIFTCU_PROBES; /* a lattice that covers the picture evenly */
    const int x = (2 * column + 1) * width / (2 * SIFTCU_PROBES), y = (2 * probe + 1) * height / (2 * SIFTCU_PROBES);
    const float grey = siftcu_scale_grey(siftcu_read_grey(pixels + y * stride, x, format), range);
    return (grey > 0.0f) << (grey < SIFTCU_DARK_GREY    ? SIFTCU_PROBE_DARK
                             : grey < 1.0f              ? SIFTCU_PROBE_LIT
                             : grey < SIFTCU_GREY_LIMIT ? SIFTCU_PROBE_BRIGHT
                                                        : SIFTCU_PROBE_CLIPPED);
}

SIFTCU_MATH siftcu_exposure siftcu_judge_exposure(int sum)
{
    const int dark = (uint8_t)(sum >> SIFTCU_PROBE_DARK), lit = (uint8_t)(sum >> SIFTCU_PROBE_LIT);
    if (sum >> SIFTCU_PROBE_CLIPPED > dark + lit)
        return SIFTCU_OVEREXPOSED;
    return dark && !(sum >> SIFTCU_PROBE_LIT) ? SIFTCU_UNDEREXPOSED : SIFTCU_WELL_EXPOSED;
}

#endif
