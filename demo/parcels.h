/* Divides the demo's land into districts, with roads between them, and each district into plots. */
#ifndef DEMO_PARCELS_H
#define DEMO_PARCELS_H

#include "demo/artwork.h"

enum {
    DISTRICT_SIDE = 256,
    DISTRICT_COLUMNS = COAST_WIDTH / DISTRICT_SIDE + 2,
    DISTRICT_ROWS = COAST_HEIGHT / DISTRICT_SIDE + 3,
};

typedef struct district {
    float x, y;
    float angle, cosine, sine; /* of its plots' sides */
    uint32_t key;
} district;

typedef struct parcels {
    district districts[DISTRICT_ROWS][DISTRICT_COLUMNS];
    float bend_x[COAST_HEIGHT], bend_y[COAST_WIDTH]; /* shifts that keep borders from running straight */
} parcels;

/* What is at a point. Distances are in pixels. */
typedef struct plot {
    uint32_t key, border_key; /* the same all over the plot, and all along its nearest side */
    float angle;
    float across; /* a coordinate at right angles to the furrows */
    float to_border, to_road;
} plot;

void parcels_init(parcels *map);
plot parcels_plot_at(const parcels *map, int x, int y);

#endif
