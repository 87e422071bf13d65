#include "render/text.h"

#include <ft2build.h>
#include <stdlib.h>
#include FT_FREETYPE_H

#include "assets/assets.h"
#include "render/error.h"

enum { FIRST_CHARACTER = ' ', CHARACTERS = '~' - ' ' + 1, ATLAS_COLUMNS = 10, MAX_QUADS = 2048 };

typedef struct glyph {
    int atlas_x, atlas_y;
    int width, height;
    int left, top; /* from the pen, rightwards and upwards */
    int advance;
} glyph;

/* An instance, as text.vert reads it. */
typedef struct quad {
    float box[4];
    float atlas_corner[2];
    text_colour colour;
} quad;

struct text_painter {
    FT_Library library;
    FT_Face face;
    int size;
    glyph glyphs[CHARACTERS];

    program drawer;
    GLuint atlas, buffer;
    quad quads[MAX_QUADS];
    int quad_count;
};

static bool check(FT_Error code, siftcu_error *err)
{
    return code == 0 || render_fail(err, "FreeType cannot read the font: error %d", code);
}

static bool init(text_painter *text, siftcu_error *err)
{
    static const program_attribute attributes[] = {
        {GL_FLOAT, 4, offsetof(quad, box)},
        {GL_FLOAT, 2, offsetof(quad, atlas_corner)},
        {GL_FLOAT, 4, offsetof(quad, colour)},
    };
    if (!program_init(&text->drawer, "", asset_text_vert, asset_text_frag, err))
        return false;
    glGenTextures(1, &text->atlas);
    glGenBuffers(1, &text->buffer);
    program_read_instances(&text->drawer, text->buffer, sizeof(quad), attributes,
                           sizeof attributes / sizeof *attributes);
    return check(FT_Init_FreeType(&text->library), err) &&
           check(FT_New_Memory_Face(text->library, (const FT_Byte *)asset_dejavusans_ttf,
                                    (FT_Long)asset_dejavusans_ttf_size, 0, &text->face),
                 err);
}

text_painter *text_create(siftcu_error *err)
{
    text_painter *text = calloc(1, sizeof *text);
    if (text ? init(text, err) : render_fail(err, "out of memory"))
        return text;
    text_destroy(text);
    return NULL;
}

void text_destroy(text_painter *text)
{
    if (!text)
        return;
    FT_Done_FreeType(text->library); /* and its face */
    glDeleteTextures(1, &text->atlas);
    glDeleteBuffers(1, &text->buffer);
    program_uninit(&text->drawer);
    free(text);
}

static bool add_to_atlas(text_painter *text, int index, int cell, siftcu_error *err)
{
    if (!check(FT_Load_Char(text->face, FIRST_CHARACTER + index, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT), err))
        return false;
    const FT_GlyphSlotRec *slot = text->face->glyph;
    const glyph shape = {
        .atlas_x = index % ATLAS_COLUMNS * cell,
        .atlas_y = index / ATLAS_COLUMNS * cell,
        .width = (int)slot->bitmap.width,
        .height = (int)slot->bitmap.rows,
        .left = slot->bitmap_left,
        .top = slot->bitmap_top,
        .advance = (int)(slot->advance.x + 32) / 64,
    };
    text->glyphs[index] = shape;
    glPixelStorei(GL_UNPACK_ROW_LENGTH, slot->bitmap.pitch);
    glTexSubImage2D(GL_TEXTURE_2D, 0, shape.atlas_x, shape.atlas_y, shape.width, shape.height, GL_RED, GL_UNSIGNED_BYTE,
                    slot->bitmap.buffer);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    return true;
}

bool text_set_size(text_painter *text, int size, siftcu_error *err)
{
    if (size == text->size)
        return true;
    if (!check(FT_Set_Pixel_Sizes(text->face, 0, size), err))
        return false;
    const int cell = 2 * size, side = ATLAS_COLUMNS * cell;
    glBindTexture(GL_TEXTURE_2D, text->atlas);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, side, side, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    for (int i = 0; i < CHARACTERS; i++)
        if (!add_to_atlas(text, i, cell, err))
            return false;
    text->size = size;
    return true;
}

static const glyph *glyph_of(const text_painter *text, char character)
{
    const int index = character - FIRST_CHARACTER;
    return &text->glyphs[index >= 0 && index < CHARACTERS ? index : '?' - FIRST_CHARACTER];
}

int text_width(const text_painter *text, const char *string)
{
    int width = 0;
    for (; *string; string++)
        width += glyph_of(text, *string)->advance;
    return width;
}

static void add_quad(text_painter *text, int left, int top, const glyph *shape, text_colour colour)
{
    if (text->quad_count < MAX_QUADS)
        text->quads[text->quad_count++] = (quad){{(float)left, (float)top, (float)shape->width, (float)shape->height},
                                                 {(float)shape->atlas_x, (float)shape->atlas_y},
                                                 colour};
}

void text_add_panel(text_painter *text, int left, int top, int width, int height, text_colour colour)
{
    add_quad(text, left, top, &(glyph){.atlas_x = -1, .width = width, .height = height}, colour);
}

void text_add(text_painter *text, int left, int baseline, const char *string, text_colour colour)
{
    for (; *string; string++) {
        const glyph *shape = glyph_of(text, *string);
        add_quad(text, left + shape->left, baseline - shape->top, shape, colour);
        left += shape->advance;
    }
}

void text_draw(text_painter *text, const view *area)
{
    program_use(&text->drawer, area);
    glBindTexture(GL_TEXTURE_2D, text->atlas);
    glBindBuffer(GL_ARRAY_BUFFER, text->buffer);
    glBufferData(GL_ARRAY_BUFFER, text->quad_count * (GLsizeiptr)sizeof(quad), text->quads, GL_STREAM_DRAW);
    program_draw_quads(text->quad_count);
    text->quad_count = 0;
}
