/* A hot-air balloon in a patchwork that never repeats, so that its features can be told apart. */
#include <math.h>

#include "demo/artwork.h"
#include "demo/noise.h"

static const float AXIS = BALLOON_WIDTH / 2.0f, EQUATOR = 186, RADIUS = 150, MOUTH = 384, MOUTH_RADIUS = 25;
static const float BASKET = 426;

/* A dome above the equator, and below it a curve that runs straight into the mouth. */
static float radius_at(float y)
{
    if (y < EQUATOR)
        return sqrtf(clamp(RADIUS * RADIUS - (EQUATOR - y) * (EQUATOR - y), 0, INFINITY));
    return MOUTH_RADIUS + (RADIUS - MOUTH_RADIUS) * cosf((float)M_PI_2 * (y - EQUATOR) / (MOUTH - EQUATOR));
}

/* Each panel has one colour, and most bear a mark in another. Panels are 1 by 1. */
static colour cloth_colour(float gore, float course)
{
    static const colour dyes[] = {{226, 44, 52}, {250, 128, 30}, {255, 204, 44}, {252, 244, 226},
                                  {206, 36, 96}, {40, 56, 132},  {240, 76, 40},  {255, 172, 36}};
    const uint32_t key = cell_key(9, (int)gore, (int)course);
    const float u = gore - floorf(gore) - 0.5f, v = course - floorf(course) - 0.5f;
    const bool marks[] = {u > v, u > -v, u * u + v * v<0.085f, fabsf(u) + fabsf(v) < 0.38f, v> 2 * fabsf(u) - 0.5f,
                          false};
    const colour dye = PICK(dyes, key + PICK(marks, key + 2));
    const float seams = ramp(fabsf(u), 0.44f, 0.5f) * 0.3f + ramp(fabsf(v), 0.46f, 0.5f) * 0.12f;
    return shade(dye, 1 - seams - 0.2f * u - 0.3f * u * u);
}

/* `side` runs from -1 at the left edge to 1 at the right. */
static colour envelope_colour(float side, float y)
{
    const float drop = clamp((y - EQUATOR) / RADIUS, -1, 0.62f), girth = sqrtf(1 - drop * drop);
    const float facing = sqrtf(1 - side * side);
    const float latitude = y < EQUATOR ? asinf(drop) : (y - EQUATOR) / RADIUS;
    const colour cloth = cloth_colour(16.5f + 4.4f * asinf(side), 16 + 4.6f * (latitude - 0.16f * facing * girth));
    const float sun = clamp(-0.48f * side * girth - 0.5f * drop + 0.72f * facing * girth, 0, 1);
    return mix(shade(cloth, 0.5f + 0.6f * sun), (colour){255, 250, 235}, 0.3f * ramp(sun, 0.9f, 1.02f));
}

/* Averages a grid of samples, since the cloth's pattern has hard edges. */
static void paint_envelope_pixel(canvas *picture, int x, int y, const float radii[3])
{
    colour mean = {0, 0, 0};
    int hits = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const float offset = x + (column - 1) / 3.0f - AXIS;
            if (fabsf(offset) < radii[row])
                mean = mix(mean, envelope_colour(offset / radii[row], y + (row - 1) / 3.0f), 1.0f / (float)++hits);
        }
    if (hits)
        canvas_set(picture, x, y, mean, hits / 9.0f);
}

static void paint_basket(canvas *picture)
{
    const colour wicker = {168, 112, 58}, dark = {58, 38, 28};
    for (int rope = 0; rope < 4; rope++) {
        const float side = (rope - 1.5f) / 1.5f;
        canvas_fill(picture, (shape){AXIS + 19 * side, MOUTH + 15, 18, 0.8f, (float)M_PI_2 + 0.27f * side, 0}, dark, 1);
    }
    canvas_fill(picture, (shape){AXIS, MOUTH + 11, 4, 9, 0, 4}, (colour){255, 214, 110}, 1);
    canvas_fill(picture, (shape){AXIS, BASKET, 17, 13, 0, 4}, dark, 1);
    for (int weave = 0; weave < 4; weave++)
        canvas_fill(picture, (shape){AXIS, BASKET - 6 + 5 * weave, 15.5f, 2, 0, 1}, shade(wicker, 1.1f - 0.1f * weave),
                    1);
    canvas_fill(picture, (shape){AXIS, MOUTH, MOUTH_RADIUS + 2, 4, 0, 3}, (colour){120, 26, 36}, 1);
}

void paint_balloon(canvas *picture)
{
    for (int y = 0; y < MOUTH; y++) {
        const float radii[3] = {radius_at(y - 1 / 3.0f), radius_at(y), radius_at(y + 1 / 3.0f)};
        for (int x = 0; x < BALLOON_WIDTH; x++)
            paint_envelope_pixel(picture, x, y, radii);
    }
    paint_basket(picture);
}
