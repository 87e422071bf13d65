/* How much of a picture some points cover, by the cells of a coarse grid that they fall in. */
#ifndef APP_COMMANDS_COLMAP_COVERAGE_H
#define APP_COMMANDS_COLMAP_COVERAGE_H

#include <math.h>
#include <stdbool.h>

enum {
    COVERAGE_CELLS = 256, /* so few that a few hundred points fill most of them */
    COVERAGE_GRIDS = 3,   /* of tall, square and wide cells: one of them fits a line of text closely */
};

/* Start from the picture's width and height. */
typedef struct coverage {
    int width, height;
    int counts[COVERAGE_GRIDS]; /* of the cells that hold a point */
    bool taken[COVERAGE_GRIDS][COVERAGE_CELLS];
} coverage;

static inline int coverage_band(double position, int length, int bands)
{
    const int band = (int)(position * bands / length);
    return band < 0 ? 0 : band < bands ? band : bands - 1;
}

static inline void coverage_add(coverage *covered, double x, double y)
{
    for (int grid = 0; grid < COVERAGE_GRIDS; grid++) {
        const int rows = 4 << 2 * grid, columns = COVERAGE_CELLS / rows;
        const int cell = coverage_band(y, covered->height, rows) * columns + coverage_band(x, covered->width, columns);
        covered->counts[grid] += !covered->taken[grid][cell];
        covered->taken[grid][cell] = true;
    }
}

static inline double coverage_share(const coverage *covered)
{
    double least = COVERAGE_CELLS;
    for (int grid = 0; grid < COVERAGE_GRIDS; grid++)
        least = fmin(least, covered->counts[grid]);
    return least / COVERAGE_CELLS;
}

#endif
