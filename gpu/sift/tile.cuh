/* The detector's unit of work: 64 x 64 pixels of one octave. Tiles overlap, so that each pixel that a tile is
 * responsible for has all its neighbours there. */
#ifndef SIFTCU_GPU_TILE_CUH
#define SIFTCU_GPU_TILE_CUH

#include "gpu/kernel.cuh"

enum {
    TILE = 64,
    TILE_THREADS = 128,
    HALO = SIFTCU_GPU_BLUR_RADIUS,
    INPUT = TILE + 2 * HALO,
    ROW_PADDING = 8, /* spreads rows over the banks */
};

/* Of the top-left pixel. */
struct tile_origin {
    int octave, x, y;
};

typedef __half tile_plane[TILE][TILE + ROW_PADDING];
typedef tile_plane tile_differences[SIFTCU_DIFFERENCES];

/* 47 KiB, which every GPU has. The input is in registers before the wide Gaussians' differences overwrite it. */
struct __align__(16) tile_memory
{
    union {
        tile_differences differences;
        struct {
            tile_plane narrow_differences[SIFTCU_GPU_NARROW_GAUSSIANS - 1];
            __half input[INPUT][INPUT + ROW_PADDING];
        };
    };
    siftcu_gpu_taps taps;
};

DEVICE tile_origin locate_tile(const siftcu_gpu_frame &frame, int tile)
{
    int octave = 0;
    while (octave + 1 < frame.octave_count && tile >= frame.octaves[octave + 1].first_tile)
        octave++;
    const unsigned index = tile - frame.octaves[octave].first_tile, columns = frame.octaves[octave].tile_columns;
    return {octave, (int)(index % columns) * SIFTCU_GPU_TILE_WIDTH, (int)(index / columns) * SIFTCU_GPU_TILE_HEIGHT};
}

#endif
