/* Claims on a grid's cells. The lowest place in line wins, whoever comes first, and a claim carries its frame's
 * generation, so that a grid is never cleared. */
#ifndef SIFTCU_CORE_TRACKING_GRID_H
#define SIFTCU_CORE_TRACKING_GRID_H

#include "core/parallel.h"
#include "core/tracking/tracking.h"

enum { SIFTCU_CELLS_AROUND = 9, SIFTCU_OWN_CELL = 4, SIFTCU_NOBODY = (1 << 24) - 1 };

/* A grid has a margin of one cell. `neighbour` counts by rows through the 3 x 3 cells around a point in the image. */
SIFTCU_STEP uint64_t *siftcu_cell(const siftcu_grid *grid, float x, float y, int neighbour)
{
    const int column = siftcu_clamp((int)(x * grid->per_pixel), 0, grid->columns - 3);
    const int row = siftcu_clamp((int)(y * grid->per_pixel), 0, grid->rows - 3);
    return grid->claims + (size_t)(row + neighbour / 3) * grid->columns + column + neighbour % 3;
}

SIFTCU_STEP void siftcu_grid_insert(const siftcu_grid *grid, float x, float y, uint64_t generation, int place)
{
    siftcu_atomic_max(siftcu_cell(grid, x, y, SIFTCU_OWN_CELL),
                      generation * (SIFTCU_NOBODY + 1) + (SIFTCU_NOBODY - place));
}

SIFTCU_STEP int siftcu_grid_lookup(const siftcu_grid *grid, float x, float y, int neighbour, uint64_t generation)
{
    const uint64_t claim = *siftcu_cell(grid, x, y, neighbour);
    return SIFTCU_NOBODY - (claim / (SIFTCU_NOBODY + 1) == generation ? (int)(claim % (SIFTCU_NOBODY + 1)) : 0);
}

#endif
