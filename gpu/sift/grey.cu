/* From the caller's pixels to the first octave's base. */
#include "gpu/kernel.cuh"

enum {
    RUN = 8,             /* pixels of a row to a thread, which fill one 16-byte store */
    THREADS_ACROSS = 32, /* a warp to a row, so that its reads coalesce */
    THREADS_DOWN = 8,
};

template <siftcu_format FORMAT, int COUNT>
DEVICE void read_run(float (&run)[COUNT], const siftcu_gpu_source &source, siftcu_scaling scaling, int x, int y)
{
    const uint8_t *row = source.pixels + min(y, source.height - 1) * source.stride;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        run[i] = siftcu_read_grey(row, min(x + i, source.width - 1), FORMAT, scaling) - SIFTCU_GPU_MID_GREY;
}

DEVICE void write_run(const siftcu_gpu_octave &octave, int x, int y, const float (&run)[RUN])
{
    if (y < octave.shape.height)
        *(uint4 *)(octave.base + (size_t)y * octave.pitch +
                   x) = {pack_halves(run[0], run[1]), pack_halves(run[2], run[3]), pack_halves(run[4], run[5]),
                         pack_halves(run[6], run[7])};
}

/* Converts to half-precision grey, doubling bilinearly if asked. As the first kernel of a frame's graph, it also clears
 * the counters and passes the request on. Reference: siftcu_cpu_grey().
 * Threads: 32 x 8 per block, each making 8 pixels of two rows.
 * Memory:  no shared memory. Samples are read one by one, since rows may have any alignment.
 * Limits:  the octave's pitch is a multiple of 8, since the last run may pass the width. */
template <siftcu_format FORMAT, bool DOUBLED> static __global__ void grey_kernel(const siftcu_gpu_source source)
{
    await_earlier_kernels();
    if (blockIdx.y == 0)
        for (int i = (blockIdx.x * THREADS_DOWN + threadIdx.y) * THREADS_ACROSS + threadIdx.x; i < source.counter_count;
             i += gridDim.x * THREADS_DOWN * THREADS_ACROSS)
            source.counters[i] = 0;

    const int x = (blockIdx.x * THREADS_ACROSS + threadIdx.x) * RUN, y = (blockIdx.y * THREADS_DOWN + threadIdx.y) * 2;
    if (x == 0 && y == 0)
        *source.device_request = source.request;
    if (x >= source.first_octave.shape.width)
        return;
    const siftcu_scaling scaling =
        siftcu_is_deep(FORMAT) && source.stretched ? siftcu_scaling_of(*source.stretched) : source.scaling;
    float upper[RUN], lower[RUN];
    if (DOUBLED) {
        float above[RUN / 2 + 1], below[RUN / 2 + 1];
        read_run<FORMAT>(above, source, scaling, x / 2, y / 2);
        read_run<FORMAT>(below, source, scaling, x / 2, y / 2 + 1);
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            upper[i] = 0.5f * (above[i / 2] + above[(i + 1) / 2]);
            lower[i] = 0.5f * upper[i] + 0.25f * (below[i / 2] + below[(i + 1) / 2]);
        }
    } else {
        read_run<FORMAT>(upper, source, scaling, x, y);
        read_run<FORMAT>(lower, source, scaling, x, y + 1);
    }
    write_run(source.first_octave, x, y, upper);
    write_run(source.first_octave, x, y + 1, lower);
}

typedef void grey_function(siftcu_gpu_source);

template <int FORMAT = SIFTCU_FORMAT_BGRA8> static grey_function *kernel_for(siftcu_format format, bool doubled)
{
    if constexpr (FORMAT > 0)
        if (format != FORMAT)
            return kernel_for<FORMAT - 1>(format, doubled);
    return doubled ? grey_kernel<(siftcu_format)FORMAT, true> : grey_kernel<(siftcu_format)FORMAT, false>;
}

void siftcu_gpu_grey(siftcu_gpu_queue *queue, const siftcu_gpu_source *source, siftcu_format format, bool doubled)
{
    const siftcu_octave shape = source->first_octave.shape;
    const dim3 blocks(siftcu_divide_up(shape.width, THREADS_ACROSS * RUN),
                      siftcu_divide_up(shape.height, THREADS_DOWN * 2));
    launch(queue, kernel_for(format, doubled), blocks, dim3(THREADS_ACROSS, THREADS_DOWN), *source);
}

cudaError_t siftcu_gpu_probe(bool *overlaps_launches)
{
    cudaFuncAttributes attributes;
    const cudaError_t result = cudaFuncGetAttributes(&attributes, kernel_for(SIFTCU_FORMAT_GREY8, false));
    *overlaps_launches = result == cudaSuccess && attributes.ptxVersion >= 90;
    return result;
}
