/* Doubling a picture and blurring it, in one step. */
#ifndef SIFTCU_CPU_ENLARGE_H
#define SIFTCU_CPU_ENLARGE_H

#include "cpu/plane.h"

enum { SIFTCU_MAX_ENLARGING_RADIUS = 9 }; /* the last Gaussian's */

/* Taps from the centre outwards, on the picture's own pixels. */
typedef struct siftcu_enlarging {
    int radius;
    float even[SIFTCU_MAX_ENLARGING_RADIUS + 1], odd[SIFTCU_MAX_ENLARGING_RADIUS];
} siftcu_enlarging;

/* The blur is in doubled pixels. */
void siftcu_plan_enlarging(siftcu_enlarging *filter, float sigma, int blur_radius);

/* Fills a band of lines, as wide as the picture, with the doubled rows from `first`, which is even. */
void siftcu_enlarge_down(siftcu_plane lines, siftcu_plane grey, int first, const siftcu_enlarging *filter);

/* Writes twice `width` pixels, rounded up to whole vectors. The line is padded on both sides. */
void siftcu_enlarge_across(float *out, const float *line, int width, const siftcu_enlarging *filter);

#endif
