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

/* One channel of a frame that is being drawn. */
typedef struct plane {
    texture_channel channel;
    uint8_t *pixels;
    ptrdiff_t stride;
    int width, height;
    int step; /* the frame's pixels to a sample. Chroma is sited left */
} plane;

/* Where a position in the frame is among the plane's samples. */
static inline siftcu_vec2 plane_position(const plane *out, siftcu_vec2 position)
{
    return (siftcu_vec2){position.x / out->step, (position.y - (out->step - 1) / 2.0) / out->step};
}

/* Makes a mapping from the frame into one from the plane's samples. */
static inline siftcu_mat3 plane_mapping(const plane *out, siftcu_mat3 from_frame)
{
    return siftcu_mat3_multiply(from_frame,
                                (siftcu_mat3){{out->step, 0, 0, 0, out->step, (out->step - 1) / 2.0, 0, 0, 1}});
}

/* A colour's Y, Cb or Cr: BT.709, limited range. */
static inline float texture_level(colour paint, texture_channel channel)
{
    const float y = 0.2126f * paint.r + 0.7152f * paint.g + 0.0722f * paint.b;
    if (channel == TEXTURE_Y)
        return 16 + y * (219.0f / 255);
    return 128 +
           (channel == TEXTURE_CB ? (paint.b - y) * (224 / 1.8556f / 255) : (paint.r - y) * (224 / 1.5748f / 255));
}

/* False if memory runs out. */
bool texture_init(texture *out, const canvas *picture);

/* Fills `count` samples, at most DEMO_WIDTH, rounded up to whole spans, from where `mapping` puts (x, y), (x + 1, y)
 * and so on. A span that crosses the texture's edge is out of place, so the edge must be clear or out of sight. */
void texture_sample_row(const texture *source, texture_channel channel, const siftcu_mat3 *mapping, int x, int y,
                        int count, uint8_t *out);

#endif
