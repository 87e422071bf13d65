#include "demo/texture.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static uint8_t *plane_of(const texture *source, texture_channel channel)
{
    return source->planes + (size_t)channel * source->width * source->height;
}

static void split_into_planes(const texture *out, const canvas_pixel *restrict pixels)
{
    uint8_t *restrict luma = plane_of(out, TEXTURE_Y), *restrict opacities = plane_of(out, TEXTURE_OPACITY);
    uint8_t *restrict cb = plane_of(out, TEXTURE_CB), *restrict cr = plane_of(out, TEXTURE_CR);
    const int count = out->width * out->height;
    for (int i = 0; i < count; i++) {
        const canvas_pixel p = pixels[i];
        const colour paint = {p.r, p.g, p.b};
        const float opacity = p.opacity * (1.0f / 255);
        luma[i] = (uint8_t)(texture_level(paint, TEXTURE_Y) * opacity + 0.5f);
        cb[i] = (uint8_t)(texture_level(paint, TEXTURE_CB) * opacity + 0.5f);
        cr[i] = (uint8_t)(texture_level(paint, TEXTURE_CR) * opacity + 0.5f);
        opacities[i] = p.opacity;
    }
}

/* Weights of `side`, 16 - 2 side and `side`, each way. Rows run into each other, which spoils only the edge. */
static void smooth(uint8_t *restrict samples, uint16_t *restrict scratch, int width, int height, uint16_t side)
{
    const int count = width * height;
    const uint16_t centre = 16 - 2 * side;
    for (int i = 1; i < count - 1; i++)
        scratch[i] = centre * samples[i] + side * (samples[i - 1] + samples[i + 1]);
    for (int i = width + 1; i < count - width - 1; i++)
        samples[i] = (uint16_t)(centre * scratch[i] + side * (scratch[i - width] + scratch[i + width]) + 128) >> 8;
}

bool texture_init(texture *out, const canvas *picture)
{
    const size_t count = (size_t)picture->width * picture->height;
    *out = (texture){picture->width, picture->height, malloc(count * TEXTURE_CHANNELS)};
    uint16_t *scratch = calloc(count, sizeof *scratch);
    const bool have_memory = out->planes && scratch;
    if (have_memory) {
        split_into_planes(out, picture->pixels);
        for (texture_channel channel = 0; channel < TEXTURE_CHANNELS; channel++)
            smooth(plane_of(out, channel), scratch, out->width, out->height, 4);
        /* Chroma is sampled half as finely. */
        smooth(plane_of(out, TEXTURE_CB), scratch, out->width, out->height, 5);
        smooth(plane_of(out, TEXTURE_CR), scratch, out->width, out->height, 5);
    }
    free(scratch);
    return have_memory;
}

/* In 65536ths of a pixel. */
typedef struct position {
    int64_t x, y;
} position;

static inline position locate(const texture *source, siftcu_vec2 p)
{
    return (position){(int64_t)(clamp((float)p.x, 0, source->width - 2) * 65536),
                      (int64_t)(clamp((float)p.y, 0, source->height - 2) * 65536)};
}

/* Bilinear. Fetching is apart from the arithmetic, which can then run in vectors of 16-bit numbers. */
static void sample_span(const uint8_t *samples, ptrdiff_t width, position from, position to, uint8_t out[SPAN])
{
    const position step = {(to.x - from.x) / SPAN, (to.y - from.y) / SPAN};
    uint8_t upper[SPAN][2], lower[SPAN][2];
    position at = from;
    for (int i = 0; i < SPAN; i++, at.x += step.x, at.y += step.y) {
        const uint8_t *corner = samples + (at.y >> 16) * width + (at.x >> 16);
        memcpy(upper[i], corner, 2);
        memcpy(lower[i], corner + width, 2);
    }
    uint16_t across = (uint16_t)from.x, down = (uint16_t)from.y;
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
    for (int i = 0; i < SPAN; i++, across += step.x, down += step.y) {
        const uint16_t right = across >> 8, left = 256 - right, up = ~down;
        const uint16_t above = upper[i][0] * left + upper[i][1] * right;
        const uint16_t below = lower[i][0] * left + lower[i][1] * right;
        out[i] = (uint16_t)(((uint32_t)above * up >> 16) + ((uint32_t)below * down >> 16) + 129) >> 8;
    }
}

void texture_sample_row(const texture *source, texture_channel channel, const siftcu_mat3 *mapping, int x, int y,
                        int count, uint8_t *restrict out)
{
    siftcu_vec2 ends[DEMO_WIDTH / SPAN + 1];
    const int spans = (count + SPAN - 1) / SPAN;
    for (int i = 0; i <= spans; i++)
        ends[i] = (siftcu_vec2){x + i * SPAN, y};
    siftcu_mat3_project_all(*mapping, ends, spans + 1);
    position from = locate(source, ends[0]);
    for (ptrdiff_t i = 0; i < spans; i++) {
        const position to = locate(source, ends[i + 1]);
        sample_span(plane_of(source, channel), source->width, from, to, out + i * SPAN);
        from = to;
    }
}
