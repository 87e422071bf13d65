/* The frames that views draw: the current one, the one that its motion is from, and a pinned one. They take turns in
 * three stores, so that none is ever copied. */
#ifndef RENDER_HISTORY_H
#define RENDER_HISTORY_H

#include "render/frame_store.h"

enum { HISTORY_STORES = 3 };

typedef struct history {
    frame_store stores[HISTORY_STORES];
    const frame_store *current, *previous, *pinned; /* NULL until there is one */
    siftcu_motion_chain since_pinned;
} history;

void history_init(history *frames, int device);
void history_uninit(history *frames);

/* Makes this the current frame. */
bool history_add(history *frames, const render_frame *frame, siftcu_error *err);

/* Pins the current frame. */
void history_pin(history *frames);

/* Whether there is a pinned frame, with enough in common with the current one for that to be laid over it. */
bool history_overlaps_pinned(const history *frames);

#endif
