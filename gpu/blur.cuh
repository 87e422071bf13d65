/* A tile's six Gaussians and their differences, on tensor cores.
 *
 * A warp takes a strip 16 pixels wide, and holds the strip's input in registers for all six. A pass of a blur is a
 * product with a banded matrix. The pass across leaves its result transposed, in just the registers where the pass
 * down needs its operand, so nothing goes through memory between them. Sums and differences are single precision. */
#ifndef SIFTCU_GPU_BLUR_CUH
#define SIFTCU_GPU_BLUR_CUH

#include "gpu/tensor.cuh"
#include "gpu/tile.cuh"

#include <cuda_pipeline.h>

enum { STRIP = 16, PRODUCTS = SIFTCU_GPU_BLUR_PRODUCTS, INPUT_BLOCKS = INPUT / 8 };

/* Blocks of 8 x 8 pixels, by row and then column. */
typedef uint32_t strip_input[INPUT_BLOCKS][2 * PRODUCTS];

/* Threads copy runs of four pixels, which is all the alignment that a tile has. */
DEVICE void load_tile(tile_memory &memory, const siftcu_gpu_octave &octave, tile_place place)
{
    constexpr int RUN = 4, RUNS_ACROSS = 8, ROWS = TILE_THREADS / RUNS_ACROSS;
    const int width = octave.shape.width, height = octave.shape.height;
    const int first_column = threadIdx.x % RUNS_ACROSS * RUN, first_row = threadIdx.x / RUNS_ACROSS;
    const bool clear_of_sides = place.x >= APRON && place.x + TILE + APRON <= width;
#pragma unroll
    for (int rows = 0; rows < INPUT; rows += ROWS) {
        const int y = siftcu_clamp(place.y - APRON + first_row + rows, 0, height - 1);
        const uint16_t *line = octave.base + y * octave.pitch;
#pragma unroll
        for (int columns = 0; columns < INPUT; columns += RUNS_ACROSS * RUN) {
            const int x = place.x - APRON + first_column + columns;
            const int from = clear_of_sides ? x : siftcu_clamp(x, 0, (width - 1) / RUN * RUN);
            __pipeline_memcpy_async(&memory.input[first_row + rows][first_column + columns], line + from,
                                    RUN * sizeof(__half));
        }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    if (clear_of_sides)
        return;

    if (threadIdx.x < INPUT) {
        __half *row = memory.input[threadIdx.x];
        const int first = max(APRON - place.x, 0), last = min(APRON + width - 1 - place.x, INPUT - 1);
        const __half left = row[first], right = row[last];
        for (int column = 0; column < first; column++)
            row[column] = left;
        for (int column = last + 1; column < INPUT; column++)
            row[column] = right;
    }
    __syncthreads();
}

DEVICE void load_strip(strip_input &input, const tile_memory &memory, int strip_x)
{
    const int row = lane_index() % 8 + lane_index() / 16 * 8, column = strip_x + (lane_index() & 8);
#pragma unroll
    for (int y = 0; y < INPUT_BLOCKS; y += 2)
#pragma unroll
        for (int x = 0; x < 2 * PRODUCTS; x += 2) {
            const uint4 blocks = load_blocks(&memory.input[8 * y + row][8 * x + column]);
            input[y][x] = blocks.x, input[y][x + 1] = blocks.y;
            input[y + 1][x] = blocks.z, input[y + 1][x + 1] = blocks.w;
        }
}

struct blur_pass {
    uint4 taps[PRODUCTS];
};

DEVICE blur_pass load_pass(const siftcu_gpu_operand *operands)
{
    blur_pass pass;
    for (int i = 0; i < PRODUCTS; i++)
        pass.taps[i] = __ldg(&operands[i].lanes[lane_index()]);
    return pass;
}

/* Takes six blocks in a line to the middle two. */
DEVICE void blur_blocks(float (&out)[4], const blur_pass &pass, const uint32_t *blocks)
{
    out[0] = out[1] = out[2] = out[3] = 0.0f;
    for (int i = 0; i < PRODUCTS; i++)
        multiply_halves(out, pass.taps[i], blocks[2 * i], blocks[2 * i + 1]);
}

/* A lane gets four neighbouring pixels, from column 4 (lane % 4), in every eighth row from lane / 4. */
DEVICE void blur_strip(float4 (&gaussian)[TILE / 8], const strip_input &input, const siftcu_gpu_blur &blur)
{
    const blur_pass across = load_pass(blur.across), down = load_pass(blur.down);
    uint32_t first_pairs[INPUT_BLOCKS], second_pairs[INPUT_BLOCKS];
#pragma unroll
    for (int y = 0; y < INPUT_BLOCKS; y++) {
        float blurred[4];
        blur_blocks(blurred, across, input[y]);
        first_pairs[y] = pack_halves(blurred[0], blurred[1]);
        second_pairs[y] = pack_halves(blurred[2], blurred[3]);
    }
#pragma unroll
    for (int y = 0; y < TILE / 8; y += 2) {
        float first[4], second[4];
        blur_blocks(first, down, first_pairs + y);
        blur_blocks(second, down, second_pairs + y);
        gaussian[y] = {first[0], first[1], second[0], second[1]};
        gaussian[y + 1] = {first[2], first[3], second[2], second[3]};
    }
}

/* Leaves the differences in `memory`, and the tile's own part of the three levels in the octave. */
DEVICE void build_scale_space(tile_memory &memory, const siftcu_gpu_frame &frame, tile_place place)
{
    const siftcu_gpu_octave &octave = frame.octaves[place.octave];
    const int strip_x = warp_index() * STRIP;
    strip_input input;
    load_tile(memory, octave, place);
    load_strip(input, memory, strip_x);
    __syncthreads();

    const int column = strip_x + lane_index() % 4 * 4, row = lane_index() / 4;
    const bool own_column = column < SIFTCU_GPU_TILE_WIDTH && place.x + column < octave.shape.width;
    const int own_rows = own_column ? min(SIFTCU_GPU_TILE_HEIGHT, octave.shape.height - place.y) - row : 0;
    uint16_t *level = octave.levels + (place.y + row) * octave.pitch + place.x + column;

    float4 finer[TILE / 8];
    blur_strip(finer, input, frame.tables->blurs[place.octave][0]);
#pragma unroll 1
    for (int gaussian = 1; gaussian < SIFTCU_GAUSSIANS; gaussian++, level += octave.plane) {
        float4 coarser[TILE / 8];
        blur_strip(coarser, input, frame.tables->blurs[place.octave][gaussian]);
#pragma unroll
        for (int i = 0; i < TILE / 8; i++) {
            const float4 a = finer[i], b = finer[i] = coarser[i];
            *(uint2 *)&memory.differences[gaussian - 1][row + 8 * i][column] = {pack_halves(b.x - a.x, b.y - a.y),
                                                                                pack_halves(b.z - a.z, b.w - a.w)};
            if (gaussian <= SIFTCU_LEVELS && 8 * i < own_rows)
                *(uint2 *)(level + 8 * i * octave.pitch) = {pack_halves(b.x, b.y), pack_halves(b.z, b.w)};
        }
    }
    __syncthreads();
}

#endif
