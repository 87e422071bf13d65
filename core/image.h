/* Checking the caller's images. */
#ifndef SIFTCU_CORE_IMAGE_H
#define SIFTCU_CORE_IMAGE_H

#include "core/sift/grey.h"

siftcu_status siftcu_check_image_size(int width, int height, siftcu_error *err);

/* Fills in a stride of 0, and checks it against the bytes of a row and of a sample. */
siftcu_status siftcu_settle_stride(ptrdiff_t *stride, const void *pixels, ptrdiff_t row, ptrdiff_t sample,
                                   siftcu_error *err);

/* Gives a checked copy, with its stride filled in, and its black and white unless the stretch is to find them. Its
 * mask, if it has one, is copied to `mask`. */
siftcu_status siftcu_adopt_image(siftcu_image *image, siftcu_image *mask, const siftcu_image *given, siftcu_error *err);

/* Of such a copy in host memory: its own black and white, or those that the stretch finds. The CPU back end has it. */
siftcu_range siftcu_cpu_range(const siftcu_image *image);

#endif
