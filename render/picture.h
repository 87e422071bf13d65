/* Draws a frame's picture in its true colours. */
#ifndef RENDER_PICTURE_H
#define RENDER_PICTURE_H

#include "render/frame_store.h"
#include "render/program.h"

bool picture_init(program *out, siftcu_error *err);
void picture_draw(const program *drawer, const frame_store *store, const view *area);

#endif
