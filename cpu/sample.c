#include "cpu/sample.h"

#include <assert.h>

enum {
    MIN_PATCHES_PER_TASK = 32, /* enough to be worth waking a thread for */
    ORDERED_LEVELS = 8,        /* coarser ones are small enough to stay in the cache */
    ORDERED_BANDS = 32,        /* of a level's rows */
    PLACES = ORDERED_LEVELS * ORDERED_BANDS,
};

_Static_assert(PLACES <= UINT8_MAX + 1, "a place is a byte");
_Static_assert(SIFTCU_PATCH_FLOATS <= (int)SIFTCU_MAX_READS, "a patch is read at once");

SIFTCU_INLINE void read_grid(float *restrict samples, siftcu_plane level, siftcu_patch patch, int side, int count)
{
    _Alignas(SIFTCU_CACHE_LINE) float x[SIFTCU_PATCH_FLOATS], y[SIFTCU_PATCH_FLOATS];
    assert(count > 0 && count <= SIFTCU_PATCH_FLOATS);
    const float per_row = 1.0f / (float)side;
    for (int i = 0; i < count; i++) {
        const float row = (float)(int)(((float)i + 0.5f) * per_row), column = (float)i - row * (float)side;
        x[i] = siftcu_patch_x(patch, column, row);
        y[i] = siftcu_patch_y(patch, column, row);
    }
    siftcu_read_points(samples, level, x, y, count);
}

SIFTCU_INLINE void read_upright_grid(float *restrict samples, siftcu_plane level, siftcu_patch patch)
{
    float x[SIFTCU_LINE_FLOATS], y[SIFTCU_LINE_FLOATS];
    for (int i = 0; i < SIFTCU_LINE_FLOATS; i++) {
        x[i] = siftcu_patch_x(patch, (float)i, 0.0f);
        y[i] = siftcu_patch_y(patch, 0.0f, (float)i);
    }
    siftcu_read_square(samples, level, x, y);
}

SIFTCU_CLONED static void sample_patch(siftcu_gradients *restrict gradients, siftcu_plane level, siftcu_patch patch,
                                       int side)
{
    _Alignas(SIFTCU_CACHE_LINE) float samples[SIFTCU_PATCH_FLOATS + SIFTCU_LINE_FLOATS];
    const int sample_count = siftcu_whole_vectors(side * side),
              gradient_count = siftcu_whole_vectors(side * (side - 1));
    if (side == SIFTCU_LINE_FLOATS && patch.uy == 0.0f && patch.ux > 0.0f)
        read_upright_grid(samples, level, patch);
    else
        read_grid(samples, level, patch, side, sample_count);
    memset(samples + sample_count, 0, SIFTCU_CACHE_LINE);
    for (int i = 0; i < gradient_count; i++) {
        const siftcu_gradient gradient =
            siftcu_gradient_between(samples[i], samples[i + 1], samples[i + side], samples[i + side + 1]);
        gradients->magnitudes[i] = gradient.magnitude;
        gradients->turns[i] = gradient.turns;
    }
}

static int level_of(const siftcu_plan *plan, siftcu_candidate point)
{
    return siftcu_nearest_level(point.scale, plan->octaves[0].step, plan->octave_count);
}

void siftcu_sample_gradients(siftcu_gradients *gradients, const siftcu_pyramid *pyramid, siftcu_candidate point,
                             float angle, int grid, float spacing)
{
    const siftcu_plan *plan = pyramid->plan;
    const int level = level_of(plan, point);
    const siftcu_patch patch =
        siftcu_place_patch(point, angle, plan->octaves[level / SIFTCU_LEVELS].step, grid, spacing);
    sample_patch(gradients, siftcu_pyramid_level(pyramid, level), patch, grid + 1);
}

/* The upright square, which has most of the patch at any angle. */
void siftcu_prefetch_patch(const siftcu_pyramid *pyramid, siftcu_candidate point, int grid, float spacing)
{
    const int index = level_of(pyramid->plan, point);
    const siftcu_plane level = siftcu_pyramid_level(pyramid, index);
    const siftcu_patch patch =
        siftcu_place_patch(point, 0.0f, pyramid->plan->octaves[index / SIFTCU_LEVELS].step, grid, spacing);
    const float side = (float)grid * patch.ux + 1.0f;
    const int left = (int)siftcu_greater(patch.x, 0.0f),
              right = (int)siftcu_lesser(patch.x + side, (float)(level.width - 1));
    const int top = (int)siftcu_greater(patch.y, 0.0f),
              bottom = (int)siftcu_lesser(patch.y + side, (float)(level.height - 1));
    for (int x = left - left % SIFTCU_LINE_FLOATS; x <= right; x += SIFTCU_LINE_FLOATS)
        for (int y = top; y <= bottom; y++)
            __builtin_prefetch(siftcu_plane_row(level, y) + x, 0, 2);
}

int siftcu_patch_grain(const siftcu_pool *pool, int count)
{
    const int tasks = 1 + SIFTCU_TASKS_PER_THREAD * (siftcu_pool_size(pool) - 1);
    return siftcu_clamp(siftcu_divide_up(count, tasks), MIN_PATCHES_PER_TASK, SIFTCU_MAX_ORDERED);
}

void siftcu_add_to_order(siftcu_patch_order *order, const siftcu_plan *plan, siftcu_candidate point)
{
    const int level = level_of(plan, point);
    const float band =
        siftcu_lesser(siftcu_greater(point.y * ORDERED_BANDS / (float)plan->height, 0.0f), ORDERED_BANDS - 1);
    order->places[order->count++] = (uint8_t)(siftcu_min(level, ORDERED_LEVELS - 1) * ORDERED_BANDS + (int)band);
}

void siftcu_sort_order(siftcu_patch_order *order)
{
    uint16_t starts[PLACES + 1] = {0};
    for (int i = 0; i < order->count; i++)
        starts[order->places[i] + 1]++;
    for (int place = 1; place < PLACES; place++)
        starts[place] += starts[place - 1];
    for (int i = 0; i < order->count; i++)
        order->indices[starts[order->places[i]]++] = (uint16_t)i;
}
