/* A grid over the image, in which each cell keeps the lowest index that was inserted there, whichever thread came
 * first. An entry carries its frame's generation in its upper bits, so a grid never needs clearing. */
#ifndef SIFTCU_CORE_TRACKING_GRID_H
#define SIFTCU_CORE_TRACKING_GRID_H

#include "core/parallel.h"
#include "core/tracking/tracking.h"

enum {
    /* Neighbours count by rows through the 3 x 3 cells around a point. */
    SIFTCU_NEIGHBOURS = 9,
    SIFTCU_OWN_CELL = 4,
    SIFTCU_INDEX_BITS = 24,                           /* enough for all the tracks and features of any frame */
    SIFTCU_EMPTY_CELL = (1 << SIFTCU_INDEX_BITS) - 1, /* above every index */
};

/* A grid has a margin of one cell, so every point in the image has all its neighbours. */
SIFTCU_STEP uint64_t *siftcu_grid_cell(const siftcu_grid *grid, float x, float y, int neighbour)
{
    const int column = siftcu_clamp((int)(x * grid->cells_per_pixel), 0, grid->columns - 3);
    const int row = siftcu_clamp((int)(y * grid->cells_per_pixel), 0, grid->rows - 3);
    return grid->cells + (size_t)(row + neighbour / 3) * grid->columns + column + neighbour % 3;
}

SIFTCU_STEP void siftcu_grid_insert(const siftcu_grid *grid, float x, float y, uint64_t generation, int index)
{
    const uint64_t entry = (generation << SIFTCU_INDEX_BITS) + (SIFTCU_EMPTY_CELL - index);
    siftcu_atomic_max(siftcu_grid_cell(grid, x, y, SIFTCU_OWN_CELL), entry);
}

SIFTCU_STEP int siftcu_grid_lookup(const siftcu_grid *grid, float x, float y, int neighbour, uint64_t generation)
{
    const uint64_t entry = *siftcu_grid_cell(grid, x, y, neighbour);
    return SIFTCU_EMPTY_CELL - (entry >> SIFTCU_INDEX_BITS == generation ? (int)(entry & SIFTCU_EMPTY_CELL) : 0);
}

#endif
