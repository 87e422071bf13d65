/* The two kernels that run the shared steps. Each step has a heading of its own, on its items and its memory. */
#include "gpu/parallel.cuh"

#include "core/all_steps.h"
#include "core/geometry/fit_steps.h"

extern "C" {
#include "gpu/steps.h"
}

enum { WIDE_THREADS = 128 }; /* small blocks spread a few items over all the multiprocessors */

/* Blocks on each multiprocessor. The steps that read patches wait on memory, and want more warps to hide that. */
template <auto STEP> constexpr int wide_blocks = 2;
template <> constexpr int wide_blocks<siftcu_follow_patches> = 4;
template <> constexpr int wide_blocks<siftcu_make_templates> = 3;
template <> constexpr int wide_blocks<siftcu_follow_points> = 4;

template <auto STEP> constexpr int block_tasks = 1;
template <> constexpr int block_tasks<siftcu_estimate_camera> = SIFTCU_CAMERA_TASKS;
template <> constexpr int block_tasks<siftcu_learn_features> = SIFTCU_MAX_SURFACES;
template <> constexpr int block_tasks<siftcu_pair_with_surfaces> = SIFTCU_MAX_SURFACES;
template <> constexpr int block_tasks<siftcu_propose_poses> = SIFTCU_MAX_SURFACES;
template <> constexpr int block_tasks<siftcu_fit_poses> = SIFTCU_MAX_SURFACES *SIFTCU_POSES;

/* The steps that scan long arrays take the largest block. The others need more registers than that leaves a thread. */
template <auto STEP> constexpr int block_threads = 256;
template <> constexpr int block_threads<siftcu_prepare_fit> = 1024;
template <> constexpr int block_threads<siftcu_pair_with_reference> = 1024;
template <> constexpr int block_threads<siftcu_pair_with_surfaces> = 1024;
template <> constexpr int block_threads<siftcu_spend_budget> = 512;
template <> constexpr int block_threads<siftcu_judge_frame> = 768;

/* A wide step. Reference: the same step, as cpu/steps.c runs it.
 * Threads: a fixed grid that strides over the items, since only the device knows their count.
 * Limits:  the step's job is passed by value, and so must fit in 4 KiB. */
template <auto STEP, typename Job>
static __global__ void __launch_bounds__(WIDE_THREADS, wide_blocks<STEP>) wide_kernel(const __grid_constant__ Job job)
{
    const siftcu_part part = {(int)(blockIdx.x * WIDE_THREADS + threadIdx.x), (int)gridDim.x * WIDE_THREADS,
                              (int)blockIdx.x * (WIDE_THREADS / WARP) + warp_index()};
    await_earlier_kernels();
    STEP(&job, part);
}

/* A block step, with the same reference and limit.
 * Threads: a block for each task, all of which must reach each of the step's barriers.
 * Memory:  shared memory only for the block's sums, at most 17 KiB for each size of sum. */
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
    launch(queue, block_kernel<STEP, Job>, block_tasks<STEP>, block_threads<STEP>, *job);
}

#define QUEUE_WIDE(step) queue_wide<step>(queue, job);
#define QUEUE_BLOCK(step) queue_block<step>(queue, job);
#define QUEUE_LIST(name, job_type, steps)                                                                              \
    case name: {                                                                                                       \
        const job_type *job = (const job_type *)any_job;                                                               \
        steps(QUEUE_WIDE, QUEUE_BLOCK) break;                                                                          \
    }

void siftcu_gpu_queue_fit(siftcu_gpu_queue *queue, const siftcu_fit_job *job)
{
    SIFTCU_FIT_STEPS(QUEUE_WIDE, QUEUE_BLOCK)
}

void siftcu_gpu_queue_steps(siftcu_gpu_queue *queue, siftcu_step_list list, const void *any_job)
{
    switch (list) {
        SIFTCU_STEP_LISTS(QUEUE_LIST)
    }
}
