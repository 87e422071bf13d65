/* Draws into memory instead of a window, which may be covered or invisible. */
#ifndef RENDER_SNAPSHOT_H
#define RENDER_SNAPSHOT_H

#include <stdio.h>

#include "render/renderer.h"

/* What marks a PNG as ours: a private chunk of the kind that an editor must drop. */
#define SNAPSHOT_CHUNK "sfCU"
#define SNAPSHOT_SOFTWARE "siftcu"
#define SNAPSHOT_SIGNATURE SNAPSHOT_CHUNK SNAPSHOT_SOFTWARE

typedef struct snapshot {
    int width, height;
    uint8_t *pixels; /* packed RGB rows, the bottom one first */
    GLuint framebuffer, colours;
} snapshot;

/* Takes the size of the renderer's layout. Call the uninit even after a failure. */
bool snapshot_init(snapshot *out, renderer *painter, siftcu_error *err);
void snapshot_uninit(const snapshot *shot);

/* Draws into its framebuffer, which stays bound, and reads nothing back. */
bool snapshot_draw(const snapshot *shot, renderer *painter, const hud *display, siftcu_error *err);

/* Fills the pixels with what renderer_draw() would show. */
bool snapshot_take(const snapshot *shot, renderer *painter, const hud *display, siftcu_error *err);

/* Writes what was taken. The file stays open. */
bool snapshot_write_png(const snapshot *shot, FILE *file, siftcu_error *err);

#endif
