/* What the two stages that give a warp to each keypoint share: their launch, and reading a patch. */
#ifndef SIFTCU_GPU_PATCH_CUH
#define SIFTCU_GPU_PATCH_CUH

#include "core/patch.h"
#include "gpu/kernel.cuh"

enum { PATCH_WARPS = 4, PATCH_THREADS = PATCH_WARPS * WARP };

/* A warp for each keypoint, up to a few times what the GPU holds at once. Past that, warps take several. */
static inline int patch_blocks(const siftcu_gpu_queue *queue, int keypoints)
{
    return siftcu_min(siftcu_divide_up(keypoints, PATCH_WARPS), 32 * queue->gpu->multiprocessors);
}

template <int GRID> struct patch_samples {
    static constexpr int side = GRID + 1, count = side * side, gradients = GRID * GRID;
    float values[count];
};

/* The texture unit does the bilinear reads, and repeats the border. */
template <int GRID>
DEVICE void sample_patch(patch_samples<GRID> &samples, const siftcu_gpu_frame &frame, siftcu_candidate point,
                         float angle, float spacing)
{
    const int nearest = siftcu_nearest_level(point.scale, frame.octaves[0].shape.step, frame.octave_count);
    const int level = __shfl_sync(ALL_LANES, nearest, 0);
    siftcu_patch patch =
        siftcu_place_patch(point, angle, frame.octaves[level / SIFTCU_LEVELS].shape.step, GRID, spacing);
    patch.x += 0.5f, patch.y += 0.5f; /* where a texel's centre is */

    constexpr int ROUNDS = (samples.count + WARP - 1) / WARP;
    float values[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const unsigned i = round * WARP + lane_index();
        const float column = i % samples.side, row = i / samples.side;
        values[round] =
            tex2D<float>(frame.textures[level], siftcu_patch_x(patch, column, row), siftcu_patch_y(patch, column, row));
    }
    __syncwarp();
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
        if (round * WARP + lane_index() < samples.count)
            samples.values[round * WARP + lane_index()] = values[round];
    __syncwarp();
}

/* Gradients are numbered row by row. */
template <int GRID> DEVICE siftcu_gradient gradient_at(const patch_samples<GRID> &samples, unsigned index)
{
    const float *top = samples.values + index + index / GRID, *bottom = top + samples.side;
    return siftcu_gradient_between(top[0], top[1], bottom[0], bottom[1]);
}

#endif
