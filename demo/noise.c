#include "demo/noise.h"

#include <stddef.h>
#include <stdlib.h>

/* Doubles a row's length, from a mix of two rows. Repeated, these weights converge on a smooth spline. */
static void add_doubled_row(float *restrict fine, const float *near, const float *far, int coarse_width)
{
    float before = 3 * near[0] + far[0], here = before;
    for (int x = 0; x < coarse_width; x++, fine += 2) {
        const float after = x + 1 < coarse_width ? 3 * near[x + 1] + far[x + 1] : here;
        fine[0] += (3 * here + before) / 16;
        fine[1] += (3 * here + after) / 16;
        before = here;
        here = after;
    }
}

/* White noise, on top of the half-sized `coarse` if there is one. */
static void fill_octave(float *fine, const float *coarse, uint32_t seed, int width, int height, float strength)
{
    for (int y = 0; y < height; y++, fine += width) {
        const uint32_t key = cell_key(seed, width, y);
        for (int x = 0; x < width; x++)
            fine[x] = between(key + x, -strength, strength);
        if (coarse) {
            const ptrdiff_t near = y / 2, far = y == 0 || y == height - 1 ? near : near + (y % 2 ? 1 : -1);
            add_doubled_row(fine, coarse + near * (width / 2), coarse + far * (width / 2), width / 2);
        }
    }
}

float *noise_create(uint32_t seed, int width, int height, int octaves, float roughness)
{
    float *noise = NULL, strength = 1;
    for (int octave = octaves; octave >= 0; octave--) {
        float *finer = calloc((size_t)(width >> octave) * (height >> octave), sizeof *finer);
        if (finer)
            fill_octave(finer, noise, seed, width >> octave, height >> octave, strength);
        free(noise);
        noise = finer;
        if (!noise)
            break;
        strength *= roughness;
    }
    return noise;
}
