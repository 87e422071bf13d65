/* The Gaussians of a doubled octave, each straight from the picture. Doubling and blurring together are two filters on
 * the picture's own pixels, one for the even rows or columns and one for the odd, with half the taps of the blur. */
#include "cpu/enlarge.h"

#include "core/sift/plan.h"
#include "cpu/avx512.h"

/* Calls step(..., radius) with a constant, as in cpu/blur.c. */
#define WITH_RADIUS(radius, step, ...)                                                                                 \
    ((radius) <= 3   ? step(__VA_ARGS__, 3)                                                                            \
     : (radius) <= 4 ? step(__VA_ARGS__, 4)                                                                            \
     : (radius) <= 5 ? step(__VA_ARGS__, 5)                                                                            \
     : (radius) <= 6 ? step(__VA_ARGS__, 6)                                                                            \
     : (radius) <= 7 ? step(__VA_ARGS__, 7)                                                                            \
                     : step(__VA_ARGS__, SIFTCU_MAX_ENLARGING_RADIUS))

enum { SOURCE_ROWS = SIFTCU_BAND / 2 };

/* Doubling spreads a pixel over three, by a half, one and a half. */
void siftcu_plan_enlarging(siftcu_enlarging *filter, float sigma, int blur_radius)
{
    float blur[2 * SIFTCU_MAX_ENLARGING_RADIUS + 2] = {0};
    *filter = (siftcu_enlarging){.radius = siftcu_min(blur_radius / 2 + 1, SIFTCU_MAX_ENLARGING_RADIUS)};
    siftcu_gaussian_taps(blur, 2 * filter->radius - 1, sigma);
    filter->even[0] = blur[0] + blur[1];
    for (int i = 1; i <= 2 * filter->radius; i++)
        (i % 2 ? filter->odd : filter->even)[i / 2] = blur[i] + 0.5f * (blur[i - 1] + blur[i + 1]);
}

/* Halfway between middle[0] and middle[1]. */
SIFTCU_INLINE float convolve_between(const float *middle, const float *taps, int radius)
{
    float sum = 0.0f;
#pragma GCC unroll 16
    for (int i = 0; i < radius; i++)
        sum += taps[i] * (middle[-i] + middle[i + 1]);
    return sum;
}

SIFTCU_INLINE void convolve_down(siftcu_plane lines, const float *const *rows, siftcu_enlarging filter, int radius)
{
    SIFTCU_INDEPENDENT_ITERATIONS
    for (ptrdiff_t x = 0; x < siftcu_whole_vectors(lines.width); x++) {
        float column[SOURCE_ROWS + 2 * SIFTCU_MAX_ENLARGING_RADIUS];
#pragma GCC unroll 32
        for (int i = 0; i < SOURCE_ROWS + 2 * radius; i++)
            column[i] = rows[i - radius][x];
#pragma GCC unroll 8
        for (int i = 0; i < SOURCE_ROWS; i++) {
            siftcu_plane_row(lines, 2 * i)[x] = siftcu_convolve(column + radius + i, filter.even, radius);
            siftcu_plane_row(lines, 2 * i + 1)[x] = convolve_between(column + radius + i, filter.odd, radius);
        }
    }
}

SIFTCU_CLONED static void enlarge_down(siftcu_plane lines, const float *const *rows, const siftcu_enlarging *filter)
{
    WITH_RADIUS(filter->radius, convolve_down, lines, rows, *filter);
}

void siftcu_enlarge_down(siftcu_plane lines, siftcu_plane grey, int first, const siftcu_enlarging *filter)
{
    const float *rows[SOURCE_ROWS + 2 * SIFTCU_MAX_ENLARGING_RADIUS];
    for (int i = 0; i < SOURCE_ROWS + 2 * SIFTCU_MAX_ENLARGING_RADIUS; i++)
        rows[i] = siftcu_plane_row(grey, siftcu_clamp(first / 2 + i - SIFTCU_MAX_ENLARGING_RADIUS, 0, grey.height - 1));
    enlarge_down(lines, rows + SIFTCU_MAX_ENLARGING_RADIUS, filter);
}

SIFTCU_INLINE void convolve_across(float *restrict out, const float *line, int width, siftcu_enlarging filter,
                                   int radius)
{
    for (ptrdiff_t x = 0; x < siftcu_whole_vectors(width); x++) {
        out[2 * x] = siftcu_convolve(line + x, filter.even, radius);
        out[2 * x + 1] = convolve_between(line + x, filter.odd, radius);
    }
}

SIFTCU_CLONED static void enlarge_across_by_loads(float *restrict out, const float *line, int width,
                                                  const siftcu_enlarging *filter)
{
    WITH_RADIUS(filter->radius, convolve_across, out, line, width, *filter);
}

#if SIFTCU_AVX512
/* Half the neighbours come by shifts, as in cpu/blur.c. */
SIFTCU_WITH_AVX512 SIFTCU_INLINE void convolve_by_shifts(float *restrict out, const float *line, int width,
                                                         siftcu_enlarging filter, int radius)
{
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(SIFTCU_LINE_FLOATS / 2));
    for (ptrdiff_t x = 0; x < width; x += SIFTCU_LINE_FLOATS) {
        const __m512 left = _mm512_load_ps(line + x - SIFTCU_LINE_FLOATS), middle = _mm512_load_ps(line + x);
        __m512 even = _mm512_setzero_ps(), odd = even, before = middle;
        even += filter.even[0] * middle;
#pragma GCC unroll 16
        for (int i = 1; i <= radius; i++) {
            __m512 after = _mm512_loadu_ps(line + x + i);
            __asm__("" : "+v"(after)); /* or the compiler would load it twice */
            odd += filter.odd[i - 1] * (before + after);
            before = siftcu_shift_in(left, middle, i);
            even += filter.even[i] * (before + after);
        }
        _mm512_store_ps(out + 2 * x, _mm512_permutex2var_ps(even, low, odd));
        _mm512_store_ps(out + 2 * x + SIFTCU_LINE_FLOATS, _mm512_permutex2var_ps(even, high, odd));
    }
}

SIFTCU_WITH_AVX512 static void enlarge_across_by_shifts(float *restrict out, const float *line, int width,
                                                        const siftcu_enlarging *filter)
{
    WITH_RADIUS(filter->radius, convolve_by_shifts, out, line, width, *filter);
}
#endif

void siftcu_enlarge_across(float *out, const float *line, int width, const siftcu_enlarging *filter)
{
    SIFTCU_PREFER_AVX512(enlarge_across_by_shifts, enlarge_across_by_loads)(out, line, width, filter);
}
