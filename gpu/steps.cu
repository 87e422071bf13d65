#include "gpu/parallel.cuh"

#include "core/geometry/fit_steps.h"
#include "core/tracking/publish.h"
#include "core/tracking/target.h"

extern "C" {
#include "gpu/steps.h"
}

enum { WIDE_THREADS = 128 };

/* Blocks on each multiprocessor. The steps that read patches wait on memory, and want more warps to hide that. */
template <auto STEP> constexpr int wide_blocks = 2;
template <> constexpr int wide_blocks<siftcu_follow_tracks> = 4;
template <> constexpr int wide_blocks<siftcu_end_turn> = 4;

template <auto STEP> constexpr int block_threads = 256;
template <> constexpr int block_threads<siftcu_pair_with_reference> = 1024;
template <> constexpr int block_threads<siftcu_pair_with_target> = 1024;
template <> constexpr int block_threads<siftcu_spend_budget> = 1024;

template <auto STEP, typename Job>
static __global__ void __launch_bounds__(WIDE_THREADS, wide_blocks<STEP>) wide_kernel(const __grid_constant__ Job job)
{
    const siftcu_part part = {(int)(blockIdx.x * WIDE_THREADS + threadIdx.x), (int)gridDim.x * WIDE_THREADS,
                              (int)blockIdx.x * (WIDE_THREADS / WARP) + warp_index()};
    await_earlier_kernels();
    STEP(&job, part);
}

template <auto STEP, typename Job>
static __global__ void __launch_bounds__(block_threads<STEP>) block_kernel(const __grid_constant__ Job job)
{
    await_earlier_kernels();
    STEP(&job);
}

template <auto STEP, typename Job> static void queue_wide(siftcu_gpu_queue *queue, const Job *job)
{
    launch(queue, wide_kernel<STEP, Job>, wide_blocks<STEP> * queue->gpu->multiprocessors, WIDE_THREADS, *job);
}

template <auto STEP, typename Job> static void queue_block(siftcu_gpu_queue *queue, const Job *job)
{
    launch(queue, block_kernel<STEP, Job>, 1, block_threads<STEP>, *job);
}

static void queue_match(siftcu_gpu_queue *queue, siftcu_gpu_matching matching, const siftcu_tracking_job *job,
                        const siftcu_registration *registration)
{
    matching.queries.descriptors = job->frame.descriptors;
    matching.queries.device_count = job->frame.feature_count;
    matching.candidates.descriptors = registration->descriptors;
    matching.candidates.device_count = registration->count;
    matching.queries.count = matching.candidates.count = registration->capacity;
    matching.matches = registration->matches;
    siftcu_gpu_match(queue, &matching);
}

#define QUEUE_WIDE(step) queue_wide<step>(queue, job);
#define QUEUE_BLOCK(step) queue_block<step>(queue, job);
#define QUEUE_MATCH(registration) queue_match(queue, *matching, job, &job->tracking.registration);

void siftcu_gpu_queue_fit(siftcu_gpu_queue *queue, const siftcu_fit_job *job)
{
    SIFTCU_FIT_STEPS(QUEUE_WIDE, QUEUE_BLOCK)
}

void siftcu_gpu_queue_turn(siftcu_gpu_queue *queue, const siftcu_tracking_job *job, const siftcu_gpu_matching *matching)
{
    SIFTCU_TRACKING_STEPS(QUEUE_MATCH, QUEUE_WIDE, QUEUE_BLOCK)
    if (job->tracking.target_width) {
        SIFTCU_TARGET_STEPS(QUEUE_MATCH, QUEUE_WIDE, QUEUE_BLOCK)
    }
}
