/* Host code that needs half precision: the constant operands of the tensor-core stages, and reading stored images. */
#include "gpu/kernel.cuh"

enum { SIDE = 16, BLUR_RADIUS = SIDE * (SIFTCU_GPU_BLUR_PRODUCTS - 1) / 2 };

/* Spreads a matrix over a warp's registers, as tensor.cuh describes. */
static void spread(siftcu_gpu_operand *operand, const __half (&matrix)[SIDE][SIDE])
{
    for (int lane = 0; lane < WARP; lane++)
        for (int word = 0; word < 4; word++)
            memcpy((uint32_t *)&operand->lanes[lane] + word,
                   &matrix[lane / 4 + word % 2 * 8][lane % 4 * 2 + word / 2 * 8], sizeof(uint32_t));
}

/* Each tap takes on the rounding error of the one before, so that the sum stays 1. A gain that differed between two
 * Gaussians would add the image's brightness to their difference. */
static void round_taps(__half (&rounded)[BLUR_RADIUS + 1], float sigma)
{
    float taps[BLUR_RADIUS + 1], error = 0.0f;
    siftcu_gaussian_taps(taps, BLUR_RADIUS, sigma);
    for (int i = 0; i <= BLUR_RADIUS; i++) {
        rounded[i] = __float2half(taps[i] + error);
        error = (taps[i] + error - __half2float(rounded[i])) * (i ? 1.0f : 0.5f);
    }
}

/* One pass of a blur is a banded matrix, which takes 48 pixels in a line to the middle 16. The pass across has its
 * rows shuffled, so that after both passes a lane holds four neighbouring pixels rather than two pairs. */
static void fill_pass(siftcu_gpu_operand *pass, const __half (&taps)[BLUR_RADIUS + 1], bool shuffled)
{
    for (int product = 0; product < SIFTCU_GPU_BLUR_PRODUCTS; product++) {
        __half matrix[SIDE][SIDE] = {};
        for (int row = 0; row < SIDE; row++)
            for (int column = 0; column < SIDE; column++) {
                const int output = shuffled ? row % 8 / 2 * 4 + row / 8 * 2 + row % 2 : row;
                const int distance = abs(product * SIDE + column - BLUR_RADIUS - output);
                if (distance <= BLUR_RADIUS)
                    matrix[row][column] = taps[distance];
            }
        spread(&pass[product], matrix);
    }
}

static void fill_blurs(siftcu_gpu_tables *tables, const siftcu_plan *plan)
{
    float base_variance = plan->first_sigma * plan->first_sigma;
    for (int octave = 0; octave < plan->octave_count; octave++) {
        for (int gaussian = 0; gaussian < SIFTCU_GAUSSIANS; gaussian++) {
            const float sigma = siftcu_gaussian_sigma((float)gaussian);
            __half taps[BLUR_RADIUS + 1];
            round_taps(taps, sqrtf(sigma * sigma - base_variance));
            fill_pass(tables->blurs[octave][gaussian].across, taps, true);
            fill_pass(tables->blurs[octave][gaussian].down, taps, false);
        }
        base_variance = (base_variance + 1.0f) / 4.0f; /* halving adds a variance of 1, then doubles the pixel */
    }
}

/* A row for each cell and a column for each gradient, ordered so that a lane's four gradients are neighbours. */
static void fill_descriptor_window(siftcu_gpu_tables *tables, const siftcu_descriptor_layout *layout)
{
    for (int product = 0; product < SIFTCU_GPU_DESCRIPTOR_PRODUCTS; product++) {
        __half matrix[SIDE][SIDE];
        for (int cell = 0; cell < SIDE; cell++)
            for (int column = 0; column < SIDE; column++) {
                const int gradient = product * SIDE + column % 8 / 2 * 4 + column / 8 * 2 + column % 2;
                matrix[cell][column] =
                    __float2half(layout->window[cell / SIFTCU_DESCRIPTOR_CELLS][gradient / SIFTCU_DESCRIPTOR_GRID] *
                                 layout->window[cell % SIFTCU_DESCRIPTOR_CELLS][gradient % SIFTCU_DESCRIPTOR_GRID]);
            }
        spread(&tables->descriptor_window[product], matrix);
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
