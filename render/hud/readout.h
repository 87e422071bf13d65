/* The panel of figures in the top-left corner, which may have a graph of time per stage. */
#ifndef RENDER_HUD_READOUT_H
#define RENDER_HUD_READOUT_H

#include "render/hud/sketch.h"

enum { READOUT_MAX_ROWS = 14, READOUT_GRAPH_FRAMES = 56 };

typedef struct readout {
    int count;
    struct readout_row {
        const char *label;
        char value[32];
        bool warns;
    } rows[READOUT_MAX_ROWS];
    const char *hint; /* a last line, or NULL */
    bool shows_stages;
    float stage_ms[SIFTCU_STAGE_COUNT];                    /* steady enough to be read */
    float graph[READOUT_GRAPH_FRAMES][SIFTCU_STAGE_COUNT]; /* the same for each of the last frames, the oldest first */
} readout;

/* The label is not copied. */
void readout_add(readout *table, const char *label, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Has the last row stand out. */
void readout_warn(readout *table);

void readout_draw(const readout *table, sketch *pad, const placement *screen);

#endif
