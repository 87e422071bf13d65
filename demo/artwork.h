/* The demo's two pictures, each painted on a clear canvas of its size. */
#ifndef DEMO_ARTWORK_H
#define DEMO_ARTWORK_H

#include "demo/canvas.h"

enum { COAST_WIDTH = 2304, COAST_HEIGHT = 1536, BALLOON_WIDTH = 384, BALLOON_HEIGHT = 480 };

/* False if memory runs out. */
bool paint_coast(canvas *picture);

/* Leaves a clear margin of 32 pixels or more. */
void paint_balloon(canvas *picture);

#endif
