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

typedef struct siftcu_range {
    float black, gain;
    bool in_doubt; /* see core/sift/exposure.h */
} siftcu_range;

SIFTCU_MATH float siftcu_white_of(const siftcu_image *image)
{
    if (image->white != 0.0f || image->black < 0.0f)
        return image->white;
    return image->format == SIFTCU_FORMAT_GREY_FLOAT ? 1.0f : image->format == SIFTCU_FORMAT_GREY16 ? 65535.0f : 255.0f;
}

SIFTCU_MATH bool siftcu_is_deep(siftcu_format format)
{
    return format == SIFTCU_FORMAT_GREY16 || format == SIFTCU_FORMAT_GREY_FLOAT;
}

SIFTCU_MATH siftcu_range siftcu_range_of(const siftcu_image *image)
{
    const float white = siftcu_white_of(image);
    const siftcu_range range = {image->black, 1.0f / (white - image->black),
                                white != image->white && siftcu_is_deep(image->format)};
    return range;
}

/* From 0 for black to 1 for white. */
SIFTCU_MATH float siftcu_scale_grey(float sample, siftcu_range range)
{
    return siftcu_lesser(siftcu_greater((sample - range.black) * range.gain, -SIFTCU_GREY_LIMIT), SIFTCU_GREY_LIMIT);
}

#endif
