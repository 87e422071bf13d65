#include "render/picture.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "assets/assets.h"

void picture_uninit(const picture *video)
{
    for (int i = 0; i < PICTURE_FILTERS; i++)
        for (int converts = 0; converts < 2; converts++) {
            glDeleteProgram(video->variants[i][converts]);
            glDeleteProgram(video->warping[i][converts]);
        }
    texel_buffer_free(&video->mesh);
    glDeleteProgram(video->mask);
    texel_buffer_free(&video->curves);
}

static bool use(program *drawer, program_source source, const placement *place, siftcu_error *err)
{
    if (!*drawer && !program_build(drawer, source, err))
        return false;
    program_use(*drawer, place);
    return true;
}

#define PIXELS_PER_TAP 1.45 /* that one bilinear sample serves for, before it visibly aliases */

/* Filter n takes 2^(n - 1) bilinear samples each way. Filter 0 takes the pixel as it is. */
static int filter_for(const placement *place)
{
    if (place->zoom.x == 1 && place->zoom.y == 1 && place->to_screen.m[0] == 1)
        return 0;
    const double taps_needed = 1 / (PIXELS_PER_TAP * fmin(place->zoom.x, place->zoom.y));
    return (int)fmin(1 + fmax(ceil(log2(taps_needed)), 0), PICTURE_FILTERS - 1);
}

/* The matrix from (Y, Cb, Cr, 1), as textures give them, to R, G and B. */
static void set_colours(program drawer, const render_coding *coding)
{
    const float kr = coding->red_weight, kb = coding->blue_weight, kg = 1 - kr - kb;
    const float black = coding->full_range ? 0 : 16.0f / 255, neutral = 128.0f / 255;
    const float luma = coding->full_range ? 1 : 255.0f / 219, chroma = coding->full_range ? 1 : 255.0f / 224;
    const float red = 2 * (1 - kr) * chroma, blue = 2 * (1 - kb) * chroma;
    float rows[3][4] = {{luma, 0, red}, {luma, -blue * kb / kg, -red * kr / kg}, {luma, blue, 0}};
    for (int i = 0; i < 3; i++)
        rows[i][3] = -luma * black - (rows[i][1] + rows[i][2]) * neutral;
    glUniformMatrix4x3fv(program_uniform(drawer, "to_rgb"), 1, GL_TRUE, (const float *)rows);
}

static void set_tone_map(picture *video, program drawer, const render_tone_map *map)
{
    if (video->uploaded_curves != map->curves)
        texel_buffer_fill(&video->curves, GL_R32F, 3 * sizeof *map->curves * (map->steps + 1), map->curves);
    video->uploaded_curves = map->curves;
    program_set_texture(drawer, "curves", RENDER_RED + 1, GL_TEXTURE_BUFFER, video->curves.texture);
    glUniform1i(program_uniform(drawer, "steps"), map->steps);
    glUniform3fv(program_uniform(drawer, "luminance"), 1, map->luminance);
    glUniformMatrix3fv(program_uniform(drawer, "to_bt709"), 1, GL_TRUE, map->to_bt709);
}

static void set_planes(program drawer, const frame_store *store)
{
    const GLuint *textures = store->textures;
    program_set_texture(drawer, "luma", 0, GL_TEXTURE_2D, textures[RENDER_LUMA]);
    program_set_texture(drawer, "blue", 1, GL_TEXTURE_2D, textures[RENDER_BLUE]);
    program_set_texture(drawer, "red", 2, GL_TEXTURE_2D, textures[RENDER_RED]);

    const render_plane *chroma = &store->frame.planes[RENDER_BLUE];
    const int step_x = 1 << store->frame.coding.chroma_shift_x, step_y = 1 << store->frame.coding.chroma_shift_y;
    const vec2 scale = {1.0 / (step_x * chroma->width), 1.0 / (step_y * chroma->height)};
    glUniform2f(program_uniform(drawer, "luma_scale"), 1.0 / frame_store_width(store), 1.0 / frame_store_height(store));
    glUniform2f(program_uniform(drawer, "chroma_scale"), scale.x, scale.y);
    /* Video sites a chroma sample on the leftmost of its pixels. */
    glUniform2f(program_uniform(drawer, "chroma_offset"), 0.5 * (step_x - 1) * scale.x, 0);
}

static void draw_cells(program drawer, const frame_store *store, int count)
{
    glUniform2f(program_uniform(drawer, "frame_size"), frame_store_width(store), frame_store_height(store));
    program_draw_quads(count);
}

void picture_cover(program drawer, const frame_store *store)
{
    draw_cells(drawer, store, 1);
}

/* Returns the count of its cells. */
static int set_mesh(picture *video, program drawer, const siftcu_mesh *mesh)
{
    texel_buffer_fill(&video->mesh, GL_RG32F, sizeof mesh->vertices, mesh->vertices);
    program_set_texture(drawer, "vertices", RENDER_RED + 2, GL_TEXTURE_BUFFER, video->mesh.texture);
    glUniform1i(program_uniform(drawer, "side"), SIFTCU_MESH_SIDE);
    return (SIFTCU_MESH_SIDE - 1) * (SIFTCU_MESH_SIDE - 1);
}

/* The mesh may be NULL. */
static bool draw_colours(picture *video, const frame_store *store, const siftcu_mesh *mesh, const placement *place,
                         siftcu_error *err)
{
    const render_coding *coding = &store->frame.coding;
    const bool converts = coding->tone_map.curves;
    const int filter = mesh ? MAX(filter_for(place), 1) : filter_for(place);
    char definitions[64];
    snprintf(definitions, sizeof definitions, "#define TAPS %d\n#define CONVERTS %d\n", (1 << filter) / 2, converts);
    const program_source source = {
        .definitions = definitions,
        .vertex = mesh ? asset_warped_vert : asset_picture_vert,
        .fragment = asset_picture_frag,
    };
    program *drawer = mesh ? &video->warping[filter][converts] : &video->variants[filter][converts];
    if (!use(drawer, source, place, err))
        return false;
    const int cells = mesh ? set_mesh(video, *drawer, mesh) : 1;
    set_planes(*drawer, store);
    set_colours(*drawer, coding);
    if (converts)
        set_tone_map(video, *drawer, &coding->tone_map);
    glDisable(GL_BLEND);
    draw_cells(*drawer, store, cells);
    glEnable(GL_BLEND);
    return true;
}

static bool dim_masked(picture *video, const frame_store *store, const placement *place, siftcu_error *err)
{
    if (!use(&video->mask, (program_source){.vertex = asset_picture_vert, .fragment = asset_mask_frag}, place, err))
        return false;
    program_set_texture(video->mask, "mask", 0, GL_TEXTURE_2D, store->textures[RENDER_MASK]);
    picture_cover(video->mask, store);
    return true;
}

bool picture_draw(picture *video, const frame_store *store, const placement *place, siftcu_error *err)
{
    return draw_colours(video, store, NULL, place, err) &&
           (!store->textures[RENDER_MASK] || dim_masked(video, store, place, err));
}

bool picture_draw_warped(picture *video, const frame_store *store, const siftcu_mesh *mesh, const placement *place,
                         siftcu_error *err)
{
    return draw_colours(video, store, mesh, place, err);
}
