/* A small table of figures, shown in the top-left corner. */
#ifndef RENDER_READOUT_H
#define RENDER_READOUT_H

#include "siftcu.h"

enum { READOUT_MAX_ROWS = 12 };

typedef struct readout {
    int count;
    struct readout_row {
        const char *label;
        char value[32];
    } rows[READOUT_MAX_ROWS];
} readout;

struct text_painter;
struct view;

/* The label is not copied. */
void readout_add(readout *table, const char *label, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* For the renderer. An empty table draws nothing. */
bool readout_draw(const readout *table, struct text_painter *text, const struct view *area, siftcu_error *err);

#endif
