/* The bases of the later octaves: each is the one before, blurred by 1 4 6 4 1 and with every other pixel kept.
 *
 * Taking an octave from the Gaussians of the one before would make the octaves wait for each other. From these cheap
 * bases, all of them are detected at once. What this blur lets alias is removed by the first Gaussian. */
#include "gpu/kernel.cuh"

enum {
    STEPS = 3, /* halvings in a launch; each one more doubles the halo */
    THREADS = 256,
    LAST_WIDTH = 16, /* what is left of a block's pixels after them */
    LAST_HEIGHT = 8,
    RUN = 4, /* the pixels of an 8-byte store */
};

struct halving {
    siftcu_gpu_octave octaves[STEPS + 1]; /* any past the last are empty */
    bool is_later;                        /* than the first launch */
};

/* What a block makes of an octave that it will halve LEFT more times: its own share, and the halo that those
 * halvings read. At the sides the halo is whole runs, with padding beyond it for aligned reads. */
template <int LEFT> struct region {
    static constexpr int own_width = LAST_WIDTH << LEFT, own_height = LAST_HEIGHT << LEFT;
    static constexpr int top = (2 << LEFT) - 2, height = own_height + top + top / 2;
    static constexpr int left = LEFT * RUN, runs = own_width / RUN + (LEFT ? LEFT + 1 : 0), padding = 4 * RUN;
    __align__(16) __half pixels[height][own_width + 2 * padding];
};

/* The twelve pixels that a run is made from. */
struct span {
    __half2 pairs[RUN + 2];
};

/* From two before `x`, which is a multiple of 8. */
DEVICE span read_span(const __half *pixels, int x)
{
    const uint4 middle = *(const uint4 *)(pixels + x);
    return {{*(const __half2 *)(pixels + x - 2), bits_as<__half2>(middle.x), bits_as<__half2>(middle.y),
             bits_as<__half2>(middle.z), bits_as<__half2>(middle.w), *(const __half2 *)(pixels + x + 8)}};
}

/* As a correction to the centre, which is small and so nearly exact: only the last step rounds. */
DEVICE __half2 binomial(__half2 a, __half2 b, __half2 c, __half2 d, __half2 e)
{
    const __half2 correction = __hfma2((b - c) + (d - c), __float2half2_rn(4.0f), (a - c) + (e - c));
    return __hfma2(correction, __float2half2_rn(1.0f / 16), c);
}

/* Replaces what a span read beyond either side of the image with the pixel at that side. */
DEVICE void repeat_border(span &pixels, int x, int width)
{
    if (x == 0)
        pixels.pairs[0] = __low2half2(pixels.pairs[1]);
    for (int i = 1; i < RUN + 2; i++) {
        const int first = x - 2 + 2 * i;
        if (first + 1 >= width)
            pixels.pairs[i] = first < width ? __low2half2(pixels.pairs[i]) : __high2half2(pixels.pairs[i - 1]);
    }
}

/* The two pixels centred on the first pixels of pairs[1] and pairs[2]. */
DEVICE uint32_t halve_across(const __half2 *pairs)
{
    return bits_as<uint32_t>(binomial(__lows2half2(pairs[0], pairs[1]), __highs2half2(pairs[0], pairs[1]),
                                      __lows2half2(pairs[1], pairs[2]), __highs2half2(pairs[1], pairs[2]),
                                      __lows2half2(pairs[2], pairs[3])));
}

/* A thread makes a run of four pixels in a few rows. Pixel (x, y) of octave `from` is source[(y - top) pitch + x]. */
template <int LEFT>
DEVICE void halve(region<LEFT> &out, const siftcu_gpu_octave &to, siftcu_octave from, const __half *source, int pitch,
                  int top)
{
    typedef region<LEFT> shape;
    constexpr int BANDS = THREADS / shape::runs, ROWS = (shape::height + BANDS - 1) / BANDS;
    const int column = threadIdx.x % shape::runs * RUN - shape::left, x = blockIdx.x * shape::own_width + column;
    const int first_row = threadIdx.x / shape::runs * ROWS, region_y = blockIdx.y * shape::own_height - shape::top;
    if (first_row >= shape::height || x < 0 || x >= to.shape.width || region_y + first_row >= to.shape.height)
        return;

    const int last_y = min(2 * (region_y + shape::height), from.height - 1);
    span rows[2 * ROWS + 3];
#pragma unroll
    for (int i = 0; i < 2 * ROWS + 3; i++)
        rows[i] =
            read_span(source + (siftcu_clamp(2 * (region_y + first_row) + i - 2, 0, last_y) - top) * pitch, 2 * x);
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        const span *near = rows + 2 * i;
        span pixels;
        for (int k = 0; k < RUN + 2; k++)
            pixels.pairs[k] =
                binomial(near[0].pairs[k], near[1].pairs[k], near[2].pairs[k], near[3].pairs[k], near[4].pairs[k]);
        if (x == 0 || 2 * (x + RUN) >= from.width)
            repeat_border(pixels, 2 * x, from.width);
        const uint2 run = {halve_across(pixels.pairs), halve_across(pixels.pairs + 2)};

        const int row = first_row + i, y = region_y + row;
        if (row < shape::height)
            *(uint2 *)&out.pixels[row][shape::padding + column] = run;
        if ((unsigned)column < shape::own_width && (unsigned)(row - shape::top) < shape::own_height &&
            y < to.shape.height)
            *(uint2 *)(to.base + y * to.pitch + x) = run;
    }
}

template <int LEFT>
DEVICE void halve_again(region<LEFT> &out, const siftcu_gpu_octave &to, siftcu_octave from, const region<LEFT + 1> &in)
{
    __syncthreads();
    halve(out, to, from, &in.pixels[0][in.padding] - blockIdx.x * in.own_width, in.own_width + 2 * in.padding,
          blockIdx.y * in.own_height - in.top);
}

/* Three octaves' bases from the one before them; border pixels repeat. The CPU back end halves Gaussians instead.
 * Threads: 256 per block, which takes 128 x 64 pixels through three halvings. A thread makes 4 pixels of a few rows.
 * Memory:  the last two halvings read shared memory (11 KiB). Per input pixel, a little over 2 bytes are read.
 * Limits:  it reads, and ignores, two pixels beyond either end of the first base. The next kernel is let in as soon
 *          as the first octave is known to be whole, since the detector counts on that. */
static __global__ void __launch_bounds__(THREADS) halve_kernel(const halving job)
{
    __shared__ region<2> half;
    __shared__ region<1> quarter;
    __shared__ region<0> eighth;
    const siftcu_gpu_octave *octaves = job.octaves;
    if (job.is_later)
        admit_next_kernel();
    await_earlier_kernels();
    admit_next_kernel();
    halve(half, octaves[1], octaves[0].shape, (const __half *)octaves[0].base, octaves[0].pitch, 0);
    halve_again(quarter, octaves[2], octaves[1].shape, half);
    halve_again(eighth, octaves[3], octaves[2].shape, quarter);
}

void siftcu_gpu_halve(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame)
{
    for (int first = 0; first + 1 < frame->octave_count; first += STEPS) {
        halving job = {{}, first > 0};
        for (int i = 0; i <= STEPS && first + i < frame->octave_count; i++)
            job.octaves[i] = frame->octaves[first + i];
        const siftcu_octave shape = job.octaves[0].shape;
        const dim3 blocks(siftcu_divide_up(shape.width, LAST_WIDTH << STEPS),
                          siftcu_divide_up(shape.height, LAST_HEIGHT << STEPS));
        launch(queue, halve_kernel, blocks, THREADS, job);
    }
}
