/* An aerial view: sea, shore and fields pixel by pixel, then boats, houses and trees on top. The sun is at top left. */
#include <math.h>
#include <stdlib.h>

#include "video/demo/artwork.h"
#include "video/demo/noise.h"
#include "video/demo/parcels.h"

typedef struct coast {
    canvas *picture;
    float *height; /* 0 at the water's edge; it changes by about 1 for each pixel inland */
    float *growth; /* woods and reefs where it is high */
    float *grain;
    parcels map;
} coast;

static const colour WHITE = {250, 250, 245}, SHADOW = {8, 18, 28}, SAND = {232, 214, 168}, ROAD = {205, 198, 182};
static const float BEACH = 13, WOODS = 0.42f;

static void shape_land(float *height)
{
    float shore[COAST_HEIGHT], river[COAST_WIDTH];
    for (int y = 0; y < COAST_HEIGHT; y++)
        shore[y] = 560 + 0.36f * y + 95 * sinf(y / 150.0f + 2.4f);
    for (int x = 0; x < COAST_WIDTH; x++)
        river[x] = 860 - 0.17f * x + 58 * sinf(x / 88.0f) + 26 * sinf(x / 47.0f + 1);
    for (int y = 0; y < COAST_HEIGHT; y++)
        for (int x = 0; x < COAST_WIDTH; x++, height++) {
            const float inland = 0.55f * (x - shore[y]) + 170 * *height;
            const float from_river = fabsf(y - river[x]) - 15 + 0.004f * x + 8 * *height;
            *height = clamp(inland, -INFINITY, from_river * (from_river > 0 ? 3.5f : 4.5f));
        }
}

/* Above 0 in a town, and 1 at its centre. */
static float town_at(const coast *land, int x, int y)
{
    static const struct {
        float x, y, radius;
    } towns[] = {{1130, 640, 200}, {1730, 1010, 160}, {1640, 330, 110}, {1230, 1210, 100}};
    float most = -1;
    for (size_t i = 0; i < sizeof towns / sizeof *towns; i++) {
        const float dx = x - towns[i].x, dy = y - towns[i].y;
        most = clamp(1 - (dx * dx + dy * dy) * (1 / (towns[i].radius * towns[i].radius)), most, 1);
    }
    return most - 0.5f * land->growth[y * COAST_WIDTH + x];
}

