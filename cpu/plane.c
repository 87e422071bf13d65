/* Bilinear reads at many points. Fetching is a loop of its own, so that the loops on either side are vectorised. */
#include "cpu/plane.h"

#include "cpu/avx512.h"

typedef struct footprints {
    _Alignas(SIFTCU_CACHE_LINE) int offsets[SIFTCU_MAX_READS];
    float across[SIFTCU_MAX_READS], down[SIFTCU_MAX_READS];
    float top[SIFTCU_MAX_READS][2], bottom[SIFTCU_MAX_READS][2];
} footprints;

_Static_assert(SIFTCU_MAX_READS % SIFTCU_LINE_FLOATS == 0, "each array starts a cache line");

/* Volatile, or the compiler would move the offsets out of vectors, which takes longer than loading each. */
SIFTCU_INLINE const float *top_left(siftcu_plane plane, const footprints *reads, int i)
{
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): counts are whole vectors
    return plane.pixels + ((const volatile int *)reads->offsets)[i];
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
        const float *pixel = top_left(plane, reads, i);
        __builtin_prefetch(pixel);
        __builtin_prefetch(pixel + plane.stride);
    }
}

SIFTCU_INLINE void interpolate(float *restrict samples, const footprints *reads, int count)
{
    for (int i = 0; i < count; i++)
        samples[i] = siftcu_blend(reads->top[i][0], reads->top[i][1], reads->bottom[i][0], reads->bottom[i][1],
                                  reads->across[i], reads->down[i]);
}

SIFTCU_CLONED static void read_by_copies(float *samples, siftcu_plane plane, const float *x, const float *y, int count)
{
    footprints reads;
    locate(&reads, plane, x, y, count);
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        const float *pixel = top_left(plane, &reads, i);
        memcpy(reads.top[i], pixel, sizeof reads.top[i]);
        memcpy(reads.bottom[i], pixel + plane.stride, sizeof reads.bottom[i]);
    }
    interpolate(samples, &reads, count);
}

#if SIFTCU_AVX512
enum { VECTOR_PAIRS = SIFTCU_LINE_FLOATS / 2 };

SIFTCU_WITH_AVX512 SIFTCU_INLINE __m512d insert_pair(__m512d pairs, int place, const float *pixel)
{
    double pair;
    memcpy(&pair, pixel, sizeof pair);
    return _mm512_mask_broadcastsd_pd(pairs, (__mmask8)(1 << place), _mm_set_sd(pair));
}

/* Masked loads are faster than both copies and the gather instructions. */
SIFTCU_WITH_AVX512 static void read_by_masks(float *samples, siftcu_plane plane, const float *x, const float *y,
                                             int count)
{
    footprints reads;
    locate(&reads, plane, x, y, count);
    for (int first = 0; first < count; first += VECTOR_PAIRS) {
        __m512d top = _mm512_setzero_pd(), bottom = top;
#pragma GCC unroll 8
        for (int i = 0; i < VECTOR_PAIRS; i++) {
            const float *pixel = top_left(plane, &reads, first + i);
            top = insert_pair(top, i, pixel);
            bottom = insert_pair(bottom, i, pixel + plane.stride);
        }
        _mm512_store_pd(reads.top[first], top);
        _mm512_store_pd(reads.bottom[first], bottom);
    }
    interpolate(samples, &reads, count);
}
#endif

void siftcu_read_points(float *samples, siftcu_plane plane, const float *x, const float *y, int count)
{
    SIFTCU_PREFER_AVX512(read_by_masks, read_by_copies)(samples, plane, x, y, count);
}
