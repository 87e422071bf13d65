/* Black and white for an image that comes without them. */
#include "gpu/parallel.cuh"

#include "core/sift/stretch.h"

enum { THREADS = SIFTCU_PROBES };

struct stretch_job {
    siftcu_image image;
    siftcu_range *range;
};

/* The contrast stretch. Reference: siftcu_cpu_range(), which runs the same code.
 * Threads: one block of 1024, a probe each. Half of them take a pair at each pass of the sort.
 * Memory:  9 KiB of shared memory. It reads 5 pixels for each probe, and every third row of an image that is flat but
 *          for a few objects.
 * Limits:  the image is 16-bit or float, and in device memory. */
static __global__ void __launch_bounds__(THREADS) stretch_kernel(const __grid_constant__ stretch_job job)
{
    __shared__ siftcu_stretch_workspace work;
    await_earlier_kernels();
    const siftcu_range range = siftcu_stretch(&job.image, &work);
    if (threadIdx.x == 0)
        *job.range = range;
}

void siftcu_gpu_stretch(siftcu_gpu_queue *queue, const siftcu_image *image, siftcu_range *range)
{
    launch(queue, stretch_kernel, 1, THREADS, stretch_job{*image, range});
}
