/* A strip of an octave's rows, which one thread takes through every Gaussian and searches, a band at a time.
 *
 * What only blurring and detection read passes through rings of a few rows, and so stays in the cache. A strip also
 * blurs as far into its neighbours as its own rows depend on, so it never waits for them. */
#ifndef SIFTCU_CPU_STRIP_H
#define SIFTCU_CPU_STRIP_H

#include "cpu/pyramid.h"

enum { SIFTCU_DOUBLED_RING_ROWS = SIFTCU_BAND + 3 }; /* one on either side, and the rest of a pair */

typedef struct siftcu_strip {
    const siftcu_pyramid *pyramid;
    int octave, thread;
    bool is_doubled;
    int first, end;                       /* its own rows */
    int next_rows[SIFTCU_GAUSSIANS];      /* the first of each that is still to be made */
    siftcu_plane rings[SIFTCU_GAUSSIANS]; /* row y is at y modulo the height */
} siftcu_strip;

/* `index` is below the octave's siftcu_count_strips(). */
siftcu_strip siftcu_begin_strip(const siftcu_pyramid *pyramid, int octave, int index, int thread);

/* Makes the next band of rows, which ends at `end`, in every Gaussian. It can then be read with a row on either side.
 * The strip's own rows also go to the pyramid's levels, and to the next octave. */
void siftcu_blur_band(siftcu_strip *strip, int end);

/* The Gaussians before this one come from the octave above. */
SIFTCU_INLINE int siftcu_first_blurred(int octave)
{
    return octave ? SIFTCU_LEVELS : 0;
}

SIFTCU_INLINE float *siftcu_strip_row(const siftcu_strip *strip, int gaussian, int y)
{
    const siftcu_plane whole = strip->pyramid->gaussians[strip->octave][gaussian], ring = strip->rings[gaussian];
    const bool is_own = y >= strip->first && y < strip->end;
    if (gaussian < siftcu_first_blurred(strip->octave) || (is_own && whole.pixels))
        return siftcu_plane_row(whole, y);
    return siftcu_plane_row(ring, y % ring.height);
}

#endif
