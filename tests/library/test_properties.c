/* What must hold for any picture, tried on seeded random ones. SIFTCU_TEST_ROUNDS multiplies them. */
#include "tests/library/calls.h"
#include "tests/library/suites.h"
#include "tests/support/random.h"
#include "tests/support/retouch.h"

#include <stdlib.h>

/* Of the features that stay in view, a share must be found again, and nearly every match must be right in its place,
 * angle and scale. */
static void require_invariance(picture still, picture changed, motion by, float share)
{
    const siftcu_features a = extract_once(extraction(400, true), still);
    const siftcu_features b = extract_once(extraction(400, true), changed);
    const siftcu_match *matches = match_once(a, b);
    int in_view = 0, matched = 0, right = 0;
    for (int i = 0; i < a.count; i++) {
        const siftcu_keypoint from = a.keypoints[i];
        const position wanted = move_position((position){from.x, from.y}, by, still);
        in_view += wanted.x > 0 && wanted.y > 0 && wanted.x < (float)still.width && wanted.y < (float)still.height;
        if (matches[i].index < 0)
            continue;
        const siftcu_keypoint to = b.keypoints[matches[i].index];
        matched++;
        right += hypotf(to.x - wanted.x, to.y - wanted.y) < fmaxf(1.5f, 0.3f * to.scale) &&
                 angle_between(to.angle, from.angle + by.angle) < 0.2f &&
                 fabsf(to.scale / (from.scale * by.zoom) - 1.0f) < 0.15f;
    }
    require(right >= share * (float)in_view && right >= 0.85 * matched,
            "turned %g, zoomed %g: %d of %d matches are right, of %d features in view", by.angle, by.zoom, right,
            matched, in_view);
}

static void require_invariance_to(motion by, uint32_t seed, float share)
{
    const int width = 200 + (int)random_below(&seed, 80), height = 200 + (int)random_below(&seed, 80);
    by.shift = (position){random_between(&seed, -8, 8), random_between(&seed, -8, 8)};
    require_invariance(texture_picture(width, height, seed), moved_texture(width, height, seed, by), by, share);
}

START_TEST(features_survive_any_turn)
{
    uint32_t seed = _i;
    const motion by = {.angle = random_between(&seed, -SIFTCU_PI, SIFTCU_PI), .zoom = 1.0f};
    require_invariance_to(by, seed, 0.5f);
}
END_TEST

START_TEST(features_survive_any_turn_and_zoom)
{
    uint32_t seed = 1000 + _i;
    const float angle = random_between(&seed, -SIFTCU_PI, SIFTCU_PI);
    const motion by = {.angle = angle, .zoom = exp2f(random_between(&seed, -0.8f, 0.8f))};
    require_invariance_to(by, seed, 0.25f);
}
END_TEST

START_TEST(features_survive_any_brightness_and_contrast)
{
    uint32_t seed = 2000 + _i;
    const float gain = random_between(&seed, 0.25f, 1.0f), lift = random_between(&seed, 0.0f, 255.0f * (1.0f - gain));
    const picture still = texture_picture(200, 160, seed), changed = flat_picture(200, 160, 0);
    for (int i = 0; i < still.width * still.height; i++)
        changed.pixels[i] = (uint8_t)lrintf(lift + gain * (float)still.pixels[i]);
    require_invariance(still, changed, no_motion, 0.8f);
}
END_TEST

