/* The things that stand on the demo's coast, or float off it. */
#include "demo/coast.h"
#include "demo/noise.h"

static const colour WHITE = {250, 250, 245}, SHADOW = {8, 18, 28};

static void paint_with_shadow(canvas *picture, shape outline, colour paint, float tallness)
{
    shape shadow = outline;
    shadow.x += SHADOW_X * tallness;
    shadow.y += SHADOW_Y * tallness;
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
    paint_with_shadow(land->picture, hull, WHITE, 4);
    canvas_fill(land->picture, shifted((shape){x, y, 1.2f * size, 0.6f * size, angle, 0}, -0.5f * size, 0),
                PICK(cabins, key + 4), 1);
}

static void place_rock(const coast *land, int x, int y, uint32_t key)
{
    const int i = y * COAST_WIDTH + x;
    if (from_river(land, x, y) < 0)
        return;
    if (land->height[i] > 16 || land->height[i] < between(key, -45, 10) || land->growth[i] < between(key + 1, 0, 0.5f))
        return;
    const float size = between(key + 2, 1.5f, 4.5f);
    const shape rock = {x, y, 1.4f * size, size, between(key + 3, 0, 3), 0.6f * size};
    paint_with_shadow(land->picture, rock, shade((colour){150, 138, 120}, between(key + 4, 0.6f, 1.2f)), 0.8f * size);
}

static bool has_room(const buildings *town, const building *house)
{
    for (const building *other = town->items; other < town->items + town->count; other++) {
        const float dx = other->footprint.x - house->footprint.x, dy = other->footprint.y - house->footprint.y;
        const float least = building_radius(other) + building_radius(house);
        if (dx * dx + dy * dy < least * least)
            return false;
    }
    return town->count < MOST_BUILDINGS;
}

static void build(const coast *land, building house)
{
    static const colour walls[] = {{250, 240, 220}, {244, 216, 160}, {250, 248, 240}, {240, 196, 164}, {228, 214, 190}};
    house.wall = PICK(walls, house.key + 9);
    if (has_room(land->town, &house))
        land->town->items[land->town->count++] = house;
}

static void cast_shadow(canvas *picture, const building *house)
{
    const float reach = (house->height + house->roof_rise / 2) / 2, radius = 0.9f * building_radius(house);
    const shape shadow = {house->footprint.x + SHADOW_X * reach,
                          house->footprint.y + SHADOW_Y * reach,
                          hypotf(SHADOW_X, SHADOW_Y) * reach + radius,
                          radius,
                          atan2f(SHADOW_Y, SHADOW_X),
                          0.8f * radius};
    canvas_fill(picture, shadow, SHADOW, 0.42f);
}

/* Towers and halls crowd into the towns. A few stand alone, as lighthouses and mills do. */
static void place_landmark(const coast *land, int x, int y, uint32_t key)
{
    static const colour roofs[] = {{206, 92, 58}, {84, 168, 146}, {92, 104, 132}, {184, 72, 54}, {222, 128, 72}};
    const float town = town_at(land, x, y);
    if (land->height[y * COAST_WIDTH + x] < 20 || from_river(land, x, y) < 22 ||
        between(key, 0, 1) > (town > 0.1f ? 0.7f : 0.05f))
        return;
    const bool is_hall = town > 0.1f && between(key + 1, 0, 1) < 0.35f;
    const float side = between(key + 2, 14, 20);
    build(land, (building){
                    .footprint = {x, y, is_hall ? 1.8f * side : side, side, parcels_plot_at(&land->map, x, y).angle, 0},
                    .height = is_hall ? between(key + 3, 40, 75) : between(key + 3, 75, 130 + 110 * ramp(town, 0, 1)),
                    .roof_rise = side * (is_hall ? 1 : between(key + 4, 1, 3)),
                    .ridge = is_hall ? 0.7f : 0,
                    .roof = PICK(roofs, key + 5),
                    .has_windows = true,
                    .key = key,
                });
}

static void place_house(const coast *land, int x, int y, uint32_t key)
{
    static const colour roofs[] = {{206, 102, 66}, {188, 84, 58},   {222, 132, 84}, {170, 78, 60},
                                   {196, 92, 70},  {112, 116, 128}, {214, 116, 72}, {228, 160, 112}};
    const int i = y * COAST_WIDTH + x;
    if (land->height[i] < 34 || land->growth[i] > WOODS || from_river(land, x, y) < 10)
        return;
    const plot here = parcels_plot_at(&land->map, x, y);
    const bool in_town = town_at(land, x, y) > between(key, -0.1f, 0.25f);
    const bool on_farm = here.to_road < 24 && between(here.key + 4, 0, 1) < 0.17f;
    if (here.to_road < 8 || here.to_border < 5.5f || !(in_town || on_farm))
        return;
    const float angle = here.angle + (key & 1 ? (float)M_PI_2 : 0);
    build(land, (building){
                    .footprint = {x, y, between(key + 1, 6, 9), between(key + 2, 4, 5.5f), angle, 0},
                    .height = between(key + 4, 6, in_town ? 18 : 9),
                    .roof_rise = 5,
                    .ridge = 0.75f,
                    .roof = PICK(roofs, key + 3),
                    .key = key,
                });
}

/* How likely a tree is: in woods, hedges, orchards and gardens, or alone. */
static float tree_chance(const coast *land, int x, int y)
{
    const int i = y * COAST_WIDTH + x;
    if (land->height[i] < 24 || from_river(land, x, y) < 3)
        return 0;
    const plot here = parcels_plot_at(&land->map, x, y);
    if (here.to_road < 6)
        return 0;
    if (land->growth[i] > WOODS - 0.03f)
        return 0.8f;
    if (land->height[i] < 42 || from_river(land, x, y) < 9)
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
    paint_with_shadow(land->picture, disc(x, y, radius), shade(leaf, 0.85f), radius);
    canvas_fill(land->picture, disc(x - 0.25f * radius, y - 0.15f * radius, 0.6f * radius), shade(leaf, 1.35f), 0.8f);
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

void coast_add_props(const coast *land)
{
    scatter(land, 7, 1, place_rock);
    scatter(land, 70, 0.7f, place_boat);
    scatter(land, 6, 1, place_tree);
    scatter(land, 76, 0.6f, place_landmark);
    scatter(land, 16, 0.25f, place_house);
    for (int i = 0; i < land->town->count; i++)
        cast_shadow(land->picture, &land->town->items[i]);
}
