#include "render/hud/font.h"

#include <ft2build.h>
#include <sys/param.h>
#include FT_FREETYPE_H

#include "assets/assets.h"
#include "render/error.h"
#include "render/program.h"

enum { ATLAS_SIDE = 2048 }; /* pixels, enough for the largest text on a dense screen */

bool font_init(font *face, siftcu_error *err)
{
    texture_allocate(&face->atlas, GL_R8, ATLAS_SIDE, ATLAS_SIDE);
    FT_Error code = FT_Init_FreeType(&face->library);
    if (code == 0)
        code = FT_New_Memory_Face(face->library, (const FT_Byte *)asset_dejavusans_ttf,
                                  (FT_Long)asset_dejavusans_ttf_size, 0, &face->face);
    if (code != 0)
        return render_fail(err, "FreeType cannot read the font: error %d", code);
    return true;
}

void font_uninit(const font *face)
{
    FT_Done_FreeType(face->library); /* and its face */
    glDeleteTextures(1, &face->atlas);
}

/* Bytes that are not UTF-8 give some character, and never lead past the end. */
static uint32_t next_character(const char **text)
{
    const uint8_t first = *(*text)++;
    int following = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0;
    uint32_t character = following ? first & (0x3f >> following) : first;
    for (; following > 0 && (**text & 0xc0) == 0x80; following--)
        character = character << 6 | (*(*text)++ & 0x3f);
    return character;
}

static glyph add_to_atlas(font *face, uint32_t character, int size)
{
    if (FT_Set_Pixel_Sizes(face->face, 0, size) != 0 ||
        FT_Load_Char(face->face, character, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT) != 0)
        return (glyph){0};
    const FT_GlyphSlotRec *slot = face->face->glyph;
    const int width = (int)slot->bitmap.width, height = (int)slot->bitmap.rows;
    struct atlas_row *open_row = &face->open_row;
    if (open_row->x + width > ATLAS_SIDE)
        *open_row = (struct atlas_row){.y = open_row->y + open_row->height};
    if (open_row->y + height > ATLAS_SIDE)
        return (glyph){0};

    const glyph shape = {
        open_row->x, open_row->y, width, height, slot->bitmap_left, slot->bitmap_top, (int)(slot->advance.x + 32) / 64,
    };
    open_row->x += width;
    open_row->height = MAX(open_row->height, height);
    glBindTexture(GL_TEXTURE_2D, face->atlas);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, slot->bitmap.pitch);
    glTexSubImage2D(GL_TEXTURE_2D, 0, shape.atlas_x, shape.atlas_y, width, height, GL_RED, GL_UNSIGNED_BYTE,
                    slot->bitmap.buffer);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    return shape;
}

glyph font_next_glyph(font *face, const char **text, int size)
{
    const uint32_t character = next_character(text);
    for (int i = 0; i < face->count; i++)
        if (face->cache[i].character == character && face->cache[i].size == size)
            return face->cache[i].shape;
    const glyph shape = add_to_atlas(face, character, size);
    if (face->count < FONT_MAX_GLYPHS)
        face->cache[face->count++] = (struct cached_glyph){character, size, shape};
    return shape;
}

void font_tidy(font *face)
{
    if (face->count < FONT_MAX_GLYPHS && face->open_row.y < ATLAS_SIDE / 2)
        return;
    face->count = 0;
    face->open_row = (struct atlas_row){0};
}
