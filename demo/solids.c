/* Buildings are convex and stand apart, so they need no depth buffer: each face that is turned to the camera is drawn,
 * from the furthest building to the nearest. */
#include "demo/solids.h"

#include <math.h>
#include <stdlib.h>

#include "demo/artwork.h"
#include "demo/noise.h"

#define OVERLAP 0.3f       /* pixels by which a face is grown, so that the ground never shows between two */
#define STOREY_HEIGHT 19.0 /* the camera looks down on walls, so their picture is stretched upwards */
#define BAY_WIDTH 11.0
#define WINDOWS_MARGIN 8 /* bays and storeys that are left for the spans that run past a wall's end */

enum { GROUP = 8 }; /* pixels that are blended at once */

typedef struct painter {
    const texture *windows;
    const camera *view;
    const plane *out;
} painter;

typedef struct face {
    siftcu_vec2 corners[4]; /* anticlockwise in the frame; two may be the same */
    colour paint;
    float light;
    float window_opacity;
    siftcu_mat3 to_windows; /* from the frame */
} face;

/* x nx + y ny + offset is how much of a pixel lies inside it, from 0 to 1. */
typedef struct edge {
    float nx, ny, offset;
} edge;

typedef struct outline {
    edge edges[4];
    float left, top, right, bottom;
} outline;

static siftcu_vec3 between_points(siftcu_vec3 from, siftcu_vec3 to, double scale)
{
    return (siftcu_vec3){scale * (to.x - from.x), scale * (to.y - from.y), scale * (to.z - from.z)};
}

static outline outline_on(const plane *out, const face *side)
{
    outline bounds = {.left = INFINITY, .top = INFINITY, .right = -INFINITY, .bottom = -INFINITY};
    for (int i = 0; i < 4; i++) {
        const siftcu_vec2 a = plane_position(out, side->corners[i]),
                          b = plane_position(out, side->corners[(i + 1) % 4]);
        const float dx = b.x - a.x, dy = b.y - a.y, length = sqrtf(dx * dx + dy * dy);
        bounds.edges[i] = length > 1e-3f
                              ? (edge){dy / length, -dx / length, (dx * a.y - dy * a.x) / length + 0.5f + OVERLAP}
                              : (edge){0, 0, 1};
        bounds.left = clamp(a.x - 1, -INFINITY, bounds.left);
        bounds.top = clamp(a.y - 1, -INFINITY, bounds.top);
        bounds.right = clamp(a.x + 1, bounds.right, INFINITY);
        bounds.bottom = clamp(a.y + 1, bounds.bottom, INFINITY);
    }
    return bounds;
}

/* A piece of a row. */
typedef struct run {
    int left, y, count;
} run;

/* The part of a row that the face reaches, widened to whole groups. */
static run run_across(const outline *bounds, int y, int width)
{
    float left = clamp(bounds->left, -1, width), right = clamp(bounds->right, -1, width - 1);
    for (const edge *border = bounds->edges; border < bounds->edges + 4; border++) {
        const float crossing = -(border->ny * y + border->offset) / border->nx;
        left = border->nx > 0 && crossing > left ? crossing : left;
        right = border->nx < 0 && crossing < right ? crossing : right;
    }
    if (right <= left)
        return (run){0};
    const int first = (int)(left + 1), count = ((int)right - first + GROUP) / GROUP * GROUP;
    return (run){first + count > width ? width - count : first, y, count};
}

static void blend_group(const outline *bounds, int x, int y, const float levels[GROUP], uint8_t *restrict under)
{
#pragma GCC unroll 1 /* unrolled first, it would not be vectorised */
    for (int i = 0; i < GROUP; i++) {
        float cover = 1;
        for (const edge *border = bounds->edges; border < bounds->edges + 4; border++)
            cover *= clamp(border->nx * i + (border->nx * x + border->ny * y + border->offset), 0, 1);
        under[i] = (uint8_t)(under[i] + (levels[i] - under[i]) * cover + 0.5f);
    }
}

static void paint_wall(const texture *windows, const face *side, const plane *out, run part, float level, float *levels)
{
    uint8_t paint[DEMO_WIDTH], opacity[DEMO_WIDTH];
    const siftcu_mat3 mapping = plane_mapping(out, side->to_windows);
    texture_sample_row(windows, out->channel, &mapping, part.left, part.y, part.count, paint);
    texture_sample_row(windows, TEXTURE_OPACITY, &mapping, part.left, part.y, part.count, opacity);
    for (int x = 0; x < part.count; x++)
        levels[x] = level + side->window_opacity * (paint[x] - level * opacity[x] * (1.0f / 255));
}

static void fill(const painter *brush, const face *side, const plane *out)
{
    const outline bounds = outline_on(out, side);
    const int top = (int)clamp(bounds.top + 1, 0, out->height), bottom = (int)clamp(bounds.bottom + 1, 0, out->height);
    const float level = texture_level(shade(side->paint, side->light), out->channel);
    const bool has_windows = side->window_opacity > 0;
    float levels[DEMO_WIDTH];
    for (int i = 0; i < GROUP; i++)
        levels[i] = level;

    for (int y = top; y < bottom; y++) {
        const run part = run_across(&bounds, y, out->width);
        if (has_windows && part.count > 0)
            paint_wall(brush->windows, side, out, part, level, levels);
        uint8_t *under = out->pixels + y * out->stride + part.left;
        for (int x = 0; x < part.count; x += GROUP)
            blend_group(&bounds, part.left + x, y, has_windows ? levels + x : levels, under + x);
    }
}

