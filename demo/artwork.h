/* The demo's pictures, each painted on a clear canvas of its size. */
#ifndef DEMO_ARTWORK_H
#define DEMO_ARTWORK_H

#include "demo/buildings.h"

enum { COAST_WIDTH = 2304, COAST_HEIGHT = 1536, BALLOON_WIDTH = 384, BALLOON_HEIGHT = 480 };
enum { WINDOWS_SIDE = 640, BAY = 10, STOREY = 10 }; /* each window has a cell of a bay by a storey */

/* How far a shadow reaches across the coast's picture, for each unit of height. */
#define SHADOW_X 0.6f
#define SHADOW_Y (-0.3f)

/* Lists the buildings, and paints their shadows. False if memory runs out. */
bool paint_coast(canvas *picture, buildings *town);

void paint_windows(canvas *picture);

/* Leaves a clear margin of 32 pixels or more. */
void paint_balloon(canvas *picture);

#endif
