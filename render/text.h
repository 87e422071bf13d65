/* Draws ASCII text, and panels to set it on. Positions are pixels from the view's top-left corner. */
#ifndef RENDER_TEXT_H
#define RENDER_TEXT_H

#include "render/program.h"

typedef struct text_colour {
    float r, g, b, opacity;
} text_colour;

typedef struct text_painter text_painter;

text_painter *text_create(siftcu_error *err);

/* Accepts NULL. */
void text_destroy(text_painter *text);

/* Sets the font's size, in pixels to the em. It costs nothing unless the size changes. */
bool text_set_size(text_painter *text, int size, siftcu_error *err);

int text_width(const text_painter *text, const char *string);

/* These gather what the next draw will show, each over those before. */
void text_add_panel(text_painter *text, int left, int top, int width, int height, text_colour colour);
void text_add(text_painter *text, int left, int baseline, const char *string, text_colour colour);

void text_draw(text_painter *text, const view *area);

#endif
