#include "render/pyramid.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "assets/assets.h"
#include "render/error.h"
#include "render/picture.h"

/* In heights of a tile of the finest octave. */
#define GAP 0.03
#define TOTAL_HEIGHT (2 + PYRAMID_ROWS * GAP)

bool pyramid_init(pyramid *out, siftcu_error *err)
{
    const program_source source = {.vertex = asset_picture_vert, .fragment = asset_level_frag};
    return program_build(&out->drawer, source, err);
}

void pyramid_uninit(const pyramid *stack)
{
    glDeleteTextures(PYRAMID_MAX_LEVELS, stack->textures);
    glDeleteProgram(stack->drawer);
}

bool pyramid_load(pyramid *stack, siftcu_extractor *extractor, siftcu_error *err)
{
    const int count = MIN(siftcu_extractor_count_levels(extractor), PYRAMID_MAX_LEVELS);
    for (stack->count = 0; stack->count < count; stack->count++) {
        const int i = stack->count;
        const siftcu_level *level;
        if (siftcu_extractor_read_level(extractor, i, &level, err) != SIFTCU_OK)
            return false;
        if (level->width != stack->levels[i].width || level->height != stack->levels[i].height)
            texture_allocate(&stack->textures[i], GL_R32F, level->width, level->height);
        stack->levels[i] = *level;
        glBindTexture(GL_TEXTURE_2D, stack->textures[i]);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, level->width, level->height, GL_RED, GL_FLOAT, level->pixels);
    }
    return render_check_gl("take the pyramid", err);
}

static box tile_of(int index, double aspect, const layout *plan)
{
    const box all = layout_fit(plan, PYRAMID_LEVELS_IN_ROW * (aspect + GAP) / TOTAL_HEIGHT, 0.98);
    const int row = index / PYRAMID_LEVELS_IN_ROW, column = index % PYRAMID_LEVELS_IN_ROW;
    const double finest = all.height / TOTAL_HEIGHT, gap = GAP * finest;
    const double height = ldexp(finest, -row), width = aspect * height;
    const double centre = all.left + all.width / 2 + (column - 1) * (width + gap);
    return (box){centre - width / 2, all.top + height + (PYRAMID_ROWS - 1 - row) * gap, width, height};
}

static void label_tile(box tile, float sigma, const placement *screen, sketch *pad)
{
    const int em = sketch_em(screen) * 6 / 7;
    const vec2 centre = {tile.left + 2.6 * em, tile.top + tile.height - 1.3 * em};
    const bool in_sight =
        centre.x > 0 && centre.x < screen->viewport.x && centre.y > 0 && centre.y < screen->viewport.y;
    char text[32];
    snprintf(text, sizeof text, "σ %.1f", sigma);
    if (in_sight && fmin(tile.width, 2 * tile.height) > 9 * em)
        sketch_label(pad, screen, centre, em, text);
}

void pyramid_draw(const pyramid *stack, const frame_store *store, bool differences, const layout *plan, sketch *pad)
{
    const program drawer = stack->drawer;
    const int rows = (stack->count - differences) / PYRAMID_LEVELS_IN_ROW;
    for (int i = 0; i < rows * PYRAMID_LEVELS_IN_ROW; i++) {
        const int next = i + differences;
        const box tile = tile_of(i, layout_aspect(store), plan);
        const pane frame = layout_pane(plan, store, tile);
        program_use(drawer, &frame.place);
        program_set_texture(drawer, "level", 0, GL_TEXTURE_2D, stack->textures[i]);
        program_set_texture(drawer, "next_level", 1, GL_TEXTURE_2D, stack->textures[next]);
        glUniform2f(program_uniform(drawer, "steps"), stack->levels[i].step, stack->levels[next].step);
        glUniform1i(program_uniform(drawer, "difference"), differences);
        picture_cover(drawer, store);
        label_tile(tile, stack->levels[i].sigma, &plan->screen, pad);
    }
}
