/* A canvas made ready for video: split into planes, and smoothed so that sampling it does not alias. */
#ifndef DEMO_TEXTURE_H
#define DEMO_TEXTURE_H

#include "demo/canvas.h"
#include "demo/scene.h"

/* Perspective is worked out at the ends of each span of samples; a line between them is good to 0.01 pixel. */
enum { SPAN = 16 };

typedef enum texture_channel { TEXTURE_Y, TEXTURE_CB, TEXTURE_CR, TEXTURE_OPACITY, TEXTURE_CHANNELS } texture_channel;

/* Y, Cb and Cr are multiplied by opacity, so that a clear pixel's colour never shows. */
typedef struct texture {
    int width, height;
    uint8_t *planes; /* one after another; the owner frees them */
} texture;

/* False if memory runs out. */
bool texture_init(texture *out, const canvas *picture);

/* Fills `count` samples, at most DEMO_WIDTH, rounded up to whole spans, from where `mapping` puts (x, y), (x + 1, y)
 * and so on. A span that crosses the texture's edge is out of place, so the edge must be clear or out of sight. */
void texture_sample_row(const texture *source, texture_channel channel, const siftcu_mat3 *mapping, int x, int y,
                        int count, uint8_t *out);

#endif
