/* Reading a pixel of any format as a grey level. */
#ifndef SIFTCU_CORE_GREY_H
#define SIFTCU_CORE_GREY_H

#include "core/maths.h"
#include "siftcu.h"

SIFTCU_MATH int siftcu_pixel_bytes(siftcu_format format)
{
    switch (format) {
    case SIFTCU_FORMAT_GREY8:
        return 1;
    case SIFTCU_FORMAT_GREY16:
        return 2;
    case SIFTCU_FORMAT_RGB8:
    case SIFTCU_FORMAT_BGR8:
        return 3;
    default:
        return 4;
    }
}

SIFTCU_MATH float siftcu_luma(uint8_t red, uint8_t green, uint8_t blue)
{
    return 0.299f * (float)red + 0.587f * (float)green + 0.114f * (float)blue;
}

/* In the image's own units. A float that is not finite reads as 0, or it would spread through every blur. */
SIFTCU_MATH float siftcu_read_grey(const uint8_t *row, int x, siftcu_format format)
{
    const uint8_t *pixel = row + (ptrdiff_t)x * siftcu_pixel_bytes(format);
    switch (format) {
    case SIFTCU_FORMAT_GREY8:
        return pixel[0];
    case SIFTCU_FORMAT_GREY16:
        return *(const uint16_t *)pixel;
    case SIFTCU_FORMAT_GREY_FLOAT:
        return fabsf(*(const float *)pixel) < INFINITY ? *(const float *)pixel : 0.0f;
    case SIFTCU_FORMAT_RGB8:
    case SIFTCU_FORMAT_RGBA8:
        return siftcu_luma(pixel[0], pixel[1], pixel[2]);
    default:
        return siftcu_luma(pixel[2], pixel[1], pixel[0]);
    }
}

/* Far outside black to white, later sums would overflow. */
#define SIFTCU_GREY_LIMIT 8.0f

/* From 0 for black to 1 for white. */
SIFTCU_MATH float siftcu_scale_grey(float sample, float black, float gain)
{
    return siftcu_lesser(siftcu_greater((sample - black) * gain, -SIFTCU_GREY_LIMIT), SIFTCU_GREY_LIMIT);
}

/* Floats have no range of their own, and a wrong one, such as 0 to 1 for samples of 0 to 255, would leave a flat
 * picture. Such an image is *overexposed*: more of a few probes reach the limit than show something within it. */
enum { SIFTCU_PROBES = 32 };

/* A probe's vote: 1 at the limit, and -1 within it, but 0 for black, which is the same in any range. */
SIFTCU_MATH int siftcu_probe_exposure(const uint8_t *pixels, ptrdiff_t stride, int width, int height, float black,
                                      float gain, int probe)
{
    const int column = (13 * probe + 6) % SIFTCU_PROBES; /* a lattice that covers the picture evenly */
    const int x = (2 * column + 1) * width / (2 * SIFTCU_PROBES), y = (2 * probe + 1) * height / (2 * SIFTCU_PROBES);
    const float grey =
        siftcu_scale_grey(siftcu_read_grey(pixels + y * stride, x, SIFTCU_FORMAT_GREY_FLOAT), black, gain);
    return fabsf(grey) == SIFTCU_GREY_LIMIT ? 1 : -(grey != 0.0f);
}

#endif
