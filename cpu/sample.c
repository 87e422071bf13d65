#include "cpu/sample.h"

/* Bilinear samples in the making. Fetching is a loop of its own, so that the loops on either side are vectorised. */
typedef struct footprints {
    int offsets[SIFTCU_PATCH_FLOATS]; /* of the top-left pixel */
    float across[SIFTCU_PATCH_FLOATS], down[SIFTCU_PATCH_FLOATS];
    float top[SIFTCU_PATCH_FLOATS][2], bottom[SIFTCU_PATCH_FLOATS][2];
} footprints;

SIFTCU_INLINE void locate(footprints *restrict reads, siftcu_plane level, siftcu_patch patch, int side, int count)
{
    const float per_row = 1.0f / (float)side;
    for (int i = 0; i < count; i++) {
        const float row = (float)(int)(((float)i + 0.5f) * per_row), column = (float)i - row * (float)side;
        const siftcu_footprint footprint =
            siftcu_locate(level, siftcu_patch_x(patch, column, row), siftcu_patch_y(patch, column, row));
        reads->offsets[i] = footprint.offset;
        reads->across[i] = footprint.across;
        reads->down[i] = footprint.down;
    }
}

SIFTCU_INLINE void fetch(footprints *restrict reads, siftcu_plane level, int count)
{
    /* Keypoints come in no spatial order, so most of these miss the cache. Prefetches wait for it all at once. */
    for (int i = 0; i < count; i += 2) {
        __builtin_prefetch(level.pixels + reads->offsets[i]);
        __builtin_prefetch(level.pixels + reads->offsets[i] + level.stride);
    }
    for (int i = 0; i < count; i++) {
        const float *pixel = level.pixels + reads->offsets[i];
        memcpy(reads->top[i], pixel, sizeof reads->top[i]);
        memcpy(reads->bottom[i], pixel + level.stride, sizeof reads->bottom[i]);
    }
}

SIFTCU_INLINE void interpolate(float *restrict samples, const footprints *reads, int count)
{
    for (int i = 0; i < count; i++)
        samples[i] = siftcu_blend(reads->top[i][0], reads->top[i][1], reads->bottom[i][0], reads->bottom[i][1],
                                  reads->across[i], reads->down[i]);
}

SIFTCU_CLONED static void sample_patch(siftcu_gradients *restrict gradients, siftcu_plane level, siftcu_patch patch,
                                       int side)
{
    _Alignas(SIFTCU_CACHE_LINE) footprints reads;
    _Alignas(SIFTCU_CACHE_LINE) float samples[SIFTCU_PATCH_FLOATS + SIFTCU_LINE_FLOATS];
    const int sample_count = siftcu_whole_vectors(side * side),
              gradient_count = siftcu_whole_vectors(side * (side - 1));
    locate(&reads, level, patch, side, sample_count);
    fetch(&reads, level, sample_count);
    interpolate(samples, &reads, sample_count);
    memset(samples + sample_count, 0, SIFTCU_CACHE_LINE);
    for (int i = 0; i < gradient_count; i++) {
        const siftcu_gradient gradient =
            siftcu_gradient_between(samples[i], samples[i + 1], samples[i + side], samples[i + side + 1]);
        gradients->magnitudes[i] = gradient.magnitude;
        gradients->turns[i] = gradient.turns;
    }
}

void siftcu_sample_gradients(siftcu_gradients *gradients, const siftcu_pyramid *pyramid, siftcu_candidate point,
                             float angle, int grid, float spacing)
{
    const siftcu_plan *plan = pyramid->plan;
    const int level = siftcu_nearest_level(point.scale, plan->octaves[0].step, plan->octave_count);
    const siftcu_patch patch =
        siftcu_place_patch(point, angle, plan->octaves[level / SIFTCU_LEVELS].step, grid, spacing);
    sample_patch(gradients, siftcu_pyramid_level(pyramid, level), patch, grid + 1);
}
