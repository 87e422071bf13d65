#include "demo/parcels.h"

#include <math.h>

#include "demo/noise.h"

void parcels_init(parcels *map)
{
    for (int row = 0; row < DISTRICT_ROWS; row++)
        for (int column = 0; column < DISTRICT_COLUMNS; column++) {
            const uint32_t key = cell_key(5, column, row);
            const float angle = between(key, 0, (float)M_PI);
            map->districts[row][column] = (district){(column - between(key + 1, 0.2f, 0.8f)) * DISTRICT_SIDE,
                                                     (row - between(key + 2, 0.2f, 0.8f)) * DISTRICT_SIDE,
                                                     angle,
                                                     cosf(angle),
                                                     sinf(angle),
                                                     key};
        }
    for (int y = 0; y < COAST_HEIGHT; y++)
        map->bend_x[y] = 13 * sinf(y / 83.0f) + 3 * sinf(y / 31.0f);
    for (int x = 0; x < COAST_WIDTH; x++)
        map->bend_y[x] = 13 * sinf(x / 97.0f) + 3 * sinf(x / 37.0f);
}

/* Each point belongs to the district with the nearest centre. */
static const district *find_district(const parcels *map, int column, int row, float x, float y, float *to_road)
{
    const district *nearest = &map->districts[row][column], *second = nearest;
    float least = INFINITY, next = INFINITY;
    for (int r = row; r < row + 3; r++)
        for (int c = column; c < column + 3; c++) {
            const district *other = &map->districts[r][c];
            const float squared = (other->x - x) * (other->x - x) + (other->y - y) * (other->y - y);
            if (squared < least) {
                next = least;
                second = nearest;
                least = squared;
                nearest = other;
            } else if (squared < next) {
                next = squared;
                second = other;
            }
        }
    const float dx = second->x - nearest->x, dy = second->y - nearest->y;
    *to_road = (next - least) / (2 * sqrtf(dx * dx + dy * dy));
    return nearest;
}

typedef struct strip {
    uint32_t key, border_key;
    float to_border;
} strip;

/* Cuts a line into strips of uneven widths. The position must be positive. */
static inline strip find_strip(uint32_t seed, float position, float mean_width)
{
    const int nearest = (int)(position / mean_width + 0.5f);
    const uint32_t border_key = seed + 16 * (uint32_t)nearest;
    const float offset = position - (nearest + between(border_key, -0.28f, 0.28f)) * mean_width;
    return (strip){scramble(border_key + (offset < 0 ? 1 : 17)), border_key, fabsf(offset)};
}

plot parcels_plot_at(const parcels *map, int x, int y)
{
    const float bent_x = x + map->bend_x[y], bent_y = y + map->bend_y[x];
    float to_road;
    const district *home = find_district(map, x / DISTRICT_SIDE, y / DISTRICT_SIDE, bent_x, bent_y, &to_road);
    const float dx = bent_x - home->x, dy = bent_y - home->y;
    const float u = 2 * DISTRICT_SIDE + home->cosine * dx + home->sine * dy;
    const float v = 2 * DISTRICT_SIDE + home->cosine * dy - home->sine * dx;

    const strip band = find_strip(home->key, u, 78);
    const strip field = find_strip(band.key, v, between(band.key, 42, 95));
    const strip side = band.to_border < field.to_border ? band : field;
    return (plot){field.key, side.border_key, home->angle, field.key & 1 ? u : v, side.to_border, to_road};
}