static colour sea_colour(float depth, float growth, float grain)
{
    colour water = mix((colour){150, 216, 196}, (colour){44, 172, 180}, ramp(depth, 0, 32));
    water = mix(water, (colour){18, 112, 152}, ramp(depth, 25, 105));
    water = mix(water, (colour){12, 62, 112}, ramp(depth, 90, 260));
    const float reef = ramp(growth + 0.5f * grain, 0.2f, 0.45f) * ramp(depth, 8, 35) * ramp(depth, 230, 70);
    water = shade(mix(water, (colour){16, 76, 92}, 0.62f * reef), 1 + 0.07f * grain);
    if (depth > 42)
        return water;
    const float breaker = ramp(sinf(0.42f * depth + 5 * growth) + 0.8f * grain, 0.7f, 1.4f) * ramp(depth, 42, 8);
    return mix(water, WHITE, clamp(0.8f * breaker + 0.8f * ramp(depth + 3 * grain, 4, 0), 0, 1));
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

static colour land_colour(const coast *land, int x, int y)
{
    const int i = y * COAST_WIDTH + x;
    const float height = land->height[i], growth = land->growth[i], grain = land->grain[i];
    const plot here = parcels_plot_at(&land->map, x, y);
    const float town = ramp(town_at(land, x, y), 0, 0.15f);

    colour ground = field_colour(here, grain);
    if (town > 0) {
        const colour yard = mix((colour){112, 136, 84}, (colour){176, 166, 140}, ramp(grain, -0.5f, 0.5f));
        ground = mix(ground, mix(yard, ROAD, ramp(here.to_border, 3, 1.8f)), town);
    }
    ground = mix(ground, shade((colour){44, 78, 44}, 1 + 0.2f * grain), ramp(growth, WOODS - 0.02f, WOODS + 0.02f));
    ground = mix(ground, shade((colour){128, 152, 82}, 1 + 0.2f * grain), ramp(height + 9 * grain, 42, 32));
    ground = mix(ground, shade(ground, 0.7f), ramp(here.to_road, 5, 3.5f) * ramp(height, BEACH, 30));
    ground = mix(ground, ROAD, ramp(here.to_road, 3.2f, 2) * ramp(height, BEACH, 30));
    return mix(ground, shade(SAND, 0.9f + 0.1f * ramp(height, 0, 6) + 0.05f * grain),
               ramp(height + 5 * grain + 14 * growth, BEACH + 3, BEACH - 2));
}

static void paint_ground(const coast *land)
{
    for (int y = 0, i = 0; y < COAST_HEIGHT; y++)
        for (int x = 0; x < COAST_WIDTH; x++, i++) {
            const float height = land->height[i];
            colour paint = height > 0 ? land_colour(land, x, y) : SAND;
            if (height < 2)
                paint = mix(sea_colour(-height, land->growth[i], land->grain[i]), paint, ramp(height, 0, 2));
            canvas_set(land->picture, x, y, paint, 1);
        }
}

/* The shape, moved along its own axes. */
static shape shifted(shape outline, float along, float across)
{
    outline.x += cosf(outline.angle) * along - sinf(outline.angle) * across;
    outline.y += sinf(outline.angle) * along + cosf(outline.angle) * across;
    return outline;
}

static void paint_with_shadow(canvas *picture, shape outline, colour paint, float tallness)
{
    shape shadow = outline;
    shadow.x += tallness;
    shadow.y += tallness;
    canvas_fill(picture, shadow, SHADOW, 0.5f);
    canvas_fill(picture, outline, paint, 1);
}

static void place_boat(const coast *land, int x, int y, uint32_t key)
{
    static const colour cabins[] = {{206, 66, 48}, {40, 84, 150}, {236, 170, 52}, {150, 108, 70}};
    if (land->height[y * COAST_WIDTH + x] > -48 || between(key, 0, 1) > 0.3f)
        return;
    const float size = between(key + 1, 2.2f, 4.2f), angle = between(key + 2, -3.14f, 3.14f);
    const shape hull = {x, y, 3 * size, size, angle, size};
    const int wake = (int)between(key + 3, -25, 45);
    for (int i = 0; i < 2 * wake; i++) {
        const float behind = 0.5f * i, spread = (0.5f * size + 0.2f * behind) * between(key + 8 + i, 0.6f, 1);
        const shape foam = {x, y, 2.5f, 0.9f, angle, 0.9f};
        canvas_fill(land->picture, shifted(foam, -size - 1.6f * behind, i % 2 ? spread : -spread), WHITE,
                    0.6f * (1 - behind / wake));
    }
    paint_with_shadow(land->picture, hull, WHITE, 2);
    canvas_fill(land->picture, shifted((shape){x, y, 1.2f * size, 0.6f * size, angle, 0}, -0.5f * size, 0),
                PICK(cabins, key + 4), 1);
}

static void place_rock(const coast *land, int x, int y, uint32_t key)
{
    const int i = y * COAST_WIDTH + x;
    if (land->height[i] > 16 || land->height[i] < between(key, -45, 10) || land->growth[i] < between(key + 1, 0, 0.5f))
        return;
    const float size = between(key + 2, 1.5f, 4.5f);
    const shape rock = {x, y, 1.4f * size, size, between(key + 3, 0, 3), 0.6f * size};
    paint_with_shadow(land->picture, rock, shade((colour){150, 138, 120}, between(key + 4, 0.6f, 1.2f)), 0.4f * size);
}

static void place_house(const coast *land, int x, int y, uint32_t key)
{
    static const colour roofs[] = {{206, 102, 66},  {188, 84, 58},   {222, 132, 84}, {170, 78, 60},
                                   {232, 226, 212}, {112, 116, 128}, {214, 116, 72}, {228, 160, 112}};
    const int i = y * COAST_WIDTH + x;
    if (land->height[i] < 34 || land->growth[i] > WOODS)
        return;
    const plot here = parcels_plot_at(&land->map, x, y);
    const bool in_town = town_at(land, x, y) > between(key, -0.1f, 0.25f);
    const bool on_farm = here.to_road < 24 && between(here.key + 4, 0, 1) < 0.17f;
    if (here.to_road < 8 || here.to_border < 5.5f || !(in_town || on_farm))
        return;
    const float angle = here.angle + (key & 1 ? (float)M_PI_2 : 0);
    const shape house = {x, y, between(key + 1, 4.5f, 8.5f), between(key + 2, 3.2f, 4.8f), angle, 0};
    const colour roof = PICK(roofs, key + 3);
    const float sunlit = 0.15f * (cosf(angle) - sinf(angle));
    paint_with_shadow(land->picture, house, shade(roof, 0.92f + sunlit), between(key + 4, 2, 3.5f));
    shape slope = house;
    slope.half_width /= 2;
    canvas_fill(land->picture, shifted(slope, 0, slope.half_width), shade(roof, 0.92f - sunlit), 1);
}

/* How likely a tree is: in woods, hedges, orchards and gardens, or alone. */
static float tree_chance(const coast *land, int x, int y)
{
    const int i = y * COAST_WIDTH + x;
    if (land->height[i] < 24)
        return 0;
    const plot here = parcels_plot_at(&land->map, x, y);
    if (here.to_road < 6)
        return 0;
    if (land->growth[i] > WOODS - 0.03f)
        return 0.8f;
    if (land->height[i] < 42)
        return 0.2f;
    if (town_at(land, x, y) > 0)
        return 0.05f;
    if (here.to_border < 2.6f)
        return between(here.border_key + 2, -0.3f, 1.2f);
    return between(here.key + 5, 0, 1) < 0.07f ? 0.25f : 0.004f;
}

static void place_tree(const coast *land, int x, int y, uint32_t key)
{
    static const colour leaves[] = {{50, 96, 48},  {66, 112, 50}, {42, 84, 52},
                                    {84, 122, 52}, {58, 104, 60}, {104, 128, 50}};
    if (between(key, 0, 1) >= tree_chance(land, x, y))
        return;
    const float radius = between(key + 1, 1.6f, 2.4f) * between(key + 2, 1.5f, 2.4f);
    const colour leaf = PICK(leaves, key + 3);
    paint_with_shadow(land->picture, disc(x, y, radius), shade(leaf, 0.85f), 0.5f * radius);
    canvas_fill(land->picture, disc(x - 0.25f * radius, y - 0.25f * radius, 0.6f * radius), shade(leaf, 1.35f), 0.8f);
}

/* Offers `place` one point in each cell of a grid; `jitter` is the share of the cell that the point may lie in. */
static void scatter(const coast *land, int spacing, float jitter, void (*place)(const coast *, int, int, uint32_t))
{
    for (int y = 0; y + spacing < COAST_HEIGHT; y += spacing)
        for (int x = 0; x + spacing < COAST_WIDTH; x += spacing) {
            const uint32_t key = cell_key(spacing, x, y);
            place(land, x + (int)between(key, 0, jitter * spacing), y + (int)between(key + 1, 0, jitter * spacing),
                  key + 2);
        }
}

bool paint_coast(canvas *picture)
{
    coast land = {
        .picture = picture,
        .height = noise_create(3, COAST_WIDTH, COAST_HEIGHT, 8, 0.52f),
        .growth = noise_create(14, COAST_WIDTH, COAST_HEIGHT, 7, 0.56f),
        .grain = noise_create(1, COAST_WIDTH, COAST_HEIGHT, 4, 0.85f),
    };
    const bool have_memory = land.height && land.growth && land.grain;
    if (have_memory) {
        parcels_init(&land.map);
        shape_land(land.height);
        paint_ground(&land);
        scatter(&land, 7, 1, place_rock);
        scatter(&land, 70, 0.7f, place_boat);
        scatter(&land, 13, 0.35f, place_house);
        scatter(&land, 6, 1, place_tree);
    }
    free(land.height);
    free(land.growth);
    free(land.grain);
    return have_memory;
}
