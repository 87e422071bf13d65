/* A keypoint's dominant orientations (Lowe 2004, section 5).
 *
 * The gradients of an upright patch vote into a circular histogram, which is smoothed. Each peak gives an
 * orientation: the highest first, and of equal ones the lower bin. */
#ifndef SIFTCU_CORE_ORIENTATION_H
#define SIFTCU_CORE_ORIENTATION_H

#include "core/sift/patch.h"

enum {
    SIFTCU_ORIENTATION_GRID = 15,
    SIFTCU_ORIENTATION_BINS = 32,      /* one for each lane of a warp */
    SIFTCU_ORIENTATION_SMOOTHINGS = 5, /* each replaces a bin with the sum of it and its two neighbours */
};

#define SIFTCU_ORIENTATION_SPACING 0.6f    /* sigmas, so that the grid reaches three times the window's */
#define SIFTCU_ORIENTATION_WINDOW 1.5f     /* sigmas, as in Lowe */
#define SIFTCU_ORIENTATION_PEAK_SHARE 0.8f /* of the highest, as in Lowe */

/* A gradient's vote, shared between `bin` and the next one round. */
typedef struct siftcu_vote {
    int bin;
    float for_bin, for_next;
} siftcu_vote;

SIFTCU_MATH float siftcu_orientation_weight(int column, int row)
{
    const float middle = 0.5f * (SIFTCU_ORIENTATION_GRID - 1);
    const float unit = SIFTCU_ORIENTATION_SPACING / SIFTCU_ORIENTATION_WINDOW;
    const float u = ((float)column - middle) * unit, v = ((float)row - middle) * unit;
    return expf(-0.5f * (u * u + v * v));
}

/* Bin b is centred on b / SIFTCU_ORIENTATION_BINS of a turn. */
SIFTCU_MATH siftcu_vote siftcu_orientation_vote(siftcu_gradient gradient, float weight)
{
    const float position = (gradient.turns + 1.0f) * SIFTCU_ORIENTATION_BINS, amount = weight * gradient.magnitude;
    const int bin = (int)position;
    const float for_next = amount * (position - (float)bin);
    const siftcu_vote vote = {bin & (SIFTCU_ORIENTATION_BINS - 1), amount - for_next, for_next};
    return vote;
}

/* Of two equal bins side by side the first is the peak. A flat histogram has none. */
SIFTCU_MATH bool siftcu_is_orientation_peak(float before, float height, float after, float highest)
{
    return height > before && height >= after && height >= SIFTCU_ORIENTATION_PEAK_SHARE * highest;
}

/* The top of the parabola through a peak and its neighbours, in radians from -pi to pi. */
SIFTCU_MATH float siftcu_peak_angle(int bin, float before, float height, float after)
{
    const float rise = height - before, fall = height - after;
    const float turns = ((float)bin + 0.5f * (rise - fall) / (rise + fall)) * (1.0f / SIFTCU_ORIENTATION_BINS);
    return 2.0f * SIFTCU_PI * (turns > 0.5f ? turns - 1.0f : turns);
}

#endif
