/* A grid over the image, in which each cell keeps one of the indices that were inserted there, whichever thread came
 * first: of those with the highest priority, the lowest. An entry carries its frame's generation in its upper bits, so
 * a grid never needs clearing. */
#ifndef SIFTCU_CORE_TRACKING_GRID_H
#define SIFTCU_CORE_TRACKING_GRID_H

#include "core/parallel.h"
#include "core/tracking/tracking.h"

enum {
    /* Neighbours count by rows through the 3 x 3 cells around a point. */
    SIFTCU_NEIGHBOURS = 9,
    SIFTCU_OWN_CELL = 4,
    SIFTCU_INDEX_BITS = 24, /* enough for all the tracks and features of any frame */
    SIFTCU_PRIORITY_BITS = 4,
    SIFTCU_GENERATION_SHIFT = SIFTCU_INDEX_BITS + SIFTCU_PRIORITY_BITS,
    SIFTCU_EMPTY_CELL = (1 << SIFTCU_INDEX_BITS) - 1, /* above every index */
};

/* A grid has a margin of one cell, so every point in the image has all its neighbours. */
SIFTCU_STEP int siftcu_grid_cell(const siftcu_grid *grid, float x, float y, int neighbour)
{
    const float column = siftcu_lesser(siftcu_greater(x * grid->cells_per_pixel, 0.0f), (float)(grid->columns - 3));
    const float row = siftcu_lesser(siftcu_greater(y * grid->cells_per_pixel, 0.0f), (float)(grid->rows - 3));
    return ((int)row + neighbour / 3) * grid->columns + (int)column + neighbour % 3;
}

SIFTCU_STEP void siftcu_grid_insert(const siftcu_grid *grid, float x, float y, int priority, int index)
{
    const uint64_t entry = (*grid->generation << SIFTCU_GENERATION_SHIFT) + ((uint64_t)priority << SIFTCU_INDEX_BITS) +
                           (SIFTCU_EMPTY_CELL - index);
    siftcu_atomic_max(&grid->cells[siftcu_grid_cell(grid, x, y, SIFTCU_OWN_CELL)], entry);
}

SIFTCU_STEP int siftcu_grid_read(const siftcu_grid *grid, int cell)
{
    const uint64_t entry = grid->cells[cell];
    return SIFTCU_EMPTY_CELL -
           (entry >> SIFTCU_GENERATION_SHIFT == *grid->generation ? (int)(entry & SIFTCU_EMPTY_CELL) : 0);
}

SIFTCU_STEP int siftcu_grid_lookup(const siftcu_grid *grid, float x, float y, int neighbour)
{
    return siftcu_grid_read(grid, siftcu_grid_cell(grid, x, y, neighbour));
}

#endif
