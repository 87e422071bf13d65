#include "cpu/parallel.h"

#include "core/image.h"
#include "core/sift/stretch.h"

siftcu_range siftcu_cpu_range(const siftcu_image *image)
{
    if (!siftcu_needs_stretch(image))
        return (siftcu_range){image->black, image->white};
    siftcu_stretch_workspace work;
    return siftcu_stretch(image, &work);
}

siftcu_status siftcu_find_range(const siftcu_image *given, float *black, float *white, siftcu_error *err)
{
    if (!black || !white)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "black or white is NULL");
    siftcu_image image, mask;
    SIFTCU_TRY(siftcu_adopt_image(&image, &mask, given, err));
    if (image.memory != SIFTCU_MEMORY_HOST)
        return SIFTCU_FAIL(err, SIFTCU_ERROR_ARGUMENT, "the range can be read only from an image in host memory");
    const siftcu_range range = siftcu_cpu_range(&image);
    *black = range.black;
    *white = range.white;
    return SIFTCU_OK;
}
