/* The Gaussians, each blurred from the one before, unless the octave is doubled. An octave's last three have twice the
 * sigmas of its first three, so their even rows and columns are the first three of the next octave. */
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

/* A whole band at once, so that each pixel is loaded once and not for each tap. */
SIFTCU_INLINE void convolve_down(siftcu_plane lines, const float *const *rows, siftcu_blur blur, int radius)
{
    SIFTCU_INDEPENDENT_ITERATIONS
    for (ptrdiff_t x = 0; x < siftcu_whole_vectors(lines.width); x++) {
        float column[SIFTCU_BAND + 2 * SIFTCU_MAX_RADIUS];
#pragma GCC unroll 32
        for (int i = 0; i < SIFTCU_BAND + 2 * radius; i++)
            column[i] = rows[i - radius][x];
#pragma GCC unroll 8
        for (int i = 0; i < SIFTCU_BAND; i++)
            siftcu_plane_row(lines, i)[x] = siftcu_convolve(column + radius + i, blur.taps, radius);
    }
}

SIFTCU_CLONED static void blur_down(siftcu_plane lines, const float *const *rows, const siftcu_blur *blur)
{
    WITH_RADIUS(blur->radius, convolve_down, lines, rows, *blur);
}

SIFTCU_INLINE void convolve_across(float *restrict out, const float *line, int width, siftcu_blur blur, int radius)
{
    for (ptrdiff_t x = 0; x < siftcu_whole_vectors(width); x++)
        out[x] = siftcu_convolve(line + x, blur.taps, radius);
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
    for (ptrdiff_t x = 0; x < width; x += SIFTCU_LINE_FLOATS) {
        const __m512 left = _mm512_load_ps(line + x - SIFTCU_LINE_FLOATS), middle = _mm512_load_ps(line + x);
        __m512 sum = _mm512_setzero_ps();
        sum += blur.taps[0] * middle;
#pragma GCC unroll 16
        for (int i = 1; i <= radius; i++)
            sum += blur.taps[i] * (siftcu_shift_in(left, middle, i) + _mm512_loadu_ps(line + x + i));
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

static void pad_lines(siftcu_plane lines, int count)
{
    for (int y = 0; y < count; y++) {
        float *line = siftcu_plane_row(lines, y);
        const float left = line[0], right = line[lines.width - 1];
        for (int i = 0; i < SIFTCU_LINE_FLOATS; i++)
            line[i - SIFTCU_LINE_FLOATS] = left;
        for (int i = 0; i < 2 * SIFTCU_LINE_FLOATS; i++)
            line[lines.width + i] = right;
    }
}

static void blur_band_down(siftcu_plane lines, const siftcu_strip *strip, int gaussian, int first, int end)
{
    const siftcu_pyramid *pyramid = strip->pyramid;
    const siftcu_blur *blur = &pyramid->blurs[gaussian];
    const int height = pyramid->plan->octaves[strip->octave].height;
    const int top = siftcu_max(first - blur->radius, 0), bottom = siftcu_min(end + blur->radius, height) - 1;
    const float *rows[SIFTCU_BAND + 2 * SIFTCU_MAX_RADIUS];
    for (int i = 0; i < SIFTCU_BAND + 2 * SIFTCU_MAX_RADIUS; i++) {
        const int y = siftcu_clamp(first + i - SIFTCU_MAX_RADIUS, top, bottom);
        rows[i] = gaussian ? siftcu_strip_row(strip, gaussian - 1, y) : siftcu_plane_row(pyramid->grey, y);
    }
    blur_down(lines, rows + SIFTCU_MAX_RADIUS, blur);
}

static void blur_rows(const siftcu_strip *strip, int gaussian, int first, int end)
{
    const siftcu_pyramid *pyramid = strip->pyramid;
    const siftcu_blur *blur = &pyramid->blurs[gaussian];
    const int width = strip->is_doubled ? pyramid->grey.width : pyramid->plan->octaves[strip->octave].width;
    const siftcu_plane lines = {siftcu_pyramid_lines(pyramid, strip->thread), width, SIFTCU_BAND,
                                pyramid->lines.stride};
    if (strip->is_doubled)
        siftcu_enlarge_down(lines, pyramid->grey, first, &blur->from_picture);
    else
        blur_band_down(lines, strip, gaussian, first, end);
    pad_lines(lines, end - first);

    const bool feeds_next = gaussian >= SIFTCU_LEVELS && strip->octave + 1 < pyramid->plan->octave_count;
    for (int y = first; y < end; y++) {
        float *row = siftcu_strip_row(strip, gaussian, y);
        if (strip->is_doubled)
            siftcu_enlarge_across(row, siftcu_plane_row(lines, y - first), width, &blur->from_picture);
        else
            blur_across(row, siftcu_plane_row(lines, y - first), width, blur);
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
            blur_up_to(strip, gaussian - 1,
                       band_end + (strip->is_doubled ? 0 : strip->pyramid->blurs[gaussian].radius));
        blur_rows(strip, gaussian, first, band_end);
        strip->next_rows[gaussian] = band_end;
    }
}

/* Doubled rows are made in pairs. */
static int even_below(int row)
{
    return row - row % 2;
}

void siftcu_blur_band(siftcu_strip *strip, int end)
{
    blur_up_to(strip, SIFTCU_GAUSSIANS - 1, strip->is_doubled ? even_below(end + 2) : end + 1);
}

siftcu_strip siftcu_begin_strip(const siftcu_pyramid *pyramid, int octave, int index, int thread)
{
    const int height = pyramid->plan->octaves[octave].height, strips = siftcu_count_strips(pyramid, octave);
    siftcu_strip strip = {.pyramid = pyramid,
                          .octave = octave,
                          .thread = thread,
                          .is_doubled = octave == 0 && pyramid->plan->doubled,
                          .first = height * index / strips,
                          .end = height * (index + 1) / strips};
    float *next = pyramid->rings + index * pyramid->strip_floats;
    for (int g = 0; g < SIFTCU_GAUSSIANS; g++) {
        const siftcu_plane shape = pyramid->gaussians[octave][g];
        const siftcu_blur *blur = &pyramid->blurs[g];
        const int above = siftcu_max(strip.first - 1, 0);
        strip.next_rows[g] = strip.is_doubled ? even_below(above) : siftcu_max(above - blur->lead, 0);
        strip.rings[g] = (siftcu_plane){next, shape.width,
                                        strip.is_doubled ? SIFTCU_DOUBLED_RING_ROWS : blur->ring_rows, shape.stride};
        next = siftcu_plane_row(strip.rings[g], strip.rings[g].height);
    }
    return strip;
}
