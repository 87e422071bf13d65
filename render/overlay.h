/* Draws a frame's keypoints and matches, straight from its buffer of points. */
#ifndef RENDER_OVERLAY_H
#define RENDER_OVERLAY_H

#include "render/frame_store.h"
#include "render/program.h"

typedef struct overlay {
    program keypoints, matches;
} overlay;

/* Call the uninit even after a failure. */
bool overlay_init(overlay *out, const frame_store *store, siftcu_error *err);
void overlay_uninit(const overlay *marks);
void overlay_draw(const overlay *marks, const frame_store *store, const view *area);

#endif
