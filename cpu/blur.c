/* The Gaussians, each blurred from the one before. An octave's last three have twice the sigmas of its first three,
 * so their even rows and columns are the first three of the next octave. */
#include "cpu/avx512.h"
#include "cpu/strip.h"

/* Calls step(..., radius) with a constant, so that its loops unroll. These are the radii that the Gaussians have, and
 * any other takes the next, since taps past the radius are 0. */
#define WITH_RADIUS(radius, step, ...)                                                                                 \
    ((radius) <= 5   ? step(__VA_ARGS__, 5)                                                                            \
     : (radius) <= 6 ? step(__VA_ARGS__, 6)                                                                            \
     : (radius) <= 7 ? step(__VA_ARGS__, 7)                                                                            \
     : (radius) <= 9 ? step(__VA_ARGS__, 9)                                                                            \
                     : step(__VA_ARGS__, SIFTCU_MAX_RADIUS))

/* `middle` has `radius` values on either side. */
SIFTCU_INLINE float convolve(const float *middle, const float *taps, int radius)
{
    float sum = 0.0f;
    sum += taps[0] * middle[0];
#pragma GCC unroll 16
    for (int i = 1; i <= radius; i++)
        sum += taps[i] * (middle[-i] + middle[i]);
    return sum;
}

/* A whole band at once, so that each pixel is loaded once and not for each tap. */
SIFTCU_INLINE void convolve_down(siftcu_plane lines, const float *const *rows, siftcu_blur blur, int radius)
{
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
    for (ptrdiff_t x = 0; x < siftcu_whole_vectors(lines.width); x++) {
        float column[SIFTCU_BAND + 2 * SIFTCU_MAX_RADIUS];
#pragma GCC unroll 32
        for (int i = 0; i < SIFTCU_BAND + 2 * radius; i++)
            column[i] = rows[i - radius][x];
#pragma GCC unroll 8
        for (int i = 0; i < SIFTCU_BAND; i++)
            siftcu_plane_row(lines, i)[x] = convolve(column + radius + i, blur.taps, radius);
    }
}

SIFTCU_CLONED static void blur_down(siftcu_plane lines, const float *const *rows, const siftcu_blur *blur)
{
    WITH_RADIUS(blur->radius, convolve_down, lines, rows, *blur);
}

SIFTCU_INLINE void convolve_across(float *restrict out, const float *line, int width, siftcu_blur blur, int radius)
{
    for (ptrdiff_t x = 0; x < siftcu_whole_vectors(width); x++)
        out[x] = convolve(line + x, blur.taps, radius);
}

SIFTCU_CLONED static void blur_across_by_loads(float *restrict out, const float *line, int width,
                                               const siftcu_blur *blur)
{
    WITH_RADIUS(blur->radius, convolve_across, out, line, width, *blur);
}

#if SIFTCU_AVX512
/* A vector that is a cache line long takes two loads if it is not aligned, so half the neighbours come by shifts. */
SIFTCU_WITH_AVX512 SIFTCU_INLINE void convolve_by_shifts(float *restrict out, const float *line, int width,
                                                         siftcu_blur blur, int radius)
{
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (ptrdiff_t x = 0; x < width; x += SIFTCU_LINE_FLOATS) {
        const __m512 left = _mm512_load_ps(line + x - SIFTCU_LINE_FLOATS), middle = _mm512_load_ps(line + x);
        __m512 sum = _mm512_setzero_ps();
        sum += blur.taps[0] * middle;
#pragma GCC unroll 16
        for (int i = 1; i <= radius; i++) {
            const __m512i shift = _mm512_add_epi32(lanes, _mm512_set1_epi32(SIFTCU_LINE_FLOATS - i));
            sum += blur.taps[i] * (_mm512_permutex2var_ps(left, shift, middle) + _mm512_loadu_ps(line + x + i));
        }
        _mm512_store_ps(out + x, sum);
    }
}

SIFTCU_WITH_AVX512 static void blur_across_by_shifts(float *restrict out, const float *line, int width,
                                                     const siftcu_blur *blur)
{
    WITH_RADIUS(blur->radius, convolve_by_shifts, out, line, width, *blur);
}
#endif

static void blur_across(float *out, const float *line, int width, const siftcu_blur *blur)
{
    SIFTCU_PREFER_AVX512(blur_across_by_shifts, blur_across_by_loads)(out, line, width, blur);
}

