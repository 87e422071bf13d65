/* Every format, range, layout and size of image. */
#include "core/sift/grey.h"
#include "tests/library/calls.h"
#include "tests/library/suites.h"
#include "tests/support/retouch.h"

#include <stdio.h>

enum { FORMATS = SIFTCU_FORMAT_BGRA8 + 1 };

/* A packed image in `format` that shows the picture, with these samples for black and white. */
static siftcu_image encode(picture source, siftcu_format format, float black, float white)
{
    const size_t count = (size_t)source.width * source.height, size = siftcu_pixel_bytes(format);
    uint8_t *bytes = scratch_alloc(count, size);
    for (size_t i = 0; i < count; i++) {
        const float value = black + (white - black) * (float)source.pixels[i] / UINT8_MAX;
        if (format == SIFTCU_FORMAT_GREY_FLOAT)
            memcpy(bytes + i * size, &value, size);
        else if (format == SIFTCU_FORMAT_GREY16)
            memcpy(bytes + i * size, &(uint16_t){(uint16_t)lrintf(value)}, size);
        else
            memset(bytes + i * size, (int)lrintf(value), size);
    }
    siftcu_image image = picture_image(source);
    image.pixels = bytes;
    image.format = format;
    return image;
}

static siftcu_image encode_full_range(picture source, siftcu_format format)
{
    const float white = format == SIFTCU_FORMAT_GREY_FLOAT ? 1.0f : format == SIFTCU_FORMAT_GREY16 ? 65535.0f : 255.0f;
    return encode(source, format, 0.0f, white);
}

START_TEST(every_format_shows_the_same_picture)
{
    const picture source = texture_picture(241, 179, 1);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(300, _i / FORMATS));
    const siftcu_features wanted = extract_picture(extractor, source);
    require_close_features(extract_image(extractor, encode_full_range(source, _i % FORMATS)), wanted, "a format");
}
END_TEST

START_TEST(colours_have_their_weights)
{
    static const uint8_t colour[4] = {200, 100, 30, 77};
    const siftcu_format format = SIFTCU_FORMAT_RGB8 + _i;
    const size_t size = siftcu_pixel_bytes(format);
    uint8_t pixels[32 * 32 * 4];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = colour[i % size];
    siftcu_image image = picture_image((picture){32, 32, pixels});
    image.format = format;
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(10, false));
    extract_image(extractor, image);
    const bool red_first = format == SIFTCU_FORMAT_RGB8 || format == SIFTCU_FORMAT_RGBA8;
    ck_assert_float_eq_tol(read_level(extractor, 0).pixels[500], (red_first ? 121.92f : 90.47f) / 255.0f, 1e-3f);
}
END_TEST

static const struct {
    siftcu_format format;
    float black, white;
} ranges[] = {
    {SIFTCU_FORMAT_GREY8, 16.0f, 235.0f},      {SIFTCU_FORMAT_GREY16, 64.0f, 940.0f},
    {SIFTCU_FORMAT_GREY16, 4096.0f, 60160.0f}, {SIFTCU_FORMAT_GREY_FLOAT, -1e6f, 3e6f},
    {SIFTCU_FORMAT_GREY_FLOAT, 0.0f, 1e-6f},
};

/* The extractor sees the full range first, so a range must not be remembered. */
START_TEST(black_and_white_set_the_range)
{
    const picture source = texture_picture(241, 179, 2);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(300, true));
    const siftcu_features wanted = extract_image(extractor, encode_full_range(source, ranges[_i].format));
    const float wanted_grey = read_level(extractor, 3).pixels[5000];
    siftcu_image image = encode(source, ranges[_i].format, ranges[_i].black, ranges[_i].white);
    image.black = ranges[_i].black;
    image.white = ranges[_i].white;
    require_close_features(extract_image(extractor, image), wanted, "a range");
    ck_assert_float_eq_tol(read_level(extractor, 3).pixels[5000], wanted_grey, 2e-3f);
}
END_TEST

typedef struct layout {
    int lead, padding; /* samples before the first row, and after each but the last */
    bool bottom_up;
} layout;

typedef enum place { PAGEABLE, PINNED, DEVICE, PLACES } place;

/* The memory ends with the last pixel, so that a sanitizer sees any read past it. */
static siftcu_image lay_out(siftcu_image packed, layout shape, place where)
{
    const ptrdiff_t pixel = siftcu_pixel_bytes(packed.format), sample = packed.format < SIFTCU_FORMAT_RGB8 ? pixel : 1;
    const ptrdiff_t row = pixel * packed.width, pitch = row + shape.padding * sample, lead = shape.lead * sample;
    const ptrdiff_t last_row = lead + pitch * (packed.height - 1), top = shape.bottom_up ? last_row : lead;
    siftcu_image image = packed;
    image.stride = shape.bottom_up ? -pitch : pitch;
    image.memory = where == DEVICE ? SIFTCU_MEMORY_DEVICE : SIFTCU_MEMORY_HOST;
    uint8_t *bytes = noise_picture((int)(last_row + row), 1, 0, UINT8_MAX, 1).pixels;
    for (int y = 0; y < packed.height; y++)
        memcpy(bytes + top + y * image.stride, (const uint8_t *)packed.pixels + y * row, row);
    image.pixels = (where == PAGEABLE ? bytes : (uint8_t *)place_bytes(bytes, last_row + row, image.memory)) + top;
    return image;
}

