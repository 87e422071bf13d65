/* Reading a patch's gradients from the pyramid. */
#ifndef SIFTCU_CPU_SAMPLE_H
#define SIFTCU_CPU_SAMPLE_H

#include "cpu/pyramid.h"

enum {
    SIFTCU_MAX_ORDERED = 2048,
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

/* Brings the next patch into the cache while the last one's histogram is summed. */
void siftcu_prefetch_patch(const siftcu_pyramid *pyramid, siftcu_candidate point, int grid, float spacing);

/* A task's patches, in an order that has each read mostly what the last ones did. Keypoints come in order of rank,
 * which has them all over the pyramid. */
typedef struct siftcu_patch_order {
    int count;
    uint8_t places[SIFTCU_MAX_ORDERED];
    uint16_t indices[SIFTCU_MAX_ORDERED];
} siftcu_patch_order;

/* Patches to a task: many, for the order to matter, but enough tasks to even out the load. */
int siftcu_patch_grain(const siftcu_pool *pool, int count);

/* Adds a patch, whose index is the number of those before it. */
void siftcu_add_to_order(siftcu_patch_order *order, const siftcu_plan *plan, siftcu_candidate point);

/* Fills in the indices. */
void siftcu_sort_order(siftcu_patch_order *order);

#endif