SIFTCU_CLONED static void halve_row(siftcu_plane halved, int y, const float *restrict row)
{
    float *out = siftcu_plane_row(halved, y);
    for (ptrdiff_t x = 0; x < siftcu_whole_vectors(halved.width); x++)
        out[x] = row[2 * x];
    siftcu_pad_row(out, halved.width, halved.stride);
}

static void blur_rows(const siftcu_strip *strip, int gaussian, int first, int end)
{
    const siftcu_pyramid *pyramid = strip->pyramid;
    const siftcu_plane shape = pyramid->gaussians[strip->octave][gaussian];
    const bool feeds_next = gaussian >= SIFTCU_LEVELS && strip->octave + 1 < pyramid->plan->octave_count;
    const siftcu_blur *blur = &pyramid->blurs[gaussian];
    const int top = siftcu_max(first - blur->radius, 0), bottom = siftcu_min(end + blur->radius, shape.height) - 1;
    const float *rows[SIFTCU_BAND + 2 * SIFTCU_MAX_RADIUS];
    for (int i = 0; i < SIFTCU_BAND + 2 * SIFTCU_MAX_RADIUS; i++) {
        const int y = siftcu_clamp(first + i - SIFTCU_MAX_RADIUS, top, bottom);
        rows[i] = gaussian ? siftcu_strip_row(strip, gaussian - 1, y) : siftcu_plane_row(pyramid->grey, y);
    }
    const siftcu_plane lines = {siftcu_pyramid_line(pyramid, strip->thread, 0), shape.width, SIFTCU_BAND,
                                pyramid->lines.stride};
    blur_down(lines, rows + SIFTCU_MAX_RADIUS, blur);
    for (int y = first; y < end; y++) {
        float *line = siftcu_plane_row(lines, y - first);
        for (int i = 1; i <= SIFTCU_MAX_RADIUS; i++)
            line[-i] = line[0];
        siftcu_pad_row(line, shape.width, siftcu_whole_vectors(shape.width) + SIFTCU_MAX_RADIUS);
    }
    for (int y = first; y < end; y++) {
        float *row = siftcu_strip_row(strip, gaussian, y);
        blur_across(row, siftcu_plane_row(lines, y - first), shape.width, blur);
        if (feeds_next && y % 2 == 0 && y >= strip->first && y < strip->end)
            halve_row(pyramid->gaussians[strip->octave + 1][gaussian - SIFTCU_LEVELS], y / 2, row);
    }
}

/* A band at a time, each after the rows that it needs, so that no ring loses a row before it has been read. */
static void blur_up_to(siftcu_strip *strip, int gaussian, int end) // NOLINT(misc-no-recursion)
{
    end = siftcu_min(end, strip->pyramid->plan->octaves[strip->octave].height);
    while (strip->next_rows[gaussian] < end) {
        const int first = strip->next_rows[gaussian], band_end = siftcu_min(first + SIFTCU_BAND, end);
        if (gaussian > siftcu_first_blurred(strip->octave))
            blur_up_to(strip, gaussian - 1, band_end + strip->pyramid->blurs[gaussian].radius);
        blur_rows(strip, gaussian, first, band_end);
        strip->next_rows[gaussian] = band_end;
    }
}

void siftcu_blur_band(siftcu_strip *strip, int end)
{
    blur_up_to(strip, SIFTCU_GAUSSIANS - 1, end + 1);
}

siftcu_strip siftcu_begin_strip(const siftcu_pyramid *pyramid, int octave, int index, int thread)
{
    const int height = pyramid->plan->octaves[octave].height, strips = siftcu_count_strips(pyramid, octave);
    siftcu_strip strip = {.pyramid = pyramid,
                          .octave = octave,
                          .thread = thread,
                          .first = height * index / strips,
                          .end = height * (index + 1) / strips};
    float *next = pyramid->rings + index * pyramid->strip_floats;
    for (int g = 0; g < SIFTCU_GAUSSIANS; g++) {
        const siftcu_plane shape = pyramid->gaussians[octave][g];
        strip.next_rows[g] = siftcu_max(strip.first - 1 - pyramid->blurs[g].lead, 0);
        strip.rings[g] = (siftcu_plane){next, shape.width, pyramid->blurs[g].ring_rows, shape.stride};
        next = siftcu_plane_row(strip.rings[g], strip.rings[g].height);
    }
    return strip;
}
