/* Draws a frame with its overlay and readout. It knows nothing of windows: it needs a current OpenGL 3.3 context for
 * all its life, and draws into whatever framebuffer is bound. */
#ifndef RENDER_RENDERER_H
#define RENDER_RENDERER_H

#include "render/frame.h"
#include "render/readout.h"

typedef struct render_target {
    int width, height; /* in pixels */
    float density;     /* 2 on a typical HiDPI screen */
} render_target;

typedef struct renderer renderer;

/* Frames will be in the memory of this CUDA device or, for -1, in host memory. */
renderer *renderer_create(int device, siftcu_error *err);

/* Accepts NULL. */
void renderer_destroy(renderer *painter);

/* Copies the frame, which is the caller's again on return. */
bool renderer_load(renderer *painter, const render_frame *frame, siftcu_error *err);

/* Why the last frame was uploaded, or NULL if it came by CUDA-GL interop. */
const char *renderer_reason_for_upload(const renderer *painter);

/* Draws the last frame loaded, as large as fits. */
bool renderer_draw(renderer *painter, render_target target, const readout *table, siftcu_error *err);

#endif
