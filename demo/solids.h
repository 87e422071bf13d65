/* Draws buildings in perspective. */
#ifndef DEMO_SOLIDS_H
#define DEMO_SOLIDS_H

#include "demo/buildings.h"
#include "demo/flight.h"
#include "demo/texture.h"

/* Draws over the ground, in Y, Cb and Cr. `windows` is the picture of paint_windows(). */
void solids_draw(const buildings *town, const texture *windows, const camera *view, const plane out[3]);

#endif
