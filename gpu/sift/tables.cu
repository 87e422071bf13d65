/* Host code that needs half precision: the constant operands of the tensor-core stages, and reading stored images. */
#include "gpu/kernel.cuh"

enum { TAPS_CENTRE = 2 * SIFTCU_GPU_BLUR_RADIUS };

/* Each tap takes on the rounding error of the one before, so that the sum stays 1. A gain that differed between two
 * Gaussians would add the image's brightness to their difference. */
static void fill_tap_pairs(uint32_t (&pairs)[2 * TAPS_CENTRE], int radius, float sigma)
{
    float taps[SIFTCU_GPU_BLUR_RADIUS + 1], error = 0.0f;
    __half rounded[2 * TAPS_CENTRE + 1] = {};
    siftcu_gaussian_taps(taps, radius, sigma);
    for (int i = 0; i <= radius; i++) {
        const __half tap = __float2half(taps[i] + error);
        rounded[TAPS_CENTRE - i] = rounded[TAPS_CENTRE + i] = tap;
        error = (taps[i] + error - __half2float(tap)) * (i ? 1.0f : 0.5f);
    }
    for (int i = 0; i < 2 * TAPS_CENTRE; i++)
        memcpy(&pairs[i], &rounded[i], sizeof pairs[i]);
}

static void fill_blurs(siftcu_gpu_tables *tables, const siftcu_plan *plan)
{
    float base_variance = plan->first_sigma * plan->first_sigma;
    for (int octave = 0; octave < plan->octave_count; octave++) {
        for (int gaussian = 0; gaussian < SIFTCU_GAUSSIANS; gaussian++) {
            const float sigma = siftcu_gaussian_sigma((float)gaussian);
            const int radius = SIFTCU_GPU_BLUR_RADIUS / (gaussian < SIFTCU_GPU_NARROW_GAUSSIANS ? 2 : 1);
            fill_tap_pairs(tables->taps[octave].pairs[gaussian], radius, sqrtf(sigma * sigma - base_variance));
        }
        base_variance = (base_variance + 1.0f) / 4.0f; /* halving adds a variance of 1, then doubles the pixel */
    }
}

/* Gradients are numbered as in patch.cuh, where some numbers stand for none. */
static float weight_in_cell(const siftcu_descriptor_layout *layout, int cell, int gradient)
{
    const int row = gradient / (SIFTCU_DESCRIPTOR_GRID + 1), column = gradient % (SIFTCU_DESCRIPTOR_GRID + 1);
    if (row >= SIFTCU_DESCRIPTOR_GRID || column >= SIFTCU_DESCRIPTOR_GRID)
        return 0.0f;
    return layout->window[cell / SIFTCU_DESCRIPTOR_CELLS][row] * layout->window[cell % SIFTCU_DESCRIPTOR_CELLS][column];
}

/* A row for each cell and a column for each gradient, ordered so that a lane's four gradients are neighbours. */
static void fill_descriptor_window(siftcu_gpu_tables *tables, const siftcu_descriptor_layout *layout)
{
    for (int product = 0; product < SIFTCU_GPU_DESCRIPTOR_PRODUCTS; product++)
        for (int lane = 0; lane < WARP; lane++) {
            __half weights[4][2];
            for (int word = 0; word < 4; word++)
                for (int i = 0; i < 2; i++)
                    weights[word][i] = __float2half(weight_in_cell(layout, lane / 4 + word % 2 * 8,
                                                                   16 * product + lane % 4 * 4 + word / 2 * 2 + i));
            memcpy(&tables->descriptor_window[product][lane], weights, sizeof weights);
        }
}

void siftcu_gpu_fill_tables(siftcu_gpu_tables *tables, const siftcu_plan *plan)
{
    fill_blurs(tables, plan);
    fill_descriptor_window(tables, &plan->descriptor);
}

void siftcu_gpu_widen(float *grey, const uint16_t *stored, size_t count)
{
    for (size_t i = 0; i < count; i++)
        grey[i] = __half2float(__half_raw{stored[i]}) + SIFTCU_GPU_MID_GREY;
}