/* The same pixels with junk before, between and after the rows, which may run upwards, in either memory. */
static siftcu_image scatter_rows(siftcu_image packed, uint32_t *seed)
{
    const int pixel = siftcu_pixel_size(packed.format), unit = packed.format < SIFTCU_FORMAT_RGB8 ? pixel : 1;
    const ptrdiff_t row = (ptrdiff_t)pixel * packed.width, stride = row + (ptrdiff_t)unit * random_below(seed, 70);
    const ptrdiff_t lead = (ptrdiff_t)unit * random_below(seed, 20), last = (packed.height - 1) * stride;
    const bool upwards = random_below(seed, 2);
    const picture junk = noise_picture((int)(lead + last + row), 1, 0, UINT8_MAX, random_bits(seed));
    siftcu_image image = packed;
    image.stride = upwards ? -stride : stride;
    image.memory = random_below(seed, 2);
    const ptrdiff_t first = lead + (upwards ? last : 0);
    for (int y = 0; y < packed.height; y++)
        memcpy(junk.pixels + first + y * image.stride, (const uint8_t *)packed.pixels + y * row, row);
    image.pixels = (const uint8_t *)place_bytes(junk.pixels, junk.width, image.memory) + first;
    return image;
}

static siftcu_image random_image(int width, int height, siftcu_format format, uint32_t *seed)
{
    siftcu_image image =
        picture_image(noise_picture(width * siftcu_pixel_size(format), height, 0, UINT8_MAX, random_bits(seed)));
    image.width = width;
    image.format = format;
    for (int i = 0; format == SIFTCU_FORMAT_GREY_FLOAT && i < width * height; i++)
        ((float *)image.pixels)[i] = random_between(seed, 0.0f, 1.0f);
    return image;
}

/* One extractor takes them all, so nothing may carry over from one shape to the next either. */
START_TEST(any_size_and_stride_equals_its_packed_copy)
{
    uint32_t seed = 3000 + _i;
    const int budget = (int)random_below(&seed, 100);
    const siftcu_extractor_params params = extraction(budget, random_below(&seed, 2));
    siftcu_extractor *extractor = new_extractor(test_context(), params);
    int found = 0;
    for (siftcu_format format = 0; format <= SIFTCU_FORMAT_BGRA8; format++) {
        const int width = 1 + (int)random_below(&seed, 300), height = 1 + (int)random_below(&seed, 140);
        siftcu_image packed = random_image(width, height, format, &seed), scattered = scatter_rows(packed, &seed);
        const siftcu_image mask = picture_image(noise_picture(width, height, 0, 2, seed));
        const siftcu_image scattered_mask = scatter_rows(mask, &seed);
        if (random_below(&seed, 2)) {
            packed.mask = &mask;
            scattered.mask = &scattered_mask;
        }
        const siftcu_features wanted = extract_image(new_extractor(test_context(), params), packed);
        require(same_features(extract_image(extractor, scattered), wanted),
                "%dx%d in format %d differs at a stride of %td", width, height, format, scattered.stride);
        require_sound_features(wanted, (picture){width, height, NULL});
        require(!budget || wanted.count <= budget, "%d features for a budget of %d", wanted.count, budget);
        found += wanted.count;
    }
    ck_assert_int_gt(found, 0);
}
END_TEST

START_TEST(rows_padded_as_a_decoder_pads_them_equal_packed_ones)
{
    const picture source = texture_picture(641, 479, 1);
    siftcu_image padded = picture_image(paste_picture(noise_picture(704, 479, 0, UINT8_MAX, 1), source, 0, 0));
    padded.stride = padded.width;
    padded.width = source.width;
    siftcu_extractor *extractor = new_extractor(test_context(), extraction(0, false));
    const siftcu_features wanted = extract_picture(extractor, source);
    require_same_features(extract_image(extractor, padded), wanted, "padded");
}
END_TEST

void add_properties_suite(void)
{
    const int seeds = 6 * test_rounds();
    begin_suite("properties");
    add_test(ON_BOTH, features_survive_any_turn, seeds);
    add_test(ON_BOTH, features_survive_any_turn_and_zoom, seeds);
    add_test(ON_BOTH, features_survive_any_brightness_and_contrast, seeds);
    add_test(ON_BOTH, any_size_and_stride_equals_its_packed_copy, seeds);
    add_test(ON_BOTH, rows_padded_as_a_decoder_pads_them_equal_packed_ones, 1);
}