START_TEST(layout_and_memory_make_no_difference)
{
    static const layout layouts[] = {{0, 0, false}, {0, 63, false}, {1, 2, false}, {0, 0, true}, {3, 5, true}};
    const siftcu_image packed = encode_full_range(texture_picture(_i % 2 ? 193 : 192, 79, 3), _i / 4);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(200, _i / 2 % 2));
    const siftcu_features wanted = extract_image(extractor, packed);
    for (int i = 0; i < COUNT_OF(layouts); i++)
        for (place where = PAGEABLE; where < PLACES; where++) {
            char what[64];
            snprintf(what, sizeof what, "format %d, layout %d, place %d", (int)packed.format, i, (int)where);
            require_same_features(extract_image(extractor, lay_out(packed, layouts[i], where)), wanted, what);
        }
}
END_TEST

START_TEST(rows_are_packed_between_any_kinds_of_memory)
{
    const siftcu_memory from = _i & 1, to = _i >> 1;
    const char *rows = place_bytes("abc..def..ghi", 13, from);
    char *packed = place_bytes("123456789!", 10, to);
    require_ok(siftcu_copy_rows(test_context(), packed, rows, 5, 3, 3, &err));
    ck_assert_mem_eq(fetch_bytes(packed, 10, to), "abcdefghi!", 10);
    require_failure(siftcu_copy_rows(test_context(), packed, rows, 2, 3, 3, &err), SIFTCU_ERROR_ARGUMENT, "2 apart");
}
END_TEST

START_TEST(floats_that_are_not_finite_read_as_black)
{
    static const float oddities[] = {NAN, INFINITY, -INFINITY};
    const picture source = texture_picture(160, 120, 4);
    for (size_t i = 0; i < 18; i++)
        source.pixels[1013 * i] = 0;
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(200, _i));
    const siftcu_image image = encode_full_range(source, SIFTCU_FORMAT_GREY_FLOAT);
    const siftcu_features wanted = extract_image(extractor, image);
    for (size_t i = 0; i < 18; i++)
        ((float *)image.pixels)[1013 * i] = oddities[i % 3];
    require_same_features(extract_image(extractor, image), wanted, "not finite");
}
END_TEST

START_TEST(tiny_and_thin_pictures_work)
{
    static const int thin[][2] = {{1, 500}, {500, 1}, {2, 300}, {300, 3}, {SIFTCU_MAX_SIDE, 4}, {4, SIFTCU_MAX_SIDE}};
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(4000, _i));
    for (int side = 1; side <= 40; side++) {
        const picture square = noise_picture(side, side, 0, UINT8_MAX, side);
        const siftcu_features features = extract_picture(extractor, square);
        require(features.count <= side * side / 8, "%d features in a square of %d", features.count, side);
        require_sound_features(features, square);
    }
    for (int i = 0; i < COUNT_OF(thin); i++) {
        const picture strip = noise_picture(thin[i][0], thin[i][1], 0, UINT8_MAX, i);
        require_sound_features(extract_picture(extractor, strip), strip);
    }
}
END_TEST

START_TEST(auto_doubles_only_small_pictures)
{
    siftcu_extractor *extractor = new_extractor(test_context(), (siftcu_extractor_params)SIFTCU_EXTRACTOR_DEFAULTS);
    extract_picture(extractor, _i ? flat_picture(1920, 1080, 0) : flat_picture(640, 480, 0));
    ck_assert_float_eq(read_level(extractor, 0).step, _i ? 1.0f : 0.5f);
}
END_TEST

START_TEST(photo_doubles_up_to_a_side)
{
    siftcu_extractor_params params = SIFTCU_EXTRACTOR_DEFAULTS;
    params.upscale = SIFTCU_UPSCALE_PHOTO;
    siftcu_extractor *extractor = new_extractor(test_context(), params);
    extract_picture(extractor, _i ? flat_picture(20, 3201, 0) : flat_picture(3200, 200, 0));
    ck_assert_float_eq(read_level(extractor, 0).step, _i ? 1.0f : 0.5f);
}
END_TEST

void add_images_suite(void)
{
    begin_suite("images");
    add_test(ON_BOTH, every_format_shows_the_same_picture, 2 * FORMATS);
    add_test(ON_BOTH, colours_have_their_weights, 4);
    add_test(ON_BOTH, black_and_white_set_the_range, COUNT_OF(ranges));
    add_test(ON_BOTH, layout_and_memory_make_no_difference, 4 * FORMATS);
    add_test(ON_BOTH, rows_are_packed_between_any_kinds_of_memory, 4);
    add_test(ON_BOTH, floats_that_are_not_finite_read_as_black, 2);
    add_test(ON_BOTH, tiny_and_thin_pictures_work, 2);
    add_test(ON_BOTH, auto_doubles_only_small_pictures, 2);
    add_test(ON_BOTH, photo_doubles_up_to_a_side, 2);
}
