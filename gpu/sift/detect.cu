/* From the octaves' bases to candidates, in one launch. The differences of Gaussians never leave shared memory. */
#include "core/sift/ranking.h"
#include "gpu/sift/blur.cuh"
#include "gpu/sift/buckets.cuh"
#include "gpu/sift/extrema.cuh"

DEVICE void localise(const siftcu_gpu_frame &frame, const tile_differences &differences, tile_origin origin,
                     tile_extremum extremum)
{
    const siftcu_mask mask = frame.request->mask;
    siftcu_neighbourhood dog;
#pragma unroll
    for (int i = 0; i < 27; i++)
        dog.at[i / 9][i / 3 % 3][i % 3] =
            differences[extremum.difference + i / 9 - 1][pixel_at(extremum.x + i % 3 - 1, extremum.y + i / 3 % 3 - 1)];

    const siftcu_octave octave = frame.octaves[origin.octave].shape;
    const int x = origin.x + extremum.x, y = origin.y + extremum.y;
    siftcu_candidate candidate;
    if (!siftcu_wins_ties(&dog) ||
        !siftcu_localise(&dog, octave, x, y, extremum.difference, frame.thresholds, &candidate) ||
        !siftcu_mask_allows(mask, candidate.x, candidate.y))
        return;
    const float score = siftcu_score(candidate, &dog, octave, frame.thresholds);
    const uint64_t key = siftcu_rank_key(score, siftcu_sample_number(octave, x, y, extremum.difference));
    const int index = atomicAdd(&frame.counters->candidates, 1);
    atomicAdd(&frame.counters->buckets[bucket_of(key)], 1);
    *(float4 *)&frame.candidates[index] = bits_as<float4>(candidate);
    frame.candidate_keys[index] = key;
}

/* Scale space, DoG extrema and localisation. Reference: siftcu_cpu_blur(), then siftcu_cpu_detect().
 * Threads: 128 per block, and a block for each tile of every octave. A warp blurs a strip of the tile; then a thread
 *          searches a cell of it; then a thread localises an extremum.
 * Memory:  32 KiB of shared memory. A block reads 96 x 80 halves, and writes its own part of the three levels.
 * Limits:  a cell gives at most CELL_EXTREMA extrema. Candidates are appended in no fixed order. */
static __global__ void __launch_bounds__(TILE_THREADS, 4) detect_kernel(const __grid_constant__ siftcu_gpu_frame frame)
{
    __shared__ tile_memory memory;
    const tile_origin origin = locate_tile(frame, blockIdx.x);
    if (threadIdx.x == 0)
        memory.extremum_count = 0;
    /* The first octave was finished before the halving let this kernel start, so its tiles go ahead meanwhile. */
    if (origin.octave > 0 || frame.octave_count == 1)
        await_earlier_kernels();

    build_scale_space(memory, frame, origin);
    find_extrema(memory, frame.octaves[origin.octave].shape, origin, SIFTCU_CONTRAST_SLACK * frame.thresholds.contrast);
    for (int i = threadIdx.x; i < memory.extremum_count; i += TILE_THREADS)
        localise(frame, memory.differences, origin, memory.extrema[i]);
}

void siftcu_gpu_detect(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame)
{
    launch(queue, detect_kernel, frame->tile_count, TILE_THREADS, *frame);
}
