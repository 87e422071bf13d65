/* A window that holds one tracked frame, and the figures about it. It reports its own failures. */
#ifndef APP_PLAY_VIEWER_H
#define APP_PLAY_VIEWER_H

#include "app/pipeline.h"

#include <stdio.h>

typedef struct viewer viewer;

/* Shapes the window for the first frame. Needs a connected display. Gives NULL on failure. */
viewer *viewer_open(const char *input, const siftcu_context_info *backend, const video_frame *first);

/* Accepts NULL. Call it before the pipeline closes. */
void viewer_close(viewer *view);

/* Copies the step, which from then on is what the viewer draws and saves. */
bool viewer_load(viewer *view, const pipeline_step *step);

/* Draws a newly loaded frame, and counts it as shown. */
bool viewer_show(viewer *view);

bool viewer_redraw(viewer *view);
bool viewer_set_paused(viewer *view, bool paused);

/* `name` is for messages. */
bool viewer_write_png(viewer *view, FILE *file, const char *name);

/* Saves a PNG in the working folder, under the first name that is free. */
void viewer_save_screenshot(viewer *view);

void viewer_print_summary(const viewer *view);

#endif
