#include "tests/support/retouch.h"

#include "tests/support/random.h"

bool is_within(position at, box area, float depth)
{
    const float x = at.x + 0.5f - (float)area.left, y = at.y + 0.5f - (float)area.top;
    return x >= depth && x <= (float)area.width - depth && y >= depth && y <= (float)area.height - depth;
}

/* Beyond the border, pixels repeat. */
static uint8_t grey_at(picture source, int x, int y)
{
    return source.pixels[siftcu_clamp(y, 0, source.height - 1) * source.width + siftcu_clamp(x, 0, source.width - 1)];
}

picture crop_picture(picture source, box area)
{
    const picture part = flat_picture(area.width, area.height, 0);
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            part.pixels[y * area.width + x] = grey_at(source, area.left + x, area.top + y);
    return part;
}

static picture copy_picture(picture source)
{
    return crop_picture(source, (box){0, 0, source.width, source.height});
}

picture tile_picture(picture tile, int width, int height)
{
    const picture wall = flat_picture(width, height, 0);
    for (ptrdiff_t y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            wall.pixels[y * width + x] = tile.pixels[y % tile.height * tile.width + x % tile.width];
    return wall;
}

picture paste_picture(picture under, picture over, int left, int top)
{
    const picture both = copy_picture(under);
    for (int y = siftcu_max(top, 0); y < siftcu_min(top + over.height, both.height); y++)
        for (int x = siftcu_max(left, 0); x < siftcu_min(left + over.width, both.width); x++)
            both.pixels[y * both.width + x] = grey_at(over, x - left, y - top);
    return both;
}

picture fill_box(picture under, box area, uint8_t grey)
{
    return paste_picture(under, flat_picture(area.width, area.height, grey), area.left, area.top);
}

static picture smear(picture source, int radius, int step_x, int step_y)
{
    const picture smeared = copy_picture(source);
    for (int y = 0; y < source.height; y++)
        for (int x = 0; x < source.width; x++) {
            int sum = radius;
            for (int i = -radius; i <= radius; i++)
                sum += grey_at(source, x + i * step_x, y + i * step_y);
            smeared.pixels[y * source.width + x] = (uint8_t)(sum / (2 * radius + 1));
        }
    return smeared;
}

picture blur_picture(picture source, int radius)
{
    return smear(smear(source, radius, 1, 0), radius, 0, 1);
}

picture mix_pictures(picture first, picture second, float share)
{
    const picture mixed = flat_picture(first.width, first.height, 0);
    for (int i = 0; i < first.width * first.height; i++)
        mixed.pixels[i] = (uint8_t)lrintf((1.0f - share) * (float)first.pixels[i] + share * (float)second.pixels[i]);
    return mixed;
}

picture dim_picture(picture source, float gain)
{
    const picture dimmed = copy_picture(source);
    for (int i = 0; i < source.width * source.height; i++)
        dimmed.pixels[i] = (uint8_t)lrintf(gain * (float)source.pixels[i]);
    return dimmed;
}

picture roughen_picture(picture source, int amplitude, uint32_t seed)
{
    const picture rough = noise_picture(source.width, source.height, 0, (uint8_t)(2 * amplitude), siftcu_hash(seed));
    for (int i = 0; i < source.width * source.height; i++)
        rough.pixels[i] = (uint8_t)siftcu_clamp(source.pixels[i] + rough.pixels[i] - amplitude, 0, UINT8_MAX);
    return rough;
}
