/* The lie of the demo's land, which both the ground's colours and the things upon it follow. */
#ifndef DEMO_COAST_H
#define DEMO_COAST_H

#include <math.h>
#include <stddef.h>

#include "demo/parcels.h"

#define WOODS 0.42f /* the growth at which they begin */

typedef struct coast {
    canvas *picture;
    buildings *town;
    float *height; /* 0 at the water's edge; it changes by about 1 for each pixel inland */
    float *growth; /* woods and reefs where it is high */
    float *grain;
    float river[COAST_WIDTH]; /* the y of its middle */
    parcels map;
} coast;

/* Adds rocks, boats, buildings and trees to the painted ground. */
void coast_add_props(const coast *land);

/* Negative in the river, which widens towards its mouth. */
static inline float from_river(const coast *land, int x, int y)
{
    const int i = y * COAST_WIDTH + x;
    const float mouth = ramp(land->height[i], 70, -10);
    return fabsf(y - land->river[x]) - 17 + 0.004f * x - 22 * mouth * mouth + 4 * land->growth[i];
}

/* Above 0 in a town, and 1 at its centre. */
static inline float town_at(const coast *land, int x, int y)
{
    static const struct {
        float x, y, radius;
    } towns[] = {{1170, 770, 270}, {1730, 1010, 160}, {1640, 330, 110}, {1230, 1210, 100}};
    float most = -1;
    for (size_t i = 0; i < sizeof towns / sizeof *towns; i++) {
        const float dx = x - towns[i].x, dy = y - towns[i].y;
        most = clamp(1 - (dx * dx + dy * dy) * (1 / (towns[i].radius * towns[i].radius)), most, 1);
    }
    return most - 0.5f * land->growth[y * COAST_WIDTH + x];
}

#endif
