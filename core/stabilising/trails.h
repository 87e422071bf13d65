/* What the stabiliser remembers of each track. */
#ifndef SIFTCU_CORE_STABILISING_TRAILS_H
#define SIFTCU_CORE_STABILISING_TRAILS_H

#include "core/heap.h"
#include "core/stabilising/canvas.h"

/* An acceleration takes three frames. */
enum { SIFTCU_SPAN = 3 };

typedef struct siftcu_trail {
    int64_t track;
    siftcu_vec2 positions[SIFTCU_SPAN]; /* on the canvas, the latest last */
    int seen;                           /* in how many of those frames, counting back without a gap */
    int hidden;                         /* for how many frames */
    bool is_background;
    siftcu_vec2 anchor; /* where a locked view shows it, */
    int anchored;       /* and for how many frames it has done; 0 for none */
} siftcu_trail;

/* Start from zeros. */
typedef struct siftcu_trails {
    siftcu_trail *trails; /* by track */
    int count;
    siftcu_buffer buffer, spare;
} siftcu_trails;

void siftcu_trails_uninit(siftcu_trails *trails);

/* Makes room to add a frame. */
siftcu_status siftcu_trails_reserve(siftcu_trails *trails, const siftcu_tracked_frame *frame, siftcu_error *err);

/* A track with an anchor is kept for as long as it could return. */
void siftcu_trails_add(siftcu_trails *trails, const siftcu_canvas *canvas, const siftcu_tracked_frame *frame);

#endif
