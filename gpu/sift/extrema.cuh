/* Finding a tile's DoG extrema. A thread takes a cell of 8 x 3 pixels, two pixels to an instruction. */
#ifndef SIFTCU_GPU_EXTREMA_CUH
#define SIFTCU_GPU_EXTREMA_CUH

#include "gpu/sift/tile.cuh"

enum {
    CELL_PAIRS = 4,
    CELL_WIDTH = 2 * CELL_PAIRS,
    CELL_HEIGHT = TILE_ROWS * TILE_COLUMNS / (TILE_THREADS * CELL_WIDTH),
    /* Extrema of so smooth a function lie further apart than a cell, so only plateaus reach this limit. It bounds
     * every later buffer, and what it drops does not depend on timing. */
    CELL_EXTREMA = SIFTCU_GPU_TILE_CANDIDATES / TILE_THREADS,
};

struct __align__(16) cell_row
{
    __half2 pairs[CELL_PAIRS];
};

/* For each level, a row's magnitudes, and the largest of them, their neighbours in scale and the threshold. */
struct row_magnitudes {
    cell_row own[SIFTCU_LEVELS], largest[SIFTCU_LEVELS];
};

/* A set of a cell's pixels is a word with the pairs' first pixels in its low half. */
DEVICE uint32_t pair_bits(int pair, int row)
{
    return 0x00010001u << (row * CELL_PAIRS + pair);
}

DEVICE row_magnitudes read_row(const tile_differences &differences, int x, int y, __half2 threshold)
{
    cell_row rows[SIFTCU_DIFFERENCES];
    for (int i = 0; i < SIFTCU_DIFFERENCES; i++)
        rows[i] = bits_as<cell_row>(*(const uint4 *)&differences[i][pixel_at(x, siftcu_clamp(y, 0, TILE_ROWS - 1))]);
    row_magnitudes row;
#pragma unroll
    for (int pair = 0; pair < CELL_PAIRS; pair++) {
        __half2 size[SIFTCU_DIFFERENCES];
        for (int i = 0; i < SIFTCU_DIFFERENCES; i++)
            size[i] = __habs2(rows[i].pairs[pair]);
        const __half2 middle = __hmax2(size[2], threshold), lower = __hmax2(middle, size[1]);
        row.largest[0].pairs[pair] = __hmax2(lower, size[0]);
        row.largest[1].pairs[pair] = __hmax2(lower, size[3]);
        row.largest[2].pairs[pair] = __hmax2(middle, __hmax2(size[3], size[4]));
        for (int level = 0; level < SIFTCU_LEVELS; level++)
            row.own[level].pairs[pair] = size[level + 1];
    }
    return row;
}

/* The pair made of one pair's second pixel and the next one's first. */
DEVICE __half2 straddle(__half2 left, __half2 right)
{
    return __halves2half2(__high2half(left), __low2half(right));
}

/* The pixels of rows[1] that no neighbour exceeds. The cells on either side are the neighbouring lanes'. */
DEVICE uint32_t find_row_peaks(const row_magnitudes *rows, int level, int row)
{
    __half2 columns[CELL_PAIRS + 2];
    for (int pair = 0; pair < CELL_PAIRS; pair++)
        columns[pair + 1] = __hmax2(__hmax2(rows[0].largest[level].pairs[pair], rows[1].largest[level].pairs[pair]),
                                    rows[2].largest[level].pairs[pair]);
    columns[0] = __shfl_up_sync(ALL_LANES, columns[CELL_PAIRS], 1);
    columns[CELL_PAIRS + 1] = __shfl_down_sync(ALL_LANES, columns[1], 1);
    uint32_t peaks = 0;
    for (int pair = 0; pair < CELL_PAIRS; pair++) {
        const __half2 *near = columns + pair;
        const __half2 largest = __hmax2(__hmax2(straddle(near[0], near[1]), straddle(near[1], near[2])), near[1]);
        peaks |= __hge2_mask(rows[1].own[level].pairs[pair], largest) & pair_bits(pair, row);
    }
    return peaks;
}

/* The cell's pixels that are the tile's own and not on the octave's border. */
DEVICE uint32_t searched_pixels(siftcu_octave octave, tile_origin origin, int x, int y)
{
    const unsigned width = siftcu_clamp(octave.width - 2 - origin.x, 0, SIFTCU_GPU_TILE_WIDTH);
    const unsigned height = siftcu_clamp(octave.height - 2 - origin.y, 0, SIFTCU_GPU_TILE_HEIGHT);
    uint32_t columns = 0, rows = 0;
    for (int i = 0; i < CELL_WIDTH; i++)
        columns |= x + i - 1u < width ? 1u << (i / 2 + i % 2 * 16) : 0;
    for (int i = 0; i < CELL_HEIGHT; i++)
        rows |= y + i - 1u < height ? 1u << i * CELL_PAIRS : 0;
    return columns * rows;
}

/* Lists, in no fixed order, the samples above `threshold` that no neighbour exceeds in magnitude. */
DEVICE void find_extrema(tile_memory &memory, siftcu_octave octave, tile_origin origin, float threshold)
{
    const int x = threadIdx.x * CELL_WIDTH % TILE_COLUMNS, y = threadIdx.x * CELL_WIDTH / TILE_COLUMNS * CELL_HEIGHT;
    row_magnitudes rows[CELL_HEIGHT + 2];
    uint32_t peaks[SIFTCU_LEVELS] = {};
#pragma unroll
    for (int i = 0; i < CELL_HEIGHT + 2; i++) {
        rows[i] = read_row(memory.differences, x, y + i - 1, __float2half2_rn(threshold));
        for (int level = 0; level < SIFTCU_LEVELS && i >= 2; level++)
            peaks[level] |= find_row_peaks(rows + i - 2, level, i - 2);
    }

    const uint32_t searched = searched_pixels(octave, origin, x, y);
    int quota = CELL_EXTREMA;
#pragma unroll
    for (int level = 0; level < SIFTCU_LEVELS; level++)
#pragma unroll 1
        for (uint32_t left = peaks[level] & searched; left && quota; left &= left - 1, quota--) {
            const int bit = __ffs(left) - 1;
            memory.extrema[atomicAdd(&memory.extremum_count, 1)] = {(uint16_t)(x + bit % CELL_PAIRS * 2 + bit / 16),
                                                                    (uint16_t)(y + bit % 16 / CELL_PAIRS),
                                                                    (uint16_t)(level + 1)};
        }
    __syncthreads();
}

#endif
