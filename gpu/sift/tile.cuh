/* The detector's unit of work: 64 x 48 pixels of one octave. Tiles overlap, so that each pixel that a tile is
 * responsible for has all its neighbours there. */
#ifndef SIFTCU_GPU_TILE_CUH
#define SIFTCU_GPU_TILE_CUH

#include "gpu/kernel.cuh"

enum {
    TILE_COLUMNS = 64,
    TILE_ROWS = SIFTCU_GPU_TILE_HEIGHT + 2,
    TILE_THREADS = 128,
    HALO = SIFTCU_GPU_BLUR_RADIUS,
    INPUT_COLUMNS = TILE_COLUMNS + 2 * HALO,
    INPUT_ROWS = TILE_ROWS + 2 * HALO,
    ROW_PADDING = 8, /* spreads the input's rows over the banks */
};

/* Of the top-left pixel. */
struct tile_origin {
    int octave, x, y;
};

typedef __half tile_plane[TILE_ROWS * TILE_COLUMNS];
typedef tile_plane tile_differences[SIFTCU_DIFFERENCES];

/* A plane has no room for padding. To spread its rows over the banks, each orders its runs of 16 pixels differently. */
DEVICE int pixel_at(int x, int y)
{
    return y * TILE_COLUMNS + (x ^ (y & 3) * 16);
}

struct __align__(2) tile_extremum
{
    uint16_t x : 6, y : 6, difference : 4;
};

/* The input is in registers before the wide Gaussians' differences overwrite it. */
struct __align__(16) tile_memory
{
    union {
        tile_differences differences;
        struct {
            tile_plane narrow_differences[SIFTCU_GPU_NARROW_GAUSSIANS - 1];
            __half input[INPUT_ROWS][INPUT_COLUMNS + ROW_PADDING];
        };
    };
    union {
        siftcu_gpu_taps taps;
        tile_extremum extrema[SIFTCU_GPU_TILE_CANDIDATES];
    };
    int extremum_count;
};
static_assert(sizeof(tile_memory) <= 32 << 10, "two blocks must fit in Turing's 64 KiB");

DEVICE tile_origin locate_tile(const siftcu_gpu_frame &frame, int tile)
{
    int octave = 0;
    while (octave + 1 < frame.octave_count && tile >= frame.octaves[octave + 1].first_tile)
        octave++;
    const unsigned index = tile - frame.octaves[octave].first_tile, columns = frame.octaves[octave].tile_columns;
    return {octave, (int)(index % columns) * SIFTCU_GPU_TILE_WIDTH, (int)(index / columns) * SIFTCU_GPU_TILE_HEIGHT};
}

#endif
