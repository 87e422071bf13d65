/* Bilinear reads at many points. Fetching is a loop of its own, so that the loops on either side are vectorised. */
#include "cpu/plane.h"

#include "cpu/avx512.h"

enum { SIDE = SIFTCU_LINE_FLOATS }; /* of a square */

typedef struct footprints {
    _Alignas(SIFTCU_CACHE_LINE) int offsets[SIFTCU_MAX_READS];
    float across[SIFTCU_MAX_READS], down[SIFTCU_MAX_READS];
} footprints;

_Static_assert(SIFTCU_MAX_READS % SIFTCU_LINE_FLOATS == 0, "each array starts a cache line");

/* Volatile, or the compiler would move the offsets out of vectors, which takes longer than loading each. */
SIFTCU_INLINE int offset_of(const footprints *reads, int i)
{
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): counts are whole vectors
    return ((const volatile int *)reads->offsets)[i];
}

SIFTCU_INLINE void locate(footprints *restrict reads, siftcu_plane plane, const float *x, const float *y, int count)
{
    for (int i = 0; i < count; i++) {
        const siftcu_footprint footprint = siftcu_locate(plane, x[i], y[i]);
        reads->offsets[i] = footprint.offset;
        reads->across[i] = footprint.across;
        reads->down[i] = footprint.down;
    }
    /* Patches come in little spatial order, so many reads miss the cache. Prefetches wait for it all at once. */
#pragma GCC unroll 8
    for (int i = 0; i < count; i += 2) {
        const float *pixel = plane.pixels + offset_of(reads, i);
        __builtin_prefetch(pixel);
        __builtin_prefetch(pixel + plane.stride);
    }
}

SIFTCU_CLONED static void read_by_copies(float *samples, siftcu_plane plane, const float *x, const float *y, int count)
{
    footprints reads;
    locate(&reads, plane, x, y, count);
    float top[SIFTCU_MAX_READS][2], bottom[SIFTCU_MAX_READS][2];
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        const float *pixel = plane.pixels + offset_of(&reads, i);
        memcpy(top[i], pixel, sizeof top[i]);
        memcpy(bottom[i], pixel + plane.stride, sizeof bottom[i]);
    }
    for (int i = 0; i < count; i++)
        samples[i] = siftcu_blend(top[i][0], top[i][1], bottom[i][0], bottom[i][1], reads.across[i], reads.down[i]);
}

SIFTCU_CLONED static void read_square_by_points(float *samples, siftcu_plane plane, const float *x, const float *y)
{
    _Alignas(SIFTCU_CACHE_LINE) float all_x[SIDE * SIDE], all_y[SIDE * SIDE];
    for (int row = 0; row < SIDE; row++)
        for (int i = 0; i < SIDE; i++) {
            all_x[row * SIDE + i] = x[i];
            all_y[row * SIDE + i] = y[row];
        }
    siftcu_read_points(samples, plane, all_x, all_y, SIDE * SIDE);
}

#if SIFTCU_AVX512
enum { LEFT_PIXELS = _MM_SHUFFLE(2, 0, 2, 0), RIGHT_PIXELS = _MM_SHUFFLE(3, 1, 3, 1) };

SIFTCU_WITH_AVX512 SIFTCU_INLINE __m512d insert_pair(__m512d pairs, int place, const float *pixel)
{
    double pair;
    memcpy(&pair, pixel, sizeof pair);
    return place ? _mm512_mask_broadcastsd_pd(pairs, (__mmask8)(1 << place), _mm_set_sd(pair)) : _mm512_set1_pd(pair);
}

