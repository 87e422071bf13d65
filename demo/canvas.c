#include "demo/canvas.h"

#include <math.h>
#include <stdlib.h>

canvas canvas_create(int width, int height)
{
    return (canvas){width, height, calloc((size_t)width * height, sizeof(canvas_pixel))};
}

static void paint_over(canvas *picture, int x, int y, colour paint, float opacity)
{
    const canvas_pixel under = picture->pixels[y * picture->width + x];
    const float total = opacity + (1 - opacity) * under.opacity * (1.0f / 255);
    canvas_set(picture, x, y, mix((colour){under.r, under.g, under.b}, paint, opacity / total), total);
}

void canvas_fill(canvas *picture, shape outline, colour paint, float opacity)
{
    const float c = cosf(outline.angle), s = sinf(outline.angle);
    const float reach_x = fabsf(c) * outline.half_length + fabsf(s) * outline.half_width + 1;
    const float reach_y = fabsf(s) * outline.half_length + fabsf(c) * outline.half_width + 1;
    const int left = (int)clamp(outline.x - reach_x + 1, 0, picture->width);
    const int right = (int)clamp(outline.x + reach_x + 1, 0, picture->width);
    const int top = (int)clamp(outline.y - reach_y + 1, 0, picture->height);
    const int bottom = (int)clamp(outline.y + reach_y + 1, 0, picture->height);
    const float rounding = outline.rounding + 0.5f;

    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
            const float dx = x - outline.x, dy = y - outline.y;
            const float along = clamp(fabsf(c * dx + s * dy) - outline.half_length + rounding, 0, INFINITY);
            const float across = clamp(fabsf(c * dy - s * dx) - outline.half_width + rounding, 0, INFINITY);
            const float cover = opacity * clamp(rounding + 0.5f - sqrtf(along * along + across * across), 0, 1);
            if (cover > 0)
                paint_over(picture, x, y, paint, cover);
        }
}
