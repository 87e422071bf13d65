/* A small copy of a frame in host memory, in its true colours, wherever the frame itself is. */
#ifndef RENDER_SPACE_THUMBNAIL_H
#define RENDER_SPACE_THUMBNAIL_H

#include "render/picture.h"

enum { THUMBNAIL_WIDTH = 256, THUMBNAIL_HEIGHT = 160 };

typedef struct rgba {
    uint8_t r, g, b, a;
} rgba;

/* It starts as all zeros. */
typedef struct thumbnail {
    GLuint framebuffer, texture;
    vec2 scale;                                     /* from the frame's pixels */
    rgba pixels[THUMBNAIL_HEIGHT][THUMBNAIL_WIDTH]; /* from the bottom */
} thumbnail;

void thumbnail_free(const thumbnail *copy);

/* Leaves the window's framebuffer bound. */
bool thumbnail_take(thumbnail *copy, picture *video, const frame_store *store, siftcu_error *err);

/* At a position in the frame, or the nearest there is. */
rgba thumbnail_colour(const thumbnail *copy, vec2 position);

#endif
