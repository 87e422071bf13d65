/* The things that stand on the demo's coast, or float off it. The sun is at the top left. */
#include "demo/coast.h"
#include "demo/noise.h"

static const colour WHITE = {250, 250, 245}, SHADOW = {8, 18, 28};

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
    if (from_river(land, x, y) < 0)
        return;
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
    if (land->height[i] < 34 || land->growth[i] > WOODS || from_river(land, x, y) < 10)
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

void coast_add_props(const coast *land)
{
    scatter(land, 7, 1, place_rock);
    scatter(land, 70, 0.7f, place_boat);
    scatter(land, 13, 0.35f, place_house);
    scatter(land, 6, 1, place_tree);
}
