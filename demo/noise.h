/* Randomness that is the same on every machine. */
#ifndef DEMO_NOISE_H
#define DEMO_NOISE_H

#include <stdint.h>

#define PICK(choices, key) (choices)[scramble(key) % (sizeof(choices) / sizeof *(choices))]

static inline uint32_t scramble(uint32_t key)
{
    key = (key ^ key >> 16) * 0x9e3779b1u;
    key = (key ^ key >> 15) * 0x85ebca77u;
    return key ^ key >> 16;
}

/* A key for a cell of a grid. The keys that follow it serve for that cell's further choices. */
static inline uint32_t cell_key(uint32_t seed, int column, int row)
{
    return scramble(scramble(seed + (uint32_t)row * 0x27d4eb2fu) + (uint32_t)column);
}

static inline float between(uint32_t key, float low, float high)
{
    return low + (high - low) * (float)(int32_t)(scramble(key) >> 8) * 0x1p-24f;
}

/* Packed rows of fractal noise, roughly -1 to 1, which the caller frees; NULL if memory runs out. Its largest
 * features span 2^octaves pixels, which must divide both sides. Each finer octave is `roughness` times as strong. */
float *noise_create(uint32_t seed, int width, int height, int octaves, float roughness);

#endif
