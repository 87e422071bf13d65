/* Decides which pixels of a picture, saved in any ordinary way, a mask ignores. */
#ifndef APP_PIPELINE_MASK_LEVELS_H
#define APP_PIPELINE_MASK_LEVELS_H

#include "siftcu.h"

/* The picture is in host memory: GREY8, GREY16, or colour of 8 bits in which a fourth byte is alpha.
 * `levels`, for scratch, and `mask` have an entry for each pixel. The mask is 0 where ignored, and otherwise 255. */
void mask_from_picture(const siftcu_image *picture, uint16_t *levels, uint8_t *mask);

#endif
