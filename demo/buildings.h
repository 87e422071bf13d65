/* The demo's solid things: houses, halls and towers, each a box under a hipped roof. */
#ifndef DEMO_BUILDINGS_H
#define DEMO_BUILDINGS_H

#include "demo/canvas.h"

enum { MOST_BUILDINGS = 1536 };

/* Lengths are pixels of the coast's picture. */
typedef struct building {
    shape footprint;
    float height, roof_rise;
    float ridge; /* as a share of the length: 0 makes a spire, and 1 gables */
    colour wall, roof;
    bool has_windows;
    uint32_t key;
} building;

typedef struct buildings {
    int count;
    building items[MOST_BUILDINGS];
} buildings;

/* Of the circle that a building keeps to itself. */
static inline float building_radius(const building *house)
{
    return 0.6f * (house->footprint.half_length + house->footprint.half_width);
}

#endif
