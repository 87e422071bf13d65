#include "tests/support/picture.h"

#include "tests/support/random.h"
#include "tests/support/scratch.h"

position move_position(position from, motion by, picture within)
{
    const float middle_x = 0.5f * (float)(within.width - 1), middle_y = 0.5f * (float)(within.height - 1);
    const float x = from.x - middle_x, y = from.y - middle_y;
    const float cosine = by.zoom * cosf(by.angle), sine = by.zoom * sinf(by.angle);
    return (position){middle_x + cosine * x - sine * y + by.shift.x, middle_y + sine * x + cosine * y + by.shift.y};
}

picture flat_picture(int width, int height, uint8_t grey)
{
    const picture flat = {width, height, scratch_alloc((size_t)width * height, 1)};
    memset(flat.pixels, grey, (size_t)width * height);
    return flat;
}

picture noise_picture(int width, int height, uint8_t low, uint8_t high, uint32_t seed)
{
    const picture noise = flat_picture(width, height, low);
    for (int i = 0; i < width * height; i++)
        noise.pixels[i] += random_below(&seed, high - low + 1u);
    return noise;
}

static void add_blob(float *sums, int width, int height, blob shape)
{
    const float reach = 4.0f * fmaxf(shape.sigma_along, shape.sigma_across);
    const float cosine = cosf(shape.angle), sine = sinf(shape.angle);
    const int left = siftcu_max((int)ceilf(shape.centre.x - reach), 0);
    const int top = siftcu_max((int)ceilf(shape.centre.y - reach), 0);
    const int right = siftcu_min((int)floorf(shape.centre.x + reach), width - 1);
    const int bottom = siftcu_min((int)floorf(shape.centre.y + reach), height - 1);
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++) {
            const float dx = (float)x - shape.centre.x, dy = (float)y - shape.centre.y;
            const float u = (cosine * dx + sine * dy) / shape.sigma_along;
            const float v = (cosine * dy - sine * dx) / shape.sigma_across;
            if (u * u + v * v < 16.0f)
                sums[y * width + x] += shape.height * expf(-0.5f * (u * u + v * v));
        }
}

picture blob_picture(int width, int height, const blob *blobs, int count)
{
    float *sums = scratch_alloc((size_t)width * height, sizeof *sums);
    for (int i = 0; i < count; i++)
        add_blob(sums, width, height, blobs[i]);
    const picture drawn = flat_picture(width, height, 0);
    for (int i = 0; i < width * height; i++)
        drawn.pixels[i] = (uint8_t)siftcu_clamp((int)lrintf(128.0f + 255.0f * sums[i]), 0, UINT8_MAX);
    return drawn;
}

/* Its chance of being wider than s falls as 1 / s^2, so every scale covers the same area. */
static blob random_blob(uint32_t *seed, picture frame, float margin)
{
    blob shape;
    shape.centre.x = random_between(seed, -margin, (float)frame.width + margin);
    shape.centre.y = random_between(seed, -margin, (float)frame.height + margin);
    shape.sigma_across = 0.9f / sqrtf(random_between(seed, 0.002f, 1.0f));
    shape.sigma_along = shape.sigma_across * random_between(seed, 1.0f, 2.5f);
    shape.angle = random_between(seed, 0.0f, SIFTCU_PI);
    shape.height = random_between(seed, -0.25f, 0.25f);
    return shape;
}

picture moved_texture(int width, int height, uint32_t seed, motion by)
{
    enum { PIXELS_PER_BLOB = 40 };
    const picture frame = {width, height, NULL};
    const int margin = siftcu_min(width, height) / 2;
    const int count = (width + 2 * margin) * (height + 2 * margin) / PIXELS_PER_BLOB;
    blob *blobs = scratch_alloc(count, sizeof *blobs);
    for (int i = 0; i < count; i++) {
        const blob still = random_blob(&seed, frame, (float)margin);
        blobs[i] = (blob){move_position(still.centre, by, frame), still.sigma_along * by.zoom,
                          still.sigma_across * by.zoom, still.angle + by.angle, still.height};
    }
    return blob_picture(width, height, blobs, count);
}

picture texture_picture(int width, int height, uint32_t seed)
{
    return moved_texture(width, height, seed, no_motion);
}

picture dot_picture(int width, int height, int pitch)
{
    const int columns = width / pitch + 1, count = columns * (height / pitch + 1);
    const float sigma = 0.3f * (float)pitch;
    blob *dots = scratch_alloc(count, sizeof *dots);
    for (int i = 0; i < count; i++) {
        const int column = i % columns, row = i / columns;
        const position centre = {(float)(column * pitch), (float)(row * pitch)};
        dots[i] = (blob){centre, sigma, sigma, 0.0f, (column + row) % 2 ? 0.45f : -0.45f};
    }
    return blob_picture(width, height, dots, count);
}

picture shape_picture(int width, int height, uint32_t seed)
{
    enum { LEAST_SIDE = 4, MOST_SIDE = 24, PIXELS_PER_SHAPE = 150 };
    const picture shapes = flat_picture(width, height, 0);
    for (int i = 0; i < width * height / PIXELS_PER_SHAPE; i++) {
        const int right = (int)random_below(&seed, width + MOST_SIDE);
        const int bottom = (int)random_below(&seed, height + MOST_SIDE);
        const int left = right - (int)random_between(&seed, LEAST_SIDE, MOST_SIDE);
        const int top = bottom - (int)random_between(&seed, LEAST_SIDE, MOST_SIDE);
        for (int y = siftcu_max(top, 0); y < siftcu_min(bottom, height); y++)
            for (int x = siftcu_max(left, 0); x < siftcu_min(right, width); x++)
                shapes.pixels[y * width + x] = i % 2 ? UINT8_MAX : 0;
    }
    return shapes;
}

picture turn_picture(picture source)
{
    const picture turned = flat_picture(source.height, source.width, 0);
    for (int y = 0; y < source.height; y++)
        for (int x = 0; x < source.width; x++)
            turned.pixels[x * turned.width + source.height - 1 - y] = source.pixels[y * source.width + x];
    return turned;
}

siftcu_image picture_image(picture source)
{
    siftcu_image image = SIFTCU_IMAGE_DEFAULTS;
    image.pixels = source.pixels;
    image.width = source.width;
    image.height = source.height;
    return image;
}
