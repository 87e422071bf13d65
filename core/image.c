#include "core/image.h"

#include "core/arguments.h"

int siftcu_pixel_size(siftcu_format format)
{
    return (unsigned)format <= SIFTCU_FORMAT_BGRA8 ? siftcu_pixel_bytes(format) : 0;
}

siftcu_status siftcu_check_image_size(int width, int height, siftcu_error *err)
{
    if (width < 1 || height < 1)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "an image cannot be %dx%d", width, height);
    if (width > SIFTCU_MAX_SIDE || height > SIFTCU_MAX_SIDE || width * height > SIFTCU_MAX_PIXELS)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_LIMIT, "%dx%d is past the limit of %d pixels a side and %d megapixels",
                           width, height, SIFTCU_MAX_SIDE, SIFTCU_MAX_PIXELS / 1000000);
    return SIFTCU_OK;
}

siftcu_status siftcu_settle_stride(ptrdiff_t *stride, const void *pixels, ptrdiff_t row, ptrdiff_t sample,
                                   siftcu_error *err)
{
    if (!*stride)
        *stride = row;
    if (*stride<row && * stride> - row)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a stride of %td bytes is less than a row's %td", *stride, row);
    if (*stride % sample || (uintptr_t)pixels % sample)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the image's rows are not aligned to %td bytes", sample);
    return SIFTCU_OK;
}

static siftcu_status settle_layout(siftcu_image *image, siftcu_error *err)
{
    const ptrdiff_t pixel = siftcu_pixel_bytes(image->format), sample = image->format < SIFTCU_FORMAT_RGB8 ? pixel : 1;
    return siftcu_settle_stride(&image->stride, image->pixels, pixel * image->width, sample, err);
}

/* Leaves NaN for an end that the stretch is to find. */
static siftcu_status settle_range(siftcu_image *image, siftcu_error *err)
{
    const bool deep = siftcu_is_deep(image->format);
    if (image->black == 0.0f && image->white == 0.0f)
        image->black = image->white = SIFTCU_FROM_IMAGE;
    if ((image->black > 0.0f && image->white == 0.0f) || (!deep && isnan(image->white)))
        image->white = siftcu_nominal_white(image->format);
    if (!deep && isnan(image->black))
        image->black = 0.0f;
    if (isinf(image->black) || isinf(image->white))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "black and white must be finite");
    if (!siftcu_needs_stretch(image) && (!isnormal(image->white - image->black) || image->white < image->black))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "white (%g) must be above black (%g)", image->white,
                           image->black);
    return SIFTCU_OK;
}

static siftcu_status adopt_pixels(siftcu_image *image, const siftcu_image *given, siftcu_error *err)
{
    if (!given)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the image must not be NULL");
    *image = (siftcu_image)SIFTCU_IMAGE_DEFAULTS;
    SIFTCU_TRY(siftcu_adopt(image, given, "siftcu_image", err));
    if (!image->pixels)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the image has no pixels");
    if (!siftcu_pixel_size(image->format))
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "%d is not a pixel format", (int)image->format);
    SIFTCU_TRY(siftcu_check_memory(image->memory, err));
    SIFTCU_TRY(siftcu_check_image_size(image->width, image->height, err));
    SIFTCU_TRY(settle_layout(image, err));
    return settle_range(image, err);
}

siftcu_status siftcu_adopt_image(siftcu_image *image, siftcu_image *mask, const siftcu_image *given, siftcu_error *err)
{
    SIFTCU_TRY(adopt_pixels(image, given, err));
    if (!image->mask)
        return SIFTCU_OK;
    SIFTCU_TRY(adopt_pixels(mask, image->mask, err));
    image->mask = mask;
    if (mask->format != SIFTCU_FORMAT_GREY8)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "a mask must be 8-bit grey");
    if (mask->width != image->width || mask->height != image->height)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the mask is %dx%d, but the image is %dx%d", mask->width,
                           mask->height, image->width, image->height);
    return SIFTCU_OK;
}

siftcu_status siftcu_find_range(const siftcu_image *given, float *black, float *white, siftcu_error *err)
{
    SIFTCU_REQUIRE(black, err);
    SIFTCU_REQUIRE(white, err);
    siftcu_image image, mask;
    SIFTCU_TRY(siftcu_adopt_image(&image, &mask, given, err));
    if (image.memory != SIFTCU_MEMORY_HOST)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the range can be read only from an image in host memory");
    const siftcu_range range = siftcu_cpu_range(&image);
    *black = range.black;
    *white = range.white;
    return SIFTCU_OK;
}
