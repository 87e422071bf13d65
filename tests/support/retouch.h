/* New pictures made from old ones, which stay as they are. */
#ifndef SIFTCU_TESTS_RETOUCH_H
#define SIFTCU_TESTS_RETOUCH_H

#include "tests/support/picture.h"

typedef struct box {
    int left, top, width, height;
} box;

/* Whether a position is on the box's pixels, and at least `depth` from its edges. A negative depth grows the box. */
bool is_within(position at, box area, float depth);

picture crop_picture(picture source, box area);

/* Repeats a picture across and down, to fill this size. */
picture tile_picture(picture tile, int width, int height);

/* What falls outside `under` is left out. */
picture paste_picture(picture under, picture over, int left, int top);
picture fill_box(picture under, box area, uint8_t grey);

/* The mean over a square that reaches `radius` each way. */
picture blur_picture(picture source, int radius);

/* Two of one size, with this share of the second. */
picture mix_pictures(picture first, picture second, float share);

/* Scales towards black. */
picture dim_picture(picture source, float gain);

/* Adds up to `amplitude` grey levels either way. */
picture roughen_picture(picture source, int amplitude, uint32_t seed);

#endif
