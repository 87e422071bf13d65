#include "render/hud/sketch.h"

#include <math.h>

#include "assets/assets.h"

#define NO_GLYPH (-1)
#define FONT_POINTS 13    /* about the size of a desktop's own text */
#define HALF_CAPITAL 0.36 /* of the em: from the middle of a line of text to its baseline */

bool sketch_init(sketch *pad, siftcu_error *err)
{
    const program_source source = {.vertex = asset_shape_vert, .fragment = asset_shape_frag};
    return font_init(&pad->face, err) && program_build(&pad->drawer, source, err);
}

void sketch_uninit(const sketch *pad)
{
    font_uninit(&pad->face);
    texel_buffer_free(&pad->texels);
    glDeleteProgram(pad->drawer);
}

/* Takes the shape's form and paint from `rest`. */
static void add(sketch *pad, box area, sketch_shape rest)
{
    rest.half_width = area.width / 2;
    rest.half_height = area.height / 2;
    rest.x = area.left + rest.half_width;
    rest.y = area.top + rest.half_height;
    if (pad->count < SKETCH_MAX_SHAPES)
        pad->shapes[pad->count++] = rest;
}

void sketch_box(sketch *pad, box area, double rounding, ink paint)
{
    add(pad, area, (sketch_shape){.atlas_x = NO_GLYPH, .rounding = rounding, .paint = paint});
}

void sketch_disc(sketch *pad, vec2 centre, double radius, ink paint)
{
    sketch_box(pad, (box){centre.x - radius, centre.y - radius, 2 * radius, 2 * radius}, radius, paint);
}

static void add_ring(sketch *pad, vec2 centre, double radius, double width, ink paint)
{
    const double outer = radius + width / 2;
    add(pad, (box){centre.x - outer, centre.y - outer, 2 * outer, 2 * outer},
        (sketch_shape){.atlas_x = NO_GLYPH, .rim = width, .rounding = outer, .paint = paint});
}

void sketch_ring(sketch *pad, vec2 centre, double radius, double width, ink paint)
{
    add_ring(pad, centre, radius, 2.2 * width, INK_PANEL);
    add_ring(pad, centre, radius, width, paint);
}

void sketch_line(sketch *pad, vec2 a, vec2 b, double width, ink paint)
{
    const double length = hypot(b.x - a.x, b.y - a.y) + width;
    add(pad, (box){(a.x + b.x - length) / 2, (a.y + b.y - width) / 2, length, width},
        (sketch_shape){
            .atlas_x = NO_GLYPH, .rounding = width / 2, .angle = atan2(b.y - a.y, b.x - a.x), .paint = paint});
}

static void add_loop(sketch *pad, const vec2 corners[4], double width, ink paint)
{
    for (int i = 0; i < 4; i++)
        sketch_line(pad, corners[i], corners[(i + 1) % 4], width, paint);
}

void sketch_outline(sketch *pad, const vec2 corners[4], double width, ink paint)
{
    add_loop(pad, corners, 2 * width, INK_SHADE);
    add_loop(pad, corners, width, paint);
}

int sketch_text(sketch *pad, vec2 place, int em, ink paint, const char *text)
{
    const double left = round(place.x), baseline = round(place.y + HALF_CAPITAL * em);
    int width = 0;
    while (*text) {
        const glyph next = font_next_glyph(&pad->face, &text, em);
        add(pad, (box){left + width + next.left, baseline - next.top, next.width, next.height},
            (sketch_shape){.atlas_x = next.atlas_x, .atlas_y = next.atlas_y, .paint = paint});
        width += next.advance;
    }
    return width;
}

void sketch_text_before(sketch *pad, vec2 place, int em, ink paint, const char *text)
{
    sketch_text(pad, (vec2){place.x - sketch_measure(pad, em, text), place.y}, em, paint, text);
}

int sketch_measure(sketch *pad, int em, const char *text)
{
    int width = 0;
    while (*text)
        width += font_next_glyph(&pad->face, &text, em).advance;
    return width;
}

int sketch_em(const placement *screen)
{
    return (int)lround(FONT_POINTS * screen->unit);
}

void sketch_label(sketch *pad, const placement *screen, vec2 centre, int em, const char *text)
{
    const double margin = round(0.7 * em), width = sketch_measure(pad, em, text) + 2 * margin, height = 2 * em;
    const double left = round(fmax(fmin(centre.x - width / 2, screen->viewport.x - width), 0));
    const double top = round(fmax(fmin(centre.y - height / 2, screen->viewport.y - height), 0));
    sketch_box(pad, (box){left, top, width, height}, em / 2.0, INK_PANEL);
    sketch_text(pad, (vec2){left + margin, top + height / 2}, em, INK_TEXT, text);
}

void sketch_tag(sketch *pad, vec2 place, int em, ink paint, const char *text)
{
    const double margin = round(0.3 * em), half_height = round(0.65 * em);
    const vec2 left = {round(place.x), round(place.y)};
    sketch_box(pad, (box){left.x, left.y - half_height, sketch_measure(pad, em, text) + 2 * margin, 2 * half_height},
               margin, INK_PANEL);
    sketch_text(pad, (vec2){left.x + margin, left.y}, em, paint, text);
}

void sketch_flush(sketch *pad, const placement *screen)
{
    if (pad->count == 0)
        return;
    texel_buffer_fill(&pad->texels, GL_RGBA32F, pad->count * sizeof(sketch_shape), pad->shapes);
    program_use(pad->drawer, screen);
    program_set_texture(pad->drawer, "atlas", 0, GL_TEXTURE_2D, pad->face.atlas);
    program_set_texture(pad->drawer, "shapes", 1, GL_TEXTURE_BUFFER, pad->texels.texture);
    program_draw_quads(pad->count);
    pad->count = 0;
    font_tidy(&pad->face);
}
