/* The scale space, against a plain blur in double precision and against the other back end. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"

#include <stdio.h>

static const struct {
    int width, height;
    bool upscale;
} shapes[] = {{320, 240, false}, {161, 119, true}, {523, 301, false}, {37, 260, true}, {17, 16, false}};

/* The picture at a point of its own grid or the doubled one. Beyond the border, pixels repeat. */
static double grey_at(picture source, int x, int y, int zoom)
{
    x = siftcu_clamp(x, 0, zoom * (source.width - 1));
    y = siftcu_clamp(y, 0, zoom * (source.height - 1));
    const uint8_t *above = source.pixels + (ptrdiff_t)(y / zoom) * source.width;
    const uint8_t *below = above + (ptrdiff_t)(y % zoom) * source.width;
    const int left = x / zoom, right = left + x % zoom;
    return (above[left] + above[right] + below[left] + below[right]) / (4.0 * UINT8_MAX);
}

/* Makes a level in one blur, from a picture that is taken to have a sigma of 0.5 if it is doubled. */
static const float *plain_level(picture source, int zoom, siftcu_level shape)
{
    const double sigma = zoom * sqrt(shape.sigma * shape.sigma - (zoom > 1 ? 0.25 : 0.0));
    const int radius = (int)(5.0 * sigma), step = (int)(shape.step * (float)zoom),
              rows = zoom * (source.height - 1) + 1;
    double *taps = (double *)scratch_alloc(2 * radius + 1, sizeof *taps) + radius;
    for (int i = -radius; i <= radius; i++)
        taps[i] = exp(-0.5 * i * i / (sigma * sigma)) / (sigma * sqrt(2.0 * M_PI));

    double *across = scratch_alloc((size_t)rows * shape.width, sizeof *across);
    for (int p = 0; p < rows * shape.width; p++)
        for (int i = -radius; i <= radius; i++)
            across[p] += taps[i] * grey_at(source, p % shape.width * step + i, p / shape.width, zoom);
    float *pixels = scratch_alloc((size_t)shape.width * shape.height, sizeof *pixels);
    for (int p = 0; p < shape.width * shape.height; p++) {
        double sum = 0.0;
        for (int i = -radius; i <= radius; i++)
            sum +=
                taps[i] * across[siftcu_clamp(p / shape.width * step + i, 0, rows - 1) * shape.width + p % shape.width];
        pixels[p] = (float)sum;
    }
    return pixels;
}

typedef struct worst_error {
    float size;
    int x, y;
} worst_error;

static worst_error find_worst_error(siftcu_level level, const float *wanted, int margin)
{
    worst_error worst = {0.0f, -1, -1};
    for (int y = margin; y < level.height - margin; y++)
        for (int x = margin; x < level.width - margin; x++) {
            const float error = fabsf(level.pixels[y * level.width + x] - wanted[y * level.width + x]);
            if (error > worst.size || isnan(error))
                worst = (worst_error){error, x, y};
        }
    return worst;
}

/* Near a border the result depends on the steps by which a blur is reached, since each repeats its own last pixel.
 * Writes a line if the level is too far out, so that one run shows every bad level. */
static void judge_level(FILE *faults, int index, siftcu_level level, const float *wanted)
{
    const float inner_limit = on_cuda() ? 2e-3f : 3e-4f, border_limit = 0.08f;
    const worst_error inner = find_worst_error(level, wanted, (int)ceilf(4.0f * level.sigma / level.step));
    const worst_error border = find_worst_error(level, wanted, 0);
    if (!(inner.size <= inner_limit && border.size <= border_limit))
        fprintf(faults, "\nlevel %d, %dx%d: out by %.2g at (%d, %d) inside, and %.2g at (%d, %d) in all", index,
                level.width, level.height, inner.size, inner.x, inner.y, border.size, border.x, border.y);
}

static void require_levels(int shape, bool against_cpu)
{
    const picture source = texture_picture(shapes[shape].width, shapes[shape].height, shape);
    const siftcu_extractor_params params = extraction(100, shapes[shape].upscale);
    siftcu_extractor *tested = new_extractor(test_context(), params), *cpu = new_extractor(cpu_context(), params);
    extract_picture(tested, source);
    extract_picture(cpu, source);
    ck_assert_int_ge(siftcu_extractor_count_levels(tested), 3);

    char text[2048] = "";
    FILE *faults = fmemopen(text, sizeof text - 1, "w");
    ck_assert_ptr_nonnull(faults);
    for (int i = 0; i < siftcu_extractor_count_levels(tested); i++) {
        const siftcu_level level = read_level(tested, i);
        judge_level(faults, i, level,
                    against_cpu ? read_level(cpu, i).pixels : plain_level(source, 1 + shapes[shape].upscale, level));
    }
    fclose(faults);
    require(!*text, "%dx%d, upscale %d:%s", source.width, source.height, shapes[shape].upscale, text);
}

START_TEST(levels_equal_a_plain_blur)
{
    require_levels(_i, false);
}
END_TEST

START_TEST(levels_equal_the_cpus)
{
    require_levels(_i, true);
}
END_TEST

START_TEST(levels_have_their_stated_geometry)
{
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(100, true));
    extract_picture(extractor, flat_picture(65, 40, 51));
    static const int widths[] = {129, 65, 33}, heights[] = {79, 40, 20};
    ck_assert_int_eq(siftcu_extractor_count_levels(extractor), 9);
    for (int i = 0; i < 9; i++) {
        const siftcu_level level = read_level(extractor, i);
        ck_assert_int_eq(level.width, widths[i / 3]);
        ck_assert_int_eq(level.height, heights[i / 3]);
        ck_assert_float_eq(level.step, ldexpf(0.5f, i / 3));
        ck_assert_float_eq_tol(level.sigma, 0.8f * exp2f((float)(i + 1) / 3.0f), 1e-4f);
        for (int p = 0; p < level.width * level.height; p++)
            require(fabsf(level.pixels[p] - 0.2f) < 1e-3f, "level %d of a flat 0.2 has %g at (%d, %d)", i,
                    level.pixels[p], p % level.width, p / level.width);
    }
}
END_TEST

void add_levels_suite(void)
{
    begin_suite("levels");
    add_test(ON_BOTH, levels_have_their_stated_geometry, 1);
    add_test(ON_BOTH, levels_equal_a_plain_blur, COUNT_OF(shapes));
    add_test(ON_CUDA, levels_equal_the_cpus, COUNT_OF(shapes));
}
