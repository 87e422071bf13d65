/* Draws into memory instead of a window, which may be covered or invisible. */
#ifndef RENDER_SNAPSHOT_H
#define RENDER_SNAPSHOT_H

#include <stdio.h>

#include "render/renderer.h"

/* Writes what renderer_draw() would show. The file stays open. */
bool snapshot_write_png(renderer *painter, render_target target, const readout *table, FILE *file, siftcu_error *err);

#endif
