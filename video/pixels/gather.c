#include "video/pixels/orientation.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* Transposing works on bands of rows, so that the cache lines it reads are used whole. */
#define BAND 64

/* Pixel (x, y) comes from `from` + x x_step + y y_step. Inlined, so that each memcpy is one move. */
static inline __attribute__((always_inline)) void gather_sized(video_plane to, const uint8_t *from, ptrdiff_t x_step,
                                                               ptrdiff_t y_step, ptrdiff_t pixel_bytes)
{
    const int band = labs(x_step) < labs(y_step) ? to.width : BAND;
    for (int left = 0; left < to.width; left += band) {
        const int right = left + band < to.width ? left + band : to.width;
        for (int y = 0; y < to.height; y++)
            for (int x = left; x < right; x++)
                memcpy(to.pixels + y * to.stride + x * pixel_bytes, from + y * y_step + x * x_step, pixel_bytes);
    }
}

static void gather(video_plane to, const uint8_t *from, ptrdiff_t x_step, ptrdiff_t y_step, int pixel_bytes)
{
    if (pixel_bytes == 1)
        gather_sized(to, from, x_step, y_step, 1);
    else if (pixel_bytes == 2)
        gather_sized(to, from, x_step, y_step, 2);
    else if (pixel_bytes == 3)
        gather_sized(to, from, x_step, y_step, 3);
    else
        gather_sized(to, from, x_step, y_step, 4);
}

/* Holds a row to a word, and swaps the off-diagonal quarters of its 2x2, 4x4 and 8x8 squares. */
static void transpose_8x8_bytes(uint8_t *to, ptrdiff_t to_stride, const uint8_t *from, ptrdiff_t from_stride)
{
    static const uint64_t masks[] = {0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff};
    uint64_t rows[8];
    for (int i = 0; i < 8; i++) {
        memcpy(&rows[i], from + i * from_stride, 8);
        rows[i] = le64toh(rows[i]);
    }
    for (int level = 0; level < 3; level++) {
        const int span = 1 << level;
        for (int i = 0; i < 8; i++) {
            if (i & span)
                continue;
            const uint64_t difference = ((rows[i] >> (8 * span)) ^ rows[i + span]) & masks[level];
            rows[i + span] ^= difference;
            rows[i] ^= difference << (8 * span);
        }
    }
    for (int i = 0; i < 8; i++) {
        rows[i] = htole64(rows[i]);
        memcpy(to + i * to_stride, &rows[i], 8);
    }
}

/* The path of a phone's portrait video. The last square of each row and column overlaps its neighbour. */
static void transpose_bytes(video_plane to, const uint8_t *from, ptrdiff_t from_stride)
{
    for (int band = 0; band < to.width; band += BAND)
        for (int top = 0; top < to.height; top += 8)
            for (int left = band; left < band + BAND && left < to.width; left += 8) {
                const int x = left + 8 <= to.width ? left : to.width - 8;
                const int y = top + 8 <= to.height ? top : to.height - 8;
                transpose_8x8_bytes(to.pixels + y * to.stride + x, to.stride, from + x * from_stride + y, from_stride);
            }
}

/* The path of a phone held upside down. `from` is the first row's last byte. */
static void mirror_bytes(video_plane to, const uint8_t *from, ptrdiff_t from_stride)
{
    for (int y = 0; y < to.height; y++)
        for (int left = 0; left < to.width; left += 8) {
            const int x = left + 8 <= to.width ? left : to.width - 8;
            uint64_t word;
            memcpy(&word, from + y * from_stride - x - 7, 8);
            word = __builtin_bswap64(word);
            memcpy(to.pixels + y * to.stride + x, &word, 8);
        }
}

/* The path of a camera's packed frames. Inlined, so that the constant step lets the loop be vectorised. */
static inline __attribute__((always_inline)) void pick_bytes(video_plane to, video_samples from, ptrdiff_t step)
{
    for (int y = 0; y < to.height; y++) {
        uint8_t *restrict row = to.pixels + y * to.stride;
        const uint8_t *restrict samples = from.first + y * from.y_step;
        for (int x = 0; x < to.width; x++)
            row[x] = samples[x * step];
    }
}

void video_gather(video_plane to, video_samples from)
{
    if (from.y_step == -1) { /* transposing reads each stored row forwards */
        from.first -= to.height - 1;
        from.y_step = 1;
        to.pixels += (to.height - 1) * to.stride;
        to.stride = -to.stride;
    }
    const bool plain = from.bytes == 1 && to.width >= 8 && to.height >= 8;
    if (from.x_step == from.bytes) {
        for (int y = 0; y < to.height; y++)
            memcpy(to.pixels + y * to.stride, from.first + y * from.y_step, (size_t)to.width * from.bytes);
    } else if (plain && from.y_step == 1) {
        transpose_bytes(to, from.first, from.x_step);
    } else if (plain && from.x_step == -1) {
        mirror_bytes(to, from.first, from.y_step);
    } else if (plain && from.x_step == 2) {
        pick_bytes(to, from, 2);
    } else if (plain && from.x_step == 4) {
        pick_bytes(to, from, 4);
    } else {
        gather(to, from.first, from.x_step, from.y_step, from.bytes);
    }
}
