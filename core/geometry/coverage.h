/* How much of a picture some points cover, by the cells of a coarse grid that they fall in. */
#ifndef SIFTCU_CORE_GEOMETRY_COVERAGE_H
#define SIFTCU_CORE_GEOMETRY_COVERAGE_H

#include "core/maths.h"

enum {
    SIFTCU_COVERAGE_CELLS = 256, /* so few that a few hundred points fill most of them */
    SIFTCU_COVERAGE_GRIDS = 3,   /* of tall, square and wide cells: one of them fits a line of text closely */
};

/* Two captions across the frame, a large logo or a passing car cover less of the picture than this. */
#define SIFTCU_SCENE_MIN_COVERAGE 0.2

/* Start from the picture's width and height. */
typedef struct siftcu_coverage {
    int width, height;
    int counts[SIFTCU_COVERAGE_GRIDS]; /* of the cells that hold a point */
    bool taken[SIFTCU_COVERAGE_GRIDS][SIFTCU_COVERAGE_CELLS];
} siftcu_coverage;

static inline int siftcu_band_of(double position, int length, int bands)
{
    return (int)siftcu_lesser(siftcu_greater((float)(position * bands / length), 0), (float)(bands - 1));
}

static inline void siftcu_cover(siftcu_coverage *covered, double x, double y)
{
    for (int grid = 0; grid < SIFTCU_COVERAGE_GRIDS; grid++) {
        const int rows = 4 << 2 * grid, columns = SIFTCU_COVERAGE_CELLS / rows;
        const int cell =
            siftcu_band_of(y, covered->height, rows) * columns + siftcu_band_of(x, covered->width, columns);
        covered->counts[grid] += !covered->taken[grid][cell];
        covered->taken[grid][cell] = true;
    }
}

static inline double siftcu_covered_share(const siftcu_coverage *covered)
{
    int least = SIFTCU_COVERAGE_CELLS;
    for (int grid = 0; grid < SIFTCU_COVERAGE_GRIDS; grid++)
        least = siftcu_min(least, covered->counts[grid]);
    return (double)least / SIFTCU_COVERAGE_CELLS;
}

#endif
