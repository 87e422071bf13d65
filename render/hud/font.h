/* The embedded font, whose glyphs are drawn into a texture as they are first needed. */
#ifndef RENDER_HUD_FONT_H
#define RENDER_HUD_FONT_H

#include <epoxy/gl.h>

#include "siftcu.h"

typedef struct glyph {
    int atlas_x, atlas_y;
    int width, height;
    int left, top; /* from the pen, rightwards and upwards */
    int advance;
} glyph;

enum { FONT_MAX_GLYPHS = 512 }; /* ASCII at several sizes */

typedef struct font {
    struct FT_LibraryRec_ *library;
    struct FT_FaceRec_ *face;
    GLuint atlas;
    struct atlas_row {
        int x, y, height;
    } open_row; /* the row of the atlas that is being filled */
    int count;
    struct cached_glyph {
        uint32_t character;
        int size;
        glyph shape;
    } cache[FONT_MAX_GLYPHS];
} font;

/* Call the uninit even after a failure. */
bool font_init(font *face, siftcu_error *err);
void font_uninit(const font *face);

/* Gives the glyph of the first character of UTF-8 text, and moves past that. `size` is pixels to the em. A glyph that
 * cannot be drawn is empty. */
glyph font_next_glyph(font *face, const char **text, int size);

/* Makes room if the atlas is filling up, which voids the glyphs given so far. */
void font_tidy(font *face);

#endif
