/* What the two stages that give a warp to each keypoint share: their launch, and reading a patch. */
#ifndef SIFTCU_GPU_PATCH_CUH
#define SIFTCU_GPU_PATCH_CUH

#include "core/sift/patch.h"
#include "gpu/kernel.cuh"

enum {
    PATCH_WARPS = 4,
    PATCH_THREADS = PATCH_WARPS * WARP,
    PATCH_RESIDENT_BLOCKS = 8, /* on a multiprocessor: 32 warps hide the texture reads, and leave each 64 registers */
    PATCH_WAVES = 4,           /* of resident blocks in a grid, which evens out their load */
};

/* A warp for each keypoint, up to a few times what the GPU holds at once. Past that, warps take several. */
static inline int patch_blocks(const siftcu_gpu_queue *queue, int keypoints)
{
    return siftcu_min(siftcu_divide_up(keypoints, PATCH_WARPS),
                      PATCH_WAVES * PATCH_RESIDENT_BLOCKS * queue->gpu->multiprocessors);
}

/* A gradient has the number of the sample at its top left. So each row's last number stands for none, but a lane's
 * addresses differ only by constants. */
template <int GRID> struct patch_samples {
    static constexpr int side = GRID + 1, gradients = GRID * side - 1;
    float values[side * side];
};

/* The texture unit does the bilinear reads, and repeats the border. The warp covers 8 x 4 samples at a time. */
template <int GRID>
DEVICE void sample_patch(patch_samples<GRID> &samples, const siftcu_gpu_frame &frame, siftcu_candidate point,
                         float angle, float spacing)
{
    const int nearest = siftcu_nearest_level(point.scale, frame.octaves[0].shape.step, frame.octave_count);
    const int level = __shfl_sync(ALL_LANES, nearest, 0);
    siftcu_patch patch =
        siftcu_place_patch(point, angle, frame.octaves[level / SIFTCU_LEVELS].shape.step, GRID, spacing);
    const int column = lane_index() % 8, row = lane_index() / 8;
    const float x = siftcu_patch_x(patch, column, row), y = siftcu_patch_y(patch, column, row);
    patch.x = x + 0.5f; /* a texel's centre is at a half */
    patch.y = y + 0.5f;

    constexpr int SIDE = GRID + 1, ACROSS = (SIDE + 7) / 8, ROUNDS = ACROSS * ((SIDE + 3) / 4);
    float values[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const int columns = round % ACROSS * 8, rows = round / ACROSS * 4;
        if (column + columns < SIDE && row + rows < SIDE)
            values[round] = tex2D<float>(frame.textures[level], siftcu_patch_x(patch, columns, rows),
                                         siftcu_patch_y(patch, columns, rows));
    }
    __syncwarp();
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        const int columns = round % ACROSS * 8, rows = round / ACROSS * 4;
        if (column + columns < SIDE && row + rows < SIDE)
            (samples.values + row * SIDE + column)[rows * SIDE + columns] = values[round];
    }
    __syncwarp();
}

/* This lane's gradient, of the 32 from `first`. Past the last, it is zero. */
template <int GRID> DEVICE siftcu_gradient gradient_at(const patch_samples<GRID> &samples, int first)
{
    if (first + lane_index() >= samples.gradients)
        return {};
    const float *top = samples.values + lane_index() + first, *bottom = top + samples.side;
    return siftcu_gradient_between(top[0], top[1], bottom[0], bottom[1]);
}

#endif