/* The first two corners are a level edge. */
static float light_on(const siftcu_vec3 corners[4])
{
    const siftcu_vec3 a = between_points(corners[0], corners[1], 1), b = between_points(corners[0], corners[3], 1);
    const siftcu_vec3 normal = {a.y * b.z, -a.x * b.z, a.x * b.y - a.y * b.x};
    const float sun = (-SHADOW_X * normal.x + SHADOW_Y * normal.y + 0.6 * normal.z) /
                      sqrt(normal.x * normal.x + normal.y * normal.y + normal.z * normal.z);
    return 0.7f + 0.36f * clamp(sun, -0.3f, 0.85f);
}

/* False if it is turned away. */
static bool place_face(const camera *view, const siftcu_vec3 corners[4], colour paint, face *side)
{
    *side = (face){.paint = paint, .light = light_on(corners)};
    siftcu_vec2 *c = side->corners;
    for (int i = 0; i < 4; i++)
        c[i] = camera_project(view, corners[i]);
    return (c[2].x - c[0].x) * (c[3].y - c[1].y) < (c[2].y - c[0].y) * (c[3].x - c[1].x);
}

/* Windows fade on a wall that is seen so nearly edge on that they would alias. */
static void add_windows(const camera *view, const siftcu_vec3 corners[4], uint32_t key, face *side)
{
    const double width = hypot(corners[1].x - corners[0].x, corners[1].y - corners[0].y);
    const float bays = round(width / BAY_WIDTH), storeys = round(corners[3].z / STOREY_HEIGHT);
    const double bay = floorf(between(key, WINDOWS_MARGIN, (float)WINDOWS_SIDE / BAY - WINDOWS_MARGIN - bays));
    const double storey =
        floorf(between(key + 1, WINDOWS_MARGIN, (float)WINDOWS_SIDE / STOREY - WINDOWS_MARGIN - storeys));
    const siftcu_mat3 to_frame =
        camera_view_of_plane(view, corners[3], between_points(corners[0], corners[1], 1 / (bays * BAY)),
                             between_points(corners[3], corners[0], 1 / (storeys * STOREY)));
    const siftcu_mat3 shift = {{1, 0, bay * BAY, 0, 1, storey * STOREY, 0, 0, 1}};
    side->to_windows = siftcu_mat3_multiply(shift, siftcu_mat3_invert(to_frame));

    const siftcu_vec2 *c = side->corners;
    const double area = ((c[2].y - c[0].y) * (c[3].x - c[1].x) - (c[2].x - c[0].x) * (c[3].y - c[1].y)) / 2;
    side->window_opacity = ramp(area / (bays * BAY * storeys * STOREY), 0.2f, 0.6f);
}

static void draw_face(const painter *brush, const face *side)
{
    for (texture_channel channel = TEXTURE_Y; channel <= TEXTURE_CR; channel++)
        fill(brush, side, &brush->out[channel]);
}

/* Corners go anticlockwise from above. The shares are of the footprint's length and width. */
static siftcu_vec3 corner_of(const building *house, int corner, float length_share, float width_share, float z)
{
    static const float ALONG[] = {-1, 1, 1, -1}, ACROSS[] = {1, 1, -1, -1};
    const shape at = shifted(house->footprint, ALONG[corner % 4] * length_share * house->footprint.half_length,
                             ACROSS[corner % 4] * width_share * house->footprint.half_width);
    return (siftcu_vec3){at.x, -at.y, z};
}

static void draw_building(const painter *brush, const building *house)
{
    siftcu_vec3 feet[4], eaves[4], ridge[4];
    for (int i = 0; i < 4; i++) {
        feet[i] = eaves[i] = corner_of(house, i, 1, 1, 0);
        eaves[i].z = house->height;
        ridge[i] = corner_of(house, i, house->ridge, 0, house->height + house->roof_rise);
    }
    for (int i = 0; i < 4; i++) {
        const int next = (i + 1) % 4;
        const siftcu_vec3 wall[] = {feet[i], feet[next], eaves[next], eaves[i]};
        const siftcu_vec3 slope[] = {eaves[i], eaves[next], ridge[next], ridge[i]};
        face side;
        if (place_face(brush->view, wall, house->wall, &side)) {
            if (house->has_windows)
                add_windows(brush->view, wall, house->key + 2 * i, &side);
            draw_face(brush, &side);
        }
        if (place_face(brush->view, slope, house->roof, &side))
            draw_face(brush, &side);
    }
}

typedef struct ranked_building {
    float power;
    int index;
} ranked_building;

static int furthest_first(const void *left, const void *right)
{
    const ranked_building *a = left, *b = right;
    return a->power != b->power ? (a->power < b->power) - (a->power > b->power) : a->index - b->index;
}

/* Of two circles that lie apart, the one for which the camera has the lower power can never be hidden by the other. */
static float power_of(const building *house, siftcu_vec3 eye)
{
    const float dx = house->footprint.x - eye.x, dy = house->footprint.y + eye.y, radius = building_radius(house);
    return dx * dx + dy * dy - radius * radius;
}

void solids_draw(const buildings *town, const texture *windows, const camera *view, const plane out[3])
{
    ranked_building order[MOST_BUILDINGS];
    for (int i = 0; i < town->count; i++)
        order[i] = (ranked_building){power_of(&town->items[i], view->centre), i};
    qsort(order, town->count, sizeof *order, furthest_first);
    const painter brush = {windows, view, out};
    for (int i = 0; i < town->count; i++)
        draw_building(&brush, &town->items[order[i].index]);
}
