#include "app/commands/colmap/relief.h"

#include "app/commands/colmap/equations.h"

#include <math.h>

#define ROUNDS 3
#define LEAST_HEIGHT 8 /* times the noise */
#define LEAST_SHARE 0.2

/* A homography's equation for one coordinate, with the further terms of a cubic. */
static void fill_row(double row[COLUMNS], siftcu_pair point, bool down)
{
    const double x = point.x1, y = point.y1, to = down ? point.y2 : point.x2;
    const double terms[COLUMNS] = {1,     x,         y,         to * x,    to * y,    x * x, x * y,
                                   y * y, x * x * x, x * x * y, x * y * y, y * y * y, to};
    for (int k = 0; k < COLUMNS; k++)
        row[k] = terms[k];
}

static double height_of(const double row[COLUMNS], const equations *warp)
{
    double height = row[VALUE];
    for (int k = 0; k < VALUE; k++)
        height -= row[k] * warp->m[k][VALUE];
    return fabs(height);
}

/* Weights make it fit the least sum of heights, so that a few false matches bend it little. */
static int count_raised(const calibration_pair *pair, bool down, double noise)
{
    double rows[CALIBRATION_POINTS][COLUMNS];
    for (int i = 0; i < pair->count; i++)
        fill_row(rows[i], pair->points[i], down);
    equations warp = {0};
    for (int round = 0; round < ROUNDS; round++) {
        equations next = {0};
        for (int i = 0; i < pair->count; i++)
            equations_add(&next, rows[i], round ? noise / (noise + height_of(rows[i], &warp)) : 1);
        for (int k = 0; k < VALUE; k++)
            next.m[k][k] += 1e-9; /* some terms are nearly alike */
        equations_eliminate(&next, 0, VALUE);
        warp = next;
    }
    int raised = 0;
    for (int i = 0; i < pair->count; i++)
        raised += height_of(rows[i], &warp) > LEAST_HEIGHT * noise;
    return raised;
}

bool relief_shows(const calibration_pair *pair)
{
    const double noise = calibration_noise(pair), enough = LEAST_SHARE * pair->count;
    return count_raised(pair, false, noise) > enough || count_raised(pair, true, noise) > enough;
}
