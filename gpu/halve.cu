/* The bases of the later octaves: each is the one before, blurred by 1 4 6 4 1 and with every other pixel kept.
 *
 * Taking an octave from the Gaussians of the one before would make the octaves wait for each other. From these cheap
 * bases, all of them are detected at once. What this blur lets alias is removed by the first Gaussian. */
#include "gpu/kernel.cuh"

enum { STEPS = 3, THREADS = 512, LAST_WIDTH = 16, LAST_HEIGHT = 8 };

struct halving {
    siftcu_gpu_octave octaves[STEPS + 1]; /* any past the last are empty */
};

/* What a block makes of an octave that it will halve LEFT more times: its own share, and the margin that those
 * halvings read. */
template <int LEFT> struct region {
    static constexpr int margin = (2 << LEFT) - 2, own_width = LAST_WIDTH << LEFT, own_height = LAST_HEIGHT << LEFT;
    static constexpr int width = own_width + margin + margin / 2, height = own_height + margin + margin / 2;
    __half pixels[height][width];
};

DEVICE float binomial(float a, float b, float c, float d, float e)
{
    return a + e + 4.0f * (b + d) + 6.0f * c;
}

/* A thread makes a short column. Pixel (x, y) of octave `from` is source[(y - top) * pitch + x - left]. */
template <int LEFT>
DEVICE void halve(region<LEFT> &out, const siftcu_gpu_octave &to, siftcu_octave from, const __half *source, int pitch,
                  int left, int top)
{
    constexpr int columns = THREADS / out.width, rows = (out.height + columns - 1) / columns;
    const int column = threadIdx.x % out.width, first_row = threadIdx.x / out.width * rows;
    const int x = blockIdx.x * out.own_width - out.margin + column;
    const int first_y = blockIdx.y * out.own_height - out.margin + first_row;
    if (first_row >= out.height || x < 0 || x >= to.shape.width || first_y >= to.shape.height)
        return;

    const int last_y = min(2 * (first_y - first_row + out.height), from.height - 1);
    int xs[5];
    for (int i = 0; i < 5; i++)
        xs[i] = siftcu_clamp(2 * x + i - 2, 0, from.width - 1) - left;
    float lines[2 * rows + 3];
#pragma unroll
    for (int i = 0; i < 2 * rows + 3; i++) {
        const int line = (siftcu_clamp(2 * first_y + i - 2, 0, last_y) - top) * pitch;
        lines[i] = binomial(source[line + xs[0]], source[line + xs[1]], source[line + xs[2]], source[line + xs[3]],
                            source[line + xs[4]]);
    }
#pragma unroll
    for (int i = 0; i < rows; i++) {
        const float *near = lines + 2 * i;
        const __half pixel = binomial(near[0], near[1], near[2], near[3], near[4]) * (1.0f / 256.0f);
        const int row = first_row + i;
        if (row < out.height)
            out.pixels[row][column] = pixel;
        const bool own =
            (unsigned)(column - out.margin) < out.own_width && (unsigned)(row - out.margin) < out.own_height;
        if (own && first_y + i < to.shape.height)
            to.base[(first_y + i) * to.pitch + x] = __half_as_ushort(pixel);
    }
}

template <int LEFT>
DEVICE void halve_again(region<LEFT> &out, const siftcu_gpu_octave &to, siftcu_octave from, const region<LEFT + 1> &in)
{
    __syncthreads();
    halve(out, to, from, in.pixels[0], in.width, blockIdx.x * in.own_width - in.margin,
          blockIdx.y * in.own_height - in.margin);
}

/* A block takes 128 x 64 pixels through three halvings, the last two from shared memory. */
static __global__ void __launch_bounds__(THREADS) halve_kernel(const halving job)
{
    __shared__ region<2> half;
    __shared__ region<1> quarter;
    __shared__ region<0> eighth;
    const siftcu_gpu_octave *octaves = job.octaves;
    await_earlier_kernels();
    halve(half, octaves[1], octaves[0].shape, (const __half *)octaves[0].base, octaves[0].pitch, 0, 0);
    halve_again(quarter, octaves[2], octaves[1].shape, half);
    halve_again(eighth, octaves[3], octaves[2].shape, quarter);
}

void siftcu_gpu_halve(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame)
{
    for (int first = 0; first + 1 < frame->octave_count; first += STEPS) {
        halving job = {};
        for (int i = 0; i <= STEPS && first + i < frame->octave_count; i++)
            job.octaves[i] = frame->octaves[first + i];
        const siftcu_octave shape = job.octaves[0].shape;
        const dim3 blocks(siftcu_divide_up(shape.width, LAST_WIDTH << STEPS),
                          siftcu_divide_up(shape.height, LAST_HEIGHT << STEPS));
        launch(queue, halve_kernel, blocks, THREADS, job);
    }
}
