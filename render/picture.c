#include "render/picture.h"

#include <math.h>
#include <stdio.h>

#include "assets/assets.h"

bool picture_init(picture *out, siftcu_error *err)
{
    for (int i = 0; i < PICTURE_FILTERS; i++) {
        char definitions[32];
        snprintf(definitions, sizeof definitions, "#define TAPS %d\n", 1 << i);
        if (!program_init(&out->filters[i], definitions, asset_picture_vert, asset_picture_frag, err))
            return false;
    }
    return true;
}

void picture_uninit(const picture *video)
{
    for (int i = 0; i < PICTURE_FILTERS; i++)
        program_uninit(&video->filters[i]);
}

/* One bilinear sample serves for a little under one and a half pixels. */
static const program *filter_for(const picture *video, const view *area)
{
    const float taps_needed = 1 / (1.45f * fminf(area->zoom_x, area->zoom_y));
    return &video->filters[(int)fminf(fmaxf(ceilf(log2f(taps_needed)), 0), PICTURE_FILTERS - 1)];
}

/* The matrix from (Y, Cb, Cr, 1), as textures give them, to R, G and B. */
static void set_colours(const program *drawer, const render_coding *coding)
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

static void set_sampling(const program *drawer, const frame_store *store)
{
    const int step_x = 1 << store->coding.chroma_shift_x, step_y = 1 << store->coding.chroma_shift_y;
    const float chroma_x = 1 / (float)(step_x * store->sizes[1].width);
    const float chroma_y = 1 / (float)(step_y * store->sizes[1].height);
    glUniform2f(program_uniform(drawer, "luma_scale"), 1 / (float)store->sizes[0].width,
                1 / (float)store->sizes[0].height);
    glUniform2f(program_uniform(drawer, "chroma_scale"), chroma_x, chroma_y);
    /* Video sites a chroma sample on the leftmost of its pixels. */
    glUniform2f(program_uniform(drawer, "chroma_offset"), 0.5f * (float)(step_x - 1) * chroma_x, 0);
}

void picture_draw(const picture *video, const frame_store *store, const view *area)
{
    static const char *const samplers[RENDER_PLANES] = {"luma", "blue", "red"};
    const program *drawer = filter_for(video, area);
    program_use(drawer, area);
    for (int i = RENDER_PLANES - 1; i >= 0; i--) { /* leaves unit 0 active */
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, store->textures[i]);
        glUniform1i(program_uniform(drawer, samplers[i]), i);
    }
    set_colours(drawer, &store->coding);
    set_sampling(drawer, store);
    program_draw_quads(1);
}
