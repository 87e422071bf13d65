/* A picture in memory, and the few means of painting that the demo's artwork needs. */
#ifndef DEMO_CANVAS_H
#define DEMO_CANVAS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct colour {
    float r, g, b; /* 0 to 255 */
} colour;

typedef struct canvas_pixel {
    uint8_t r, g, b, opacity;
} canvas_pixel;

typedef struct canvas {
    int width, height;
    canvas_pixel *pixels; /* packed rows */
} canvas;

/* A rectangle with round corners, which also serves as a disc and as a line. */
typedef struct shape {
    float x, y;
    float half_length, half_width;
    float angle;
    float rounding;
} shape;

/* The canvas starts clear. Its pixels are NULL if memory runs out; otherwise the caller frees them. */
canvas canvas_create(int width, int height);

/* Paints over the canvas, with smooth edges. */
void canvas_fill(canvas *picture, shape outline, colour paint, float opacity);

static inline float clamp(float value, float low, float high)
{
    const float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

/* 0 at `from`, 1 at `to`, and level beyond them. */
static inline float ramp(float value, float from, float to)
{
    return clamp((value - from) * (1 / (to - from)), 0, 1);
}

static inline colour mix(colour a, colour b, float share)
{
    return (colour){a.r + (b.r - a.r) * share, a.g + (b.g - a.g) * share, a.b + (b.b - a.b) * share};
}

static inline colour shade(colour paint, float light)
{
    return (colour){paint.r * light, paint.g * light, paint.b * light};
}

static inline shape disc(float x, float y, float radius)
{
    return (shape){x, y, radius, radius, 0, radius};
}

/* The shape, moved along its own axes. */
static inline shape shifted(shape outline, float along, float across)
{
    outline.x += cosf(outline.angle) * along - sinf(outline.angle) * across;
    outline.y += sinf(outline.angle) * along + cosf(outline.angle) * across;
    return outline;
}

static inline void canvas_set(canvas *picture, int x, int y, colour paint, float opacity)
{
    picture->pixels[y * picture->width + x] =
        (canvas_pixel){(uint8_t)clamp(paint.r + 0.5f, 0, 255), (uint8_t)clamp(paint.g + 0.5f, 0, 255),
                       (uint8_t)clamp(paint.b + 0.5f, 0, 255), (uint8_t)(opacity * 255 + 0.5f)};
}

#endif
