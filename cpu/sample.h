/* Reading a patch's gradients from the pyramid. */
#ifndef SIFTCU_CPU_SAMPLE_H
#define SIFTCU_CPU_SAMPLE_H

#include "cpu/pyramid.h"

enum {
    SIFTCU_PATCHES_PER_TASK = 32, /* enough to be worth waking a thread for */
    /* The larger grid's samples, and padding for loops to run on to a whole number of vectors. */
    SIFTCU_PATCH_FLOATS = (SIFTCU_DESCRIPTOR_GRID + 1) * (SIFTCU_DESCRIPTOR_GRID + 1) / 16 * 16 + 32,
};

/* Gradient (column, row) is at row (grid + 1) + column. The extra column means nothing, but is finite. */
typedef struct siftcu_gradients {
    _Alignas(SIFTCU_CACHE_LINE) float magnitudes[SIFTCU_PATCH_FLOATS];
    float turns[SIFTCU_PATCH_FLOATS];
} siftcu_gradients;

void siftcu_sample_gradients(siftcu_gradients *gradients, const siftcu_pyramid *pyramid, siftcu_candidate point,
                             float angle, int grid, float spacing);

#endif