/* Masked loads are faster than both copies and the gather instructions. */
SIFTCU_WITH_AVX512 static void read_by_masks(float *samples, siftcu_plane plane, const float *x, const float *y,
                                             int count)
{
    footprints reads;
    locate(&reads, plane, x, y, count);
    const float *below = plane.pixels + plane.stride;
    __asm__("" : "+r"(below)); /* or the compiler would add the stride to each address */
    for (int first = 0; first < count; first += SIFTCU_LINE_FLOATS) {
        /* A shuffle takes two pairs from each quarter of two vectors in turn. */
        __m512d top[2] = {0}, bottom[2] = {0};
#pragma GCC unroll 16
        for (int i = 0; i < SIFTCU_LINE_FLOATS; i++) {
            const int half = i / 2 % 2, place = i / 4 * 2 + i % 2;
            const ptrdiff_t offset = offset_of(&reads, first + i);
            top[half] = insert_pair(top[half], place, plane.pixels + offset);
            bottom[half] = insert_pair(bottom[half], place, below + offset);
        }
        const __m512 corners[] = {_mm512_shuffle_ps((__m512)top[0], (__m512)top[1], LEFT_PIXELS),
                                  _mm512_shuffle_ps((__m512)top[0], (__m512)top[1], RIGHT_PIXELS),
                                  _mm512_shuffle_ps((__m512)bottom[0], (__m512)bottom[1], LEFT_PIXELS),
                                  _mm512_shuffle_ps((__m512)bottom[0], (__m512)bottom[1], RIGHT_PIXELS)};
#pragma omp simd
        for (int i = 0; i < SIFTCU_LINE_FLOATS; i++)
            samples[first + i] = siftcu_blend(corners[0][i], corners[1][i], corners[2][i], corners[3][i],
                                              reads.across[first + i], reads.down[first + i]);
    }
}

SIFTCU_WITH_AVX512 SIFTCU_INLINE __m512 pick(const float *pixels, __m512i indices)
{
    return _mm512_permutex2var_ps(_mm512_loadu_ps(pixels), indices, _mm512_loadu_ps(pixels + SIFTCU_LINE_FLOATS));
}

/* Every row of the square has the same columns, which are picked out of two vectors if they fit. */
SIFTCU_WITH_AVX512 static void read_square_by_shuffles(float *samples, siftcu_plane plane, const float *x,
                                                       const float *y)
{
    _Alignas(SIFTCU_CACHE_LINE) int columns[SIDE], rows[SIDE];
    float across[SIDE], down[SIDE];
#pragma omp simd
    for (int i = 0; i < SIDE; i++) {
        const siftcu_footprint column = siftcu_locate(plane, x[i], 0.0f), row = siftcu_locate(plane, 0.0f, y[i]);
        columns[i] = column.offset;
        across[i] = column.across;
        rows[i] = row.offset;
        down[i] = row.down;
    }
    if (columns[SIDE - 1] + 1 - columns[0] >= 2 * SIDE) {
        read_square_by_points(samples, plane, x, y);
        return;
    }
    const __m512i left = _mm512_sub_epi32(_mm512_load_si512(columns), _mm512_set1_epi32(columns[0]));
    const __m512i right = _mm512_add_epi32(left, _mm512_set1_epi32(1));
    for (int row = 0; row < SIDE; row++) {
        const float *top = plane.pixels + rows[row] + columns[0], *bottom = top + plane.stride;
        const __m512 corners[] = {pick(top, left), pick(top, right), pick(bottom, left), pick(bottom, right)};
#pragma omp simd
        for (int i = 0; i < SIDE; i++)
            samples[row * SIDE + i] =
                siftcu_blend(corners[0][i], corners[1][i], corners[2][i], corners[3][i], across[i], down[row]);
    }
}
#endif

void siftcu_read_points(float *samples, siftcu_plane plane, const float *x, const float *y, int count)
{
    SIFTCU_PREFER_AVX512(read_by_masks, read_by_copies)(samples, plane, x, y, count);
}

void siftcu_read_square(float *samples, siftcu_plane plane, const float *x, const float *y)
{
    SIFTCU_PREFER_AVX512(read_square_by_shuffles, read_square_by_points)(samples, plane, x, y);
}
