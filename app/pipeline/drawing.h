/* Hands frames to a renderer, and makes one for pictures that go to files. */
#ifndef APP_PIPELINE_DRAWING_H
#define APP_PIPELINE_DRAWING_H

#include "app/pipeline/pipeline.h"
#include "render/snapshot.h"
#include "render/window/window.h"

/* The step's frame must have been opened for display. */
bool drawing_load(renderer *painter, const pipeline_step *step, siftcu_error *err);

/* The same, less the chosen points and surfaces. */
bool drawing_load_tracks(renderer *painter, const pipeline_step *step, siftcu_error *err);

/* After the pose and the chosen points are loaded: stands a marker on each such point or, if there are none and nobody
 * is there to click, scatters a few. */
void drawing_place_markers(renderer *painter, bool is_unattended);

/* The frame's size in square pixels. */
vec2 drawing_size_of(const video_frame *frame);

/* A renderer that nobody sees, and that needs no display. */
typedef struct offscreen_renderer {
    window *win;
    renderer *painter;
    snapshot shot; /* to draw into */
} offscreen_renderer;

/* Close it, before the context, whether or not this succeeds. */
bool offscreen_renderer_open(offscreen_renderer *out, const siftcu_context *context, render_view view, int width,
                             int height, siftcu_error *err);
void offscreen_renderer_close(const offscreen_renderer *offscreen);

#endif
