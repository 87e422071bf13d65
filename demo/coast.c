/* Paints the demo's sea, shore, fields and roads, as seen from the air. */
#include "demo/coast.h"

#include <stdlib.h>

#include "demo/noise.h"

static const colour FOAM = {250, 250, 245}, SHALLOWS = {44, 172, 180}, SAND = {232, 214, 168}, ROAD = {205, 198, 182};
static const float BEACH = 13;

/* Tilts the noise in `height` so that the sea lies to the left, and lays the river's course. */
static void shape_land(coast *land)
{
    for (int y = 0, i = 0; y < COAST_HEIGHT; y++) {
        const float shore = 600 + 0.36f * y + 95 * sinf(y / 150.0f + 2.4f);
        for (int x = 0; x < COAST_WIDTH; x++, i++)
            land->height[i] = 0.55f * (x - shore) + 170 * land->height[i];
    }
    for (int x = 0; x < COAST_WIDTH; x++)
        land->river[x] = 860 - 0.17f * x + 58 * sinf(x / 88.0f) + 26 * sinf(x / 47.0f + 1);
}

/* `surf` is 0 where the river calms the sea, and 1 elsewhere. */
static colour sea_colour(float depth, float surf, float growth, float grain)
{
    colour water = mix(mix(SHALLOWS, (colour){150, 216, 196}, surf), SHALLOWS, ramp(depth, 0, 32));
    water = mix(water, (colour){18, 112, 152}, ramp(depth, 25, 105));
    water = mix(water, (colour){12, 62, 112}, ramp(depth, 90, 260));
    const float reef = ramp(growth + 0.5f * grain, 0.2f, 0.45f) * ramp(depth, 8, 35) * ramp(depth, 230, 70);
    water = shade(mix(water, (colour){16, 76, 92}, 0.62f * reef), 1 + 0.07f * grain);
    if (depth > 42)
        return water;
    const float breaker = ramp(sinf(0.42f * depth + 5 * growth) + 0.8f * grain, 0.7f, 1.4f) * ramp(depth, 42, 8);
    return mix(water, FOAM, surf * clamp(0.8f * breaker + 0.8f * ramp(depth + 3 * grain, 4, 0), 0, 1));
}

static colour field_colour(plot here, float grain)
{
    static const colour crops[] = {{112, 148, 62}, {88, 130, 58},   {140, 164, 72}, {208, 182, 104}, {224, 200, 128},
                                   {160, 124, 84}, {124, 156, 78},  {72, 116, 60},  {176, 178, 86},  {226, 196, 70},
                                   {100, 142, 66}, {188, 154, 100}, {134, 104, 76}, {150, 172, 92}};
    const float phase = here.across * between(here.key + 1, 0.1f, 0.17f);
    const float furrow = fabsf(phase - (int)phase - 0.5f) - 0.25f;
    const float light = between(here.key + 2, 0.92f, 1.06f) + furrow * clamp(between(here.key + 3, -0.2f, 0.4f), 0, 1);
    const colour crop = shade(PICK(crops, here.key), light + 0.085f * grain);
    return mix(crop, (colour){62, 88, 46}, 0.6f * ramp(here.to_border, 2, 0.5f));
}

static colour with_shore(colour ground, float height, float growth, float grain)
{
    const colour dunes = shade((colour){128, 152, 82}, 1 + 0.2f * grain);
    const colour sand = shade(SAND, 0.9f + 0.1f * ramp(height, 0, 6) + 0.05f * grain);
    ground = mix(ground, dunes, ramp(height + 9 * grain, 42, 32));
    return mix(ground, sand, ramp(height + 5 * grain + 14 * growth, BEACH + 3, BEACH - 2));
}

static colour with_river(colour ground, float bank, float height, float grain)
{
    const colour water = mix(SHALLOWS, (colour){26, 108, 146}, ramp(height, 0, 110) * ramp(bank, 6, -7));
    ground = mix(ground, shade(SAND, 0.8f), 0.6f * ramp(bank, 4, 1));
    return mix(ground, shade(water, 1 + 0.07f * grain), ramp(bank, 0.8f, -0.8f));
}

static colour land_colour(const coast *land, int x, int y)
{
    const int i = y * COAST_WIDTH + x;
    const float height = land->height[i], growth = land->growth[i], grain = land->grain[i];
    const plot here = parcels_plot_at(&land->map, x, y);
    const float town = ramp(town_at(land, x, y), 0, 0.15f), bank = from_river(land, x, y);

    colour ground = field_colour(here, grain);
    if (town > 0) {
        const colour yard = mix((colour){112, 136, 84}, (colour){176, 166, 140}, ramp(grain, -0.5f, 0.5f));
        ground = mix(ground, mix(yard, ROAD, ramp(here.to_border, 3, 1.8f)), town);
    }
    if (growth > WOODS - 0.04f)
        ground = mix(ground, shade((colour){44, 78, 44}, 1 + 0.2f * grain), ramp(growth, WOODS - 0.04f, WOODS));
    if (height < 60)
        ground = with_shore(ground, height, growth, grain);
    if (bank < 4)
        ground = with_river(ground, bank, height, grain);
    if (here.to_road < 5) {
        const float inland = ramp(height, 25, 40);
        ground = mix(ground, shade(ground, 0.7f), inland * ramp(here.to_road, 5, 3.5f));
        ground = mix(ground, ROAD, inland * ramp(here.to_road, 3.2f, 2));
    }
    return ground;
}

static void paint_ground(const coast *land)
{
    for (int y = 0, i = 0; y < COAST_HEIGHT; y++)
        for (int x = 0; x < COAST_WIDTH; x++, i++) {
            const float height = land->height[i];
            colour paint = height > 0 ? land_colour(land, x, y) : SAND;
            if (height < 2) {
                const float surf = ramp(from_river(land, x, y), -8, 10);
                paint = mix(sea_colour(-height, surf, land->growth[i], land->grain[i]), paint, ramp(height, 0, 2));
            }
            canvas_set(land->picture, x, y, paint, 1);
        }
}

bool paint_coast(canvas *picture, buildings *town)
{
    coast land = {
        .picture = picture,
        .town = town,
        .height = noise_create(3, COAST_WIDTH, COAST_HEIGHT, 8, 0.52f),
        .growth = noise_create(14, COAST_WIDTH, COAST_HEIGHT, 7, 0.56f),
        .grain = noise_create(1, COAST_WIDTH, COAST_HEIGHT, 4, 0.85f),
    };
    const bool have_memory = land.height && land.growth && land.grain;
    if (have_memory) {
        parcels_init(&land.map);
        shape_land(&land);
        paint_ground(&land);
        coast_add_props(&land);
    }
    free(land.height);
    free(land.growth);
    free(land.grain);
    return have_memory;
}
