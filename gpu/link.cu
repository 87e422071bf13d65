#include "core/chain.h"
#include "gpu/kernel.cuh"

extern "C" {
#include "gpu/link.h"
}

enum { THREADS = 512 };

/* A thread for each feature. To number its new tracks, a block first counts those of the blocks before it. */
static __global__ void __launch_bounds__(THREADS) link_kernel(const siftcu_gpu_linking job)
{
    __shared__ int started_earlier;
    const int first = blockIdx.x * THREADS, feature = first + threadIdx.x;
    if (threadIdx.x == 0)
        started_earlier = 0;
    await_earlier_kernels();
    const int count = *job.count;
    if (first >= count)
        return;
    __syncthreads();

    int earlier = 0;
    for (int i = threadIdx.x; i < first; i += THREADS)
        earlier += job.matches[i].index < 0;
    earlier = warp_sum(earlier);
    if (lane_index() == 0)
        atomicAdd(&started_earlier, earlier);

    const siftcu_match match = feature < count ? job.matches[feature] : siftcu_match{};
    const int starts = match.index < 0, started_here = block_sum_below(starts),
              started = started_earlier + started_here;
    if (feature < count)
        job.new_points[feature] =
            siftcu_chain_point(job.keypoints[feature], match, job.last_points, job.state->next_track + started);
    if (feature == count - 1)
        job.state->started = started + starts;
}

template <typename Word> DEVICE void copy_words(void *to, const void *from, size_t bytes)
{
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < bytes / sizeof(Word); i += gridDim.x * THREADS)
        ((Word *)to)[i] = ((const Word *)from)[i];
}

static __global__ void __launch_bounds__(THREADS) remember_kernel(const siftcu_gpu_linking job)
{
    await_earlier_kernels();
    const int count = *job.count;
    copy_words<uint2>(job.points, job.new_points, count * sizeof *job.points);
    copy_words<uint2>(job.last_points, job.new_points, count * sizeof *job.points);
    copy_words<uint4>(job.last_descriptors, job.descriptors, (size_t)count * SIFTCU_DESCRIPTOR_BYTES);
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        const siftcu_gpu_chain_state state = *job.state;
        job.summary->matched = count - state.started;
        *job.state = {state.next_track + state.started, count, 0};
    }
}

void siftcu_gpu_link(siftcu_gpu_queue *queue, const siftcu_gpu_linking *linking)
{
    launch(queue, link_kernel, siftcu_divide_up(linking->capacity, THREADS), THREADS, *linking);
    launch(queue, remember_kernel, queue->gpu->multiprocessors, THREADS, *linking);
}
