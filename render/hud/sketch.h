/* Gathers text, boxes and lines, each over those before, and draws them at once. Positions are on the screen. */
#ifndef RENDER_HUD_SKETCH_H
#define RENDER_HUD_SKETCH_H

#include "render/hud/font.h"
#include "render/inks.h"
#include "render/program.h"

enum { SKETCH_MAX_SHAPES = 4096 }; /* several times the glyphs of the fullest screen */

/* Three texels, as shape.vert reads them. */
typedef struct sketch_shape {
    float x, y, half_width, half_height;
    float atlas_x;
    union {
        float atlas_y; /* of a glyph */
        float rim;     /* of a box that is hollow */
    };
    float rounding, angle;
    ink paint;
} sketch_shape;

typedef struct sketch {
    font face;
    program drawer;
    texel_buffer texels;
    int count;
    sketch_shape shapes[SKETCH_MAX_SHAPES];
} sketch;

/* Call the uninit even after a failure. */
bool sketch_init(sketch *pad, siftcu_error *err);
void sketch_uninit(const sketch *pad);

void sketch_box(sketch *pad, box area, double rounding, ink paint);
void sketch_disc(sketch *pad, vec2 centre, double radius, ink paint);
void sketch_line(sketch *pad, vec2 a, vec2 b, double width, ink paint);

/* A bright line with a dark edge: round a circle, and round four corners. */
void sketch_ring(sketch *pad, vec2 centre, double radius, double width, ink paint);
void sketch_outline(sketch *pad, const vec2 corners[4], double width, ink paint);

/* Text is UTF-8, and `em` is its size in pixels. The place is the middle of its left end. Returns its width. */
int sketch_text(sketch *pad, vec2 place, int em, ink paint, const char *text);

/* The place is the middle of its right end. */
void sketch_text_before(sketch *pad, vec2 place, int em, ink paint, const char *text);

int sketch_measure(sketch *pad, int em, const char *text);

/* The size of ordinary text. */
int sketch_em(const placement *screen);

/* Text on a small panel, which is moved as far as it must be to lie within the screen. */
void sketch_label(sketch *pad, const placement *screen, vec2 centre, int em, const char *text);

/* The same, on a panel that hugs it and stays where it is put. The place is the middle of the panel's left end. */
void sketch_tag(sketch *pad, vec2 place, int em, ink paint, const char *text);

/* Draws what was gathered, and starts afresh. */
void sketch_flush(sketch *pad, const placement *screen);

#endif
