/* The detector's unit of work: 64 x 64 pixels of one octave. Tiles overlap, so that each pixel that a tile is
 * responsible for has all its neighbours there. */
#ifndef SIFTCU_GPU_TILE_CUH
#define SIFTCU_GPU_TILE_CUH

#include "gpu/kernel.cuh"

enum {
    TILE = 64,
    TILE_THREADS = 128,
    APRON = 16, /* the widest blur's radius */
    INPUT = TILE + 2 * APRON,
    ROW_PADDING = 8, /* spreads rows over the banks */
};

struct tile_place {
    int octave, x, y;
};

typedef __half tile_differences[SIFTCU_DIFFERENCES][TILE][TILE + ROW_PADDING];

/* 45 KiB, which every GPU has. The input is in registers before the first difference is written. */
union __align__(16) tile_memory
{
    __half input[INPUT][INPUT + ROW_PADDING];
    tile_differences differences;
};

DEVICE tile_place place_tile(const siftcu_gpu_frame &frame, int tile)
{
    int octave = 0;
    while (octave + 1 < frame.octave_count && tile >= frame.octaves[octave + 1].first_tile)
        octave++;
    const unsigned index = tile - frame.octaves[octave].first_tile, columns = frame.octaves[octave].tile_columns;
    return {octave, (int)(index % columns) * SIFTCU_GPU_TILE_WIDTH, (int)(index / columns) * SIFTCU_GPU_TILE_HEIGHT};
}

#endif
