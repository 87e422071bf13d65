/* 16-bit and float images that come with no range. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"

enum { WIDTH = 320, HEIGHT = 240, PIXELS = WIDTH * HEIGHT, BEADS = 5 };

typedef struct range {
    float black, white;
} range;

static range range_of(siftcu_image image)
{
    range found;
    require_ok(siftcu_find_range(&image, &found.black, &found.white, &err));
    return found;
}

static siftcu_image image_of(const float *samples, siftcu_format format)
{
    siftcu_image image = picture_image((picture){WIDTH, HEIGHT, NULL});
    image.format = format;
    image.pixels = samples;
    if (format == SIFTCU_FORMAT_GREY_FLOAT)
        return image;
    uint16_t *counts = scratch_alloc(PIXELS, sizeof *counts);
    for (int i = 0; i < PIXELS; i++)
        counts[i] = (uint16_t)lrintf(samples[i]);
    image.pixels = counts;
    return image;
}

static picture photograph(void)
{
    return texture_picture(WIDTH, HEIGHT, 7);
}

static float *scaled_photograph(float black, float white)
{
    const picture source = photograph();
    float *samples = scratch_alloc(PIXELS, sizeof *samples);
    for (int i = 0; i < PIXELS; i++)
        samples[i] = black + (white - black) * (float)source.pixels[i] / UINT8_MAX;
    return samples;
}

/* Nearly Gaussian, with a standard deviation of 1. */
static float random_noise(uint32_t *state)
{
    return random_between(state, -1, 1) + random_between(state, -1, 1) + random_between(state, -1, 1);
}

/* The back end must find the range that the host does, wherever the pixels are. */
static siftcu_features extract_stretched(siftcu_image image)
{
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(0, true));
    siftcu_image ranged = image, on_device = image;
    const range found = range_of(image);
    ranged.black = found.black;
    ranged.white = found.white;
    on_device.memory = SIFTCU_MEMORY_DEVICE;
    on_device.pixels = place_bytes(image.pixels, (size_t)PIXELS * siftcu_pixel_size(image.format), on_device.memory);
    const siftcu_features features = extract_image(extractor, image);
    require(same_features(extract_image(extractor, ranged), features), "giving the range changes the features");
    require(same_features(extract_image(extractor, on_device), features), "device memory changes the features");
    return features;
}

static void require_photograph(siftcu_image image, float least_share)
{
    const siftcu_features wanted = extract_once(extraction(0, true), photograph());
    const agreement result = compare_features(wanted, extract_stretched(image));
    ck_assert_int_gt(wanted.count, 200);
    ck_assert_msg(result.found >= least_share && result.offset < 0.05f, "%s", result.text);
}

static const struct {
    siftcu_format format;
    range used;
} bands[] = {
    {SIFTCU_FORMAT_GREY16, {0, 255}},
    {SIFTCU_FORMAT_GREY16, {0, 4095}},
    {SIFTCU_FORMAT_GREY16, {29300, 29810}},
    {SIFTCU_FORMAT_GREY16, {65280, 65535}},
    {SIFTCU_FORMAT_GREY_FLOAT, {0, 255}},
    {SIFTCU_FORMAT_GREY_FLOAT, {293, 298}},
    {SIFTCU_FORMAT_GREY_FLOAT, {-40, -38}},
    {SIFTCU_FORMAT_GREY_FLOAT, {0, 1e-20f}},
    {SIFTCU_FORMAT_GREY_FLOAT, {-1e25f, 1e25f}},
};

START_TEST(any_band_of_samples_shows_the_picture)
{
    require_photograph(image_of(scaled_photograph(bands[_i].used.black, bands[_i].used.white), bands[_i].format),
                       0.97f);
}
END_TEST

