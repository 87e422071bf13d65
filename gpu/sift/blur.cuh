/* A tile's six Gaussians and their differences, on tensor cores.
 *
 * A warp takes a strip 16 pixels wide, and holds the strip's input in registers for three Gaussians at a time. A pass
 * of a blur is a product with a banded matrix. The pass across leaves its result transposed, in just the registers
 * where the pass down needs its operand, so nothing goes through memory between them. Sums and differences are single
 * precision. */
#ifndef SIFTCU_GPU_BLUR_CUH
#define SIFTCU_GPU_BLUR_CUH

#include "gpu/sift/tile.cuh"
#include "gpu/tensor.cuh"

#include <cuda_pipeline.h>

enum { STRIP = 16, STRIP_BLOCKS = TILE_ROWS / 8 }; /* the 16 x 8 of a tensor-core product */

/* Threads copy runs of four pixels, which is all the alignment that a tile has. */
DEVICE void load_tile(tile_memory &memory, const siftcu_gpu_octave &octave, tile_origin origin)
{
    constexpr int RUN = 4, RUNS_ACROSS = 8, ROWS = TILE_THREADS / RUNS_ACROSS;
    const int width = octave.shape.width, height = octave.shape.height;
    const int first_column = threadIdx.x % RUNS_ACROSS * RUN, first_row = threadIdx.x / RUNS_ACROSS;
    const bool clear_of_sides = origin.x >= HALO && origin.x + TILE_COLUMNS + HALO <= width;
#pragma unroll
    for (int rows = 0; rows < INPUT_ROWS; rows += ROWS) {
        const int y = siftcu_clamp(origin.y - HALO + first_row + rows, 0, height - 1);
        const uint16_t *source_row = octave.base + y * octave.pitch;
#pragma unroll
        for (int columns = 0; columns < INPUT_COLUMNS; columns += RUNS_ACROSS * RUN) {
            const int x = origin.x - HALO + first_column + columns;
            const int from = clear_of_sides ? x : siftcu_clamp(x, 0, (width - 1) / RUN * RUN);
            __pipeline_memcpy_async(&memory.input[first_row + rows][first_column + columns], source_row + from,
                                    RUN * sizeof(__half));
        }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    if (clear_of_sides)
        return;

    if (threadIdx.x < INPUT_ROWS) {
        __half *row = memory.input[threadIdx.x];
        const int first = max(HALO - origin.x, 0), last = min(HALO + width - 1 - origin.x, INPUT_COLUMNS - 1);
        const __half left = row[first], right = row[last];
        for (int column = 0; column < first; column++)
            row[column] = left;
        for (int column = last + 1; column < INPUT_COLUMNS; column++)
            row[column] = right;
    }
    __syncthreads();
}

DEVICE void load_taps(tile_memory &memory, const siftcu_gpu_taps &taps)
{
    if (threadIdx.x < sizeof taps / sizeof(uint4))
        __pipeline_memcpy_async((uint4 *)&memory.taps + threadIdx.x, (const uint4 *)&taps + threadIdx.x, sizeof(uint4));
}

/* A strip and RADIUS pixels around it, in blocks of 8 x 8. A row of blocks takes `products` products to blur. */
template <int RADIUS> struct strip_input {
    static constexpr int products = 1 + RADIUS / 8, rows = STRIP_BLOCKS + RADIUS / 4;
    uint32_t blocks[rows][2 * products];
};

template <int RADIUS> DEVICE strip_input<RADIUS> load_strip(const tile_memory &memory)
{
    const int row = HALO - RADIUS + lane_index() % 8 + lane_index() / 16 * 8;
    const int column = HALO - RADIUS + warp_index() * STRIP + (lane_index() & 8);
    strip_input<RADIUS> input;
#pragma unroll
    for (int y = 0; y < input.rows; y += 2)
#pragma unroll
        for (int x = 0; x < 2 * input.products; x += 2) {
            const uint4 blocks = load_blocks(&memory.input[8 * y + row][8 * x + column]);
            input.blocks[y][x] = blocks.x;
            input.blocks[y][x + 1] = blocks.y;
            input.blocks[y + 1][x] = blocks.z;
            input.blocks[y + 1][x + 1] = blocks.w;
        }
    return input;
}

/* The banded matrix, for a lane whose two rows are to give the strip's pixels `upper` and `lower`. The reads are
 * volatile because some repeat, and the compiler would then copy registers before every product instead. */
template <int PRODUCTS> DEVICE void load_band(uint4 (&band)[PRODUCTS], const uint32_t *tap_pairs, int upper, int lower)
{
    for (int i = 0; i < PRODUCTS; i++) {
        const volatile uint32_t *pairs = tap_pairs + 2 * HALO - 8 * (PRODUCTS - 1) + 16 * i + lane_index() % 4 * 2;
        band[i] = {pairs[-upper], pairs[-lower], pairs[8 - upper], pairs[8 - lower]};
    }
}

/* Takes a row of blocks to its middle two. */
template <int PRODUCTS> DEVICE void blur_blocks(float (&out)[4], const uint4 (&band)[PRODUCTS], const uint32_t *blocks)
{
    out[0] = out[1] = out[2] = out[3] = 0.0f;
    for (int i = 0; i < PRODUCTS; i++)
        multiply_halves(out, band[i], blocks[2 * i], blocks[2 * i + 1]);
}

/* A lane gets four neighbouring pixels, from column 4 (lane % 4), in every eighth row from lane / 4. They are
 * neighbours because the pass across interleaves its columns, two for the first pair and then two for the second. */
template <int RADIUS>
DEVICE void blur_strip(float4 (&gaussian)[STRIP_BLOCKS], const strip_input<RADIUS> &input, const uint32_t *tap_pairs)
{
    typedef strip_input<RADIUS> shape;
    const int group = lane_index() / 4, interleaved = group / 2 * 4 + group % 2;
    uint4 band[shape::products];
    uint32_t first_pairs[shape::rows], second_pairs[shape::rows];
    load_band(band, tap_pairs, interleaved, interleaved + 2);
#pragma unroll
    for (int y = 0; y < shape::rows; y++) {
        float blurred[4];
        blur_blocks(blurred, band, input.blocks[y]);
        first_pairs[y] = pack_halves(blurred[0], blurred[1]);
        second_pairs[y] = pack_halves(blurred[2], blurred[3]);
    }
    load_band(band, tap_pairs, group, group + 8);
#pragma unroll
    for (int y = 0; y < STRIP_BLOCKS; y += 2) {
        float first[4], second[4];
        blur_blocks(first, band, first_pairs + y);
        blur_blocks(second, band, second_pairs + y);
        gaussian[y] = {first[0], first[1], second[0], second[1]};
        gaussian[y + 1] = {first[2], first[3], second[2], second[3]};
    }
}

DEVICE void write_run(tile_plane &plane, int block, float a, float b, float c, float d)
{
    __half *run = &plane[pixel_at(threadIdx.x / WARP * STRIP + lane_index() % 4 * 4, lane_index() / 4)];
    *(uint2 *)(run + 8 * block * TILE_COLUMNS) = {pack_halves(a, b), pack_halves(c, d)};
}

/* Replaces Gaussian `index` - 1 with the next, and writes their difference. */
template <int RADIUS>
DEVICE void next_gaussian(float4 (&gaussian)[STRIP_BLOCKS], int index, const strip_input<RADIUS> &input,
                          tile_memory &memory)
{
    float4 next[STRIP_BLOCKS];
    blur_strip(next, input, memory.taps.pairs[index]);
#pragma unroll
    for (int i = 0; i < STRIP_BLOCKS; i++) {
        const float4 a = gaussian[i], b = next[i];
        gaussian[i] = b;
        write_run(memory.differences[index - 1], i, b.x - a.x, b.y - a.y, b.z - a.z, b.w - a.w);
    }
}

/* Writes the tile's own part of the octave's levels, given the last of them. Strips are too narrow to write memory
 * quickly, so this goes by rows, and takes the other two levels from the differences. */
DEVICE void store_levels(const siftcu_gpu_octave &octave, tile_origin origin, const tile_plane &last_level,
                         const tile_differences &differences)
{
    struct __align__(8) run
    {
        __half2 left, right;
    };
    constexpr int RUNS = TILE_COLUMNS / 4, ROWS = TILE_THREADS / RUNS;
    const int column = threadIdx.x % RUNS * 4, height = min(SIFTCU_GPU_TILE_HEIGHT, octave.shape.height - origin.y);
    if (column >= SIFTCU_GPU_TILE_WIDTH || origin.x + column >= octave.shape.width)
        return;
    const size_t plane = octave.plane / 4, rows_apart = ROWS * octave.pitch / 4;
    int row = threadIdx.x / RUNS, at = pixel_at(column, row);
#pragma unroll 2
    for (run *out = (run *)(octave.levels + (origin.y + row) * octave.pitch + origin.x + column); row < height;
         row += ROWS, at += ROWS * TILE_COLUMNS, out += rows_apart) {
        const run last = *(const run *)&last_level[at];
        const run upper = *(const run *)&differences[2][at], lower = *(const run *)&differences[1][at];
        *(uint2 *)out =
            bits_as<uint2>(run{last.left - (upper.left + lower.left), last.right - (upper.right + lower.right)});
        *(uint2 *)(out + plane) = bits_as<uint2>(run{last.left - upper.left, last.right - upper.right});
        *(uint2 *)(out + 2 * plane) = bits_as<uint2>(last);
    }
}

/* Leaves the differences in `memory`, and the levels in the octave. */
DEVICE void build_scale_space(tile_memory &memory, const siftcu_gpu_frame &frame, tile_origin origin)
{
    static_assert(SIFTCU_LEVELS == 3 && SIFTCU_GPU_NARROW_GAUSSIANS == 3);
    const siftcu_gpu_octave &octave = frame.octaves[origin.octave];
    load_taps(memory, frame.tables->taps[origin.octave]);
    load_tile(memory, octave, origin);

    float4 gaussian[STRIP_BLOCKS];
    const auto narrow = load_strip<HALO / 2>(memory);
    blur_strip(gaussian, narrow, memory.taps.pairs[0]);
    next_gaussian(gaussian, 1, narrow, memory);
    next_gaussian(gaussian, 2, narrow, memory);
    const auto wide = load_strip<HALO>(memory);
    __syncthreads();

    next_gaussian(gaussian, 3, wide, memory);
    tile_plane &last_level = memory.differences[4]; /* borrowed until Gaussian 5 */
#pragma unroll
    for (int i = 0; i < STRIP_BLOCKS; i++)
        write_run(last_level, i, gaussian[i].x, gaussian[i].y, gaussian[i].z, gaussian[i].w);
    __syncthreads();

    store_levels(octave, origin, last_level, memory.differences);
    next_gaussian(gaussian, 4, wide, memory);
    __syncthreads();

    next_gaussian(gaussian, 5, wide, memory);
    __syncthreads();
}

#endif
