/* The embedded font, whose glyphs are drawn into a texture as they are first needed. */
#ifndef RENDER_FONT_H
#define RENDER_FONT_H

#include <epoxy/gl.h>

#include "siftcu.h"

typedef struct glyph {
    int atlas_x, atlas_y;
    int width, height;
    int left, top; /* from the pen, rightwards and upwards */
    int advance;
} glyph;

typedef struct font font;

font *font_create(siftcu_error *err);

/* Accepts NULL. */
void font_destroy(font *face);

/* Gives the glyph of the first character of UTF-8 text, and moves past that. `size` is pixels to the em. A glyph that
 * cannot be drawn is empty. */
glyph font_next_glyph(font *face, const char **text, int size);

GLuint font_atlas(const font *face);

/* Makes room if the atlas is filling up, which voids the glyphs given so far. */
void font_tidy(font *face);

#endif