START_TEST(an_ordinary_picture_keeps_its_types_range)
{
    const float white = _i ? 1 : UINT16_MAX;
    const range found =
        range_of(image_of(scaled_photograph(0, white), _i ? SIFTCU_FORMAT_GREY_FLOAT : SIFTCU_FORMAT_GREY16));
    ck_assert(found.black == 0 && found.white == white);
}
END_TEST

typedef enum flaw { GLINT, HOT_OBJECT, DEAD_PIXELS, ZERO_BORDER, NAN_BORDER, LOWEST_BORDER, FLAWS } flaw;

static float spoil(float sample, flaw kind, int x, int y)
{
    static const float no_data[] = {0, NAN, -3.4028235e38f};
    const float from_centre = hypotf((float)x - 40, (float)y - 40);
    const uint32_t lot = siftcu_hash(y * WIDTH + x + 1) % 4000;
    switch (kind) {
    case GLINT:
        return from_centre < 8 ? UINT16_MAX : sample;
    case HOT_OBJECT: /* 4% of the picture, with a soft edge and the texture of the rest */
        return sample + 20000 * fminf(fmaxf((31 - from_centre) / 4, 0), 1);
    case DEAD_PIXELS:
        return lot < 3 ? (float[]){0, UINT16_MAX, INFINITY}[lot] : sample;
    default:
        return x < WIDTH / 3 + y / 8 ? no_data[kind - ZERO_BORDER] : sample;
    }
}

START_TEST(outliers_do_not_set_the_range)
{
    float *samples = scaled_photograph(29300, 29810);
    for (int i = 0; i < PIXELS; i++)
        samples[i] = spoil(samples[i], _i, i % WIDTH, i / WIDTH);
    const siftcu_image image = image_of(samples, SIFTCU_FORMAT_GREY_FLOAT);
    const range found = range_of(image);
    ck_assert_msg(found.black >= 29300 && found.white <= 29900, "%g to %g", found.black, found.white);
    require_photograph(image, _i < ZERO_BORDER ? 0.8f : 0.5f);
}
END_TEST

static const struct {
    siftcu_format format;
    float ground, noise, height;
} bead_fields[] = {
    {SIFTCU_FORMAT_GREY_FLOAT, 0, 0, 1e-5f}, {SIFTCU_FORMAT_GREY_FLOAT, 0, 0, 300},
    {SIFTCU_FORMAT_GREY16, 100, 0, 3000},    {SIFTCU_FORMAT_GREY16, 1000, 5, 200},
    {SIFTCU_FORMAT_GREY16, 1000, 5, 8000},   {SIFTCU_FORMAT_GREY16, 9000, 5, -3000},
    {SIFTCU_FORMAT_GREY16, 1000, 0.3f, 50},
};

static position bead_at(int index)
{
    return (position){40.3f + 57 * (float)index, 200.6f - 41 * (float)index};
}

START_TEST(a_few_beads_are_found_and_their_ground_is_not)
{
    const float sigma = 2.5f;
    float *samples = scratch_alloc(PIXELS, sizeof *samples);
    uint32_t state = 1;
    for (int y = 0, i = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, i++) {
            samples[i] = bead_fields[_i].ground + bead_fields[_i].noise * random_noise(&state);
            for (int b = 0; b < BEADS; b++) {
                const float square = siftcu_square_distance((float)x - bead_at(b).x, (float)y - bead_at(b).y);
                samples[i] += bead_fields[_i].height * expf(-square / (2 * sigma * sigma));
            }
        }
    const siftcu_features found = extract_stretched(image_of(samples, bead_fields[_i].format));
    bool seen[BEADS] = {0};
    for (int k = 0; k < found.count; k++) {
        const siftcu_keypoint point = found.keypoints[k];
        const int b = siftcu_clamp((int)lrintf((point.x - bead_at(0).x) / 57), 0, BEADS - 1);
        const float distance = hypotf(point.x - bead_at(b).x, point.y - bead_at(b).y);
        require(distance < 5 * sigma || point.scale > 2 * sigma, "a feature of the ground at (%g, %g)", point.x,
                point.y);
        seen[b] |= distance < 0.15f && fabsf(point.scale - 2.2f) < 0.2f; /* a DoG peaks at 0.89 sigma */
    }
    for (int b = 0; b < BEADS; b++)
        require(seen[b], "bead %d is missing or misplaced", b);
}
END_TEST

