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

/* In the image's own units. A float that is not finite reads as `black`, or it would spread through every blur. */
SIFTCU_MATH float siftcu_read_sample(const uint8_t *row, int x, siftcu_format format, float black)
{
    const uint8_t *pixel = row + (ptrdiff_t)x * siftcu_pixel_bytes(format);
    switch (format) {
    case SIFTCU_FORMAT_GREY8:
        return pixel[0];
    case SIFTCU_FORMAT_GREY16:
        return *(const uint16_t *)pixel;
    case SIFTCU_FORMAT_GREY_FLOAT:
        return fabsf(*(const float *)pixel) < INFINITY ? *(const float *)pixel : black;
    case SIFTCU_FORMAT_RGB8:
    case SIFTCU_FORMAT_RGBA8:
        return siftcu_luma(pixel[0], pixel[1], pixel[2]);
    default:
        return siftcu_luma(pixel[2], pixel[1], pixel[0]);
    }
}

/* Far outside black to white, later sums would overflow. */
#define SIFTCU_GREY_LIMIT 8.0f

/* The samples that stand for black and white. */
typedef struct siftcu_range {
    float black, white;
} siftcu_range;

SIFTCU_MATH float siftcu_span(siftcu_range range)
{
    return range.white - range.black;
}

SIFTCU_MATH float siftcu_nominal_white(siftcu_format format)
{
    if (format == SIFTCU_FORMAT_GREY_FLOAT)
        return 1.0f;
    return format == SIFTCU_FORMAT_GREY16 ? UINT16_MAX : UINT8_MAX;
}

SIFTCU_MATH bool siftcu_is_deep(siftcu_format format)
{
    return format == SIFTCU_FORMAT_GREY16 || format == SIFTCU_FORMAT_GREY_FLOAT;
}

/* Of an image that the core has checked: whether core/sift/stretch.h must find an end of its range. */
SIFTCU_MATH bool siftcu_needs_stretch(const siftcu_image *image)
{
    return isnan(image->black) || isnan(image->white);
}

/* A range in the form that each pixel needs. */
typedef struct siftcu_scaling {
    float black, gain;
} siftcu_scaling;

SIFTCU_MATH siftcu_scaling siftcu_scaling_of(siftcu_range range)
{
#ifdef __CUDA_ARCH__
    const siftcu_scaling scaling = {range.black, __frcp_rn(siftcu_span(range))}; /* rounded as on the host */
#else
    const siftcu_scaling scaling = {range.black, 1.0f / siftcu_span(range)};
#endif
    return scaling;
}

/* From 0 for black to 1 for white. */
SIFTCU_MATH float siftcu_read_grey(const uint8_t *row, int x, siftcu_format format, siftcu_scaling scaling)
{
    const float grey = (siftcu_read_sample(row, x, format, scaling.black) - scaling.black) * scaling.gain;
    return siftcu_lesser(siftcu_greater(grey, -SIFTCU_GREY_LIMIT), SIFTCU_GREY_LIMIT);
}

#endif
