/* Grey pictures whose content and motion are known. They live in scratch memory. */
#ifndef SIFTCU_TESTS_PICTURE_H
#define SIFTCU_TESTS_PICTURE_H

#include "siftcu.h"

typedef struct picture {
    int width, height;
    uint8_t *pixels;
} picture;

typedef struct position {
    float x, y;
} position;

/* An elliptical Gaussian. */
typedef struct blob {
    position centre;
    float sigma_along, sigma_across, angle;
    float height; /* where black to white is 1 */
} blob;

/* Turns and zooms about a picture's centre, and then shifts. */
typedef struct motion {
    float angle, zoom;
    position shift;
} motion;

static const motion no_motion = {0.0f, 1.0f, {0.0f, 0.0f}};

position move_position(position from, motion by, picture within);

picture flat_picture(int width, int height, uint8_t grey);
picture noise_picture(int width, int height, uint8_t low, uint8_t high, uint32_t seed);

/* On mid grey. */
picture blob_picture(int width, int height, const blob *blobs, int count);

/* Blobs of all sizes, evenly spread. They are moved before they are drawn, so motion adds no resampling. */
picture moved_texture(int width, int height, uint32_t seed, motion by);
picture texture_picture(int width, int height, uint32_t seed);

/* Equal dots, light and dark by turns, whose responses tie. */
picture dot_picture(int width, int height, int pitch);

/* Overlapping black and white rectangles, some cut by the border. */
picture shape_picture(int width, int height, uint32_t seed);

/* A quarter turn clockwise: (x, y) goes to (height - 1 - y, x). */
picture turn_picture(picture source);

siftcu_image picture_image(picture source);

#endif