START_TEST(a_blank_frame_has_no_features)
{
    static const struct {
        float level, noise;
    } blanks[] = {{0, 0}, {29300, 0}, {29300, 3}, {200, 30}, {-1e20f, 0}, {NAN, 0}, {INFINITY, 0}};
    float *samples = scratch_alloc(PIXELS, sizeof *samples);
    uint32_t state = 1;
    for (int i = 0; i < PIXELS; i++)
        samples[i] = blanks[_i].level + blanks[_i].noise * random_noise(&state);
    ck_assert_int_eq(extract_stretched(image_of(samples, SIFTCU_FORMAT_GREY_FLOAT)).count, 0);
}
END_TEST

START_TEST(an_end_that_is_given_is_kept)
{
    siftcu_image image = image_of(scaled_photograph(29300, 29810), SIFTCU_FORMAT_GREY16);
    const range own = range_of(image);
    const float span = own.white - own.black;
    const range cases[][2] = {
        {{29000, SIFTCU_FROM_IMAGE}, {29000, own.white}},
        {{SIFTCU_FROM_IMAGE, 30000}, {own.black, 30000}},
        {{0, SIFTCU_FROM_IMAGE}, {0, UINT16_MAX}},
        {{40000, SIFTCU_FROM_IMAGE}, {40000, 40000 + span}},
        {{SIFTCU_FROM_IMAGE, 0}, {-span, 0}},
        {{0, 30000}, {0, 30000}},
        {{29000, 0}, {29000, UINT16_MAX}},
        {{-5, 0}, {-5, 0}},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        image.black = cases[i][0].black;
        image.white = cases[i][0].white;
        const range found = range_of(image), wanted = cases[i][1];
        require(found.black == wanted.black && found.white == wanted.white, "case %d gives %g to %g", i, found.black,
                found.white);
        extract_stretched(image);
    }
}
END_TEST

START_TEST(eight_bits_are_never_stretched)
{
    siftcu_image image = picture_image(noise_picture(WIDTH, HEIGHT, 100, 110, 1));
    ck_assert(range_of(image).black == 0 && range_of(image).white == UINT8_MAX);
    image.black = SIFTCU_FROM_IMAGE;
    image.white = 200;
    ck_assert(range_of(image).black == 0 && range_of(image).white == 200);
}
END_TEST

START_TEST(tiny_images_have_a_range)
{
    siftcu_image image = image_of(scaled_photograph(293, 298), SIFTCU_FORMAT_GREY_FLOAT);
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(10, false));
    for (image.width = 1; image.width < 7; image.width++) {
        image.height = 7 - image.width;
        ck_assert(range_of(image).white > range_of(image).black);
        ck_assert_int_eq(extract_image(extractor, image).count, 0);
    }
}
END_TEST

void add_stretch_suite(void)
{
    begin_suite("stretch");
    add_test(ON_BOTH, any_band_of_samples_shows_the_picture, COUNT_OF(bands));
    add_test(ON_CPU, an_ordinary_picture_keeps_its_types_range, 2);
    add_test(ON_BOTH, outliers_do_not_set_the_range, FLAWS);
    add_test(ON_BOTH, a_few_beads_are_found_and_their_ground_is_not, COUNT_OF(bead_fields));
    add_test(ON_BOTH, a_blank_frame_has_no_features, 7);
    add_test(ON_BOTH, an_end_that_is_given_is_kept, 1);
    add_test(ON_CPU, eight_bits_are_never_stretched, 1);
    add_test(ON_BOTH, tiny_images_have_a_range, 1);
}
