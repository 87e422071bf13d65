/* From the shortlist to ranked keypoints with their orientations. A warp takes a keypoint, and a lane a bin. */
#include "core/sift/orientation.h"
#include "gpu/sift/buckets.cuh"
#include "gpu/sift/patch.cuh"

static_assert(SIFTCU_ORIENTATION_BINS == (int)WARP);

/* Votes are summed as integers, so that their order makes no difference. With grey clipped to 8 times its range, a
 * bin of this many units cannot overflow. */
#define VOTE_UNITS 1048576.0f

struct workspace {
    patch_samples<SIFTCU_ORIENTATION_GRID> samples;
    unsigned bins[SIFTCU_ORIENTATION_BINS];
};

DEVICE float from_lane(float value, int offset)
{
    return __shfl_sync(ALL_LANES, value, (lane_index() + offset) & (WARP - 1));
}

DEVICE float smoothed_histogram(workspace &work)
{
    work.bins[lane_index()] = 0;
    __syncwarp();
#pragma unroll
    for (int first = 0; first < work.samples.gradients; first += WARP) {
        const unsigned i = first + lane_index(), column = i % work.samples.side, row = i / work.samples.side;
        if (column >= SIFTCU_ORIENTATION_GRID || row >= SIFTCU_ORIENTATION_GRID)
            continue;
        const siftcu_vote vote = siftcu_orientation_vote(gradient_at(work.samples, first),
                                                         siftcu_orientation_weight(column, row) * VOTE_UNITS);
        atomicAdd(&work.bins[vote.bin], __float2uint_rn(vote.for_bin));
        atomicAdd(&work.bins[(vote.bin + 1) % SIFTCU_ORIENTATION_BINS], __float2uint_rn(vote.for_next));
    }
    __syncwarp();
    float height = (float)work.bins[lane_index()];
    for (int i = 0; i < SIFTCU_ORIENTATION_SMOOTHINGS; i++)
        height += from_lane(height, -1) + from_lane(height, 1);
    return height;
}

/* Writes the angles of the highest peaks, and gives their number. */
DEVICE int find_angles(float *angles, float height, int max_orientations)
{
    float highest = height;
    for (int distance = WARP / 2; distance; distance /= 2)
        highest = fmaxf(highest, __shfl_xor_sync(ALL_LANES, highest, distance));
    const float before = from_lane(height, -1), after = from_lane(height, 1);
    const bool peak = siftcu_is_orientation_peak(before, height, after, highest);
    const unsigned peaks = __ballot_sync(ALL_LANES, peak);

    int order = 0;
    for (unsigned others = peaks; others; others &= others - 1) {
        const int other = __ffs(others) - 1;
        const float other_height = __shfl_sync(ALL_LANES, height, other);
        order += other_height > height || (other_height == height && other < lane_index());
    }
    if (peak && order < max_orientations)
        angles[order] = siftcu_peak_angle(lane_index(), before, height, after);
    return min(__popc(peaks), max_orientations);
}

/* Ranks each shortlisted candidate, and orients those within the budget. Reference: siftcu_cpu_orient().
 * Threads: 4 warps per block, a candidate to a warp, in a grid-stride loop. A lane ends with one bin.
 * Memory:  a warp stages 16 x 16 texture samples and its histogram in shared memory (1.1 KiB).
 * Limits:  frame.group_sizes starts as zeros. Results are stored by rank, so their order is fixed. */
static __global__ void __launch_bounds__(PATCH_THREADS, PATCH_RESIDENT_BLOCKS)
    orient_kernel(const __grid_constant__ siftcu_gpu_frame frame)
{
    __shared__ workspace workspaces[PATCH_WARPS];
    workspace &work = workspaces[warp_index()];
    await_earlier_kernels();
    const int shortlisted = frame.counters->shortlisted;
    for (int i = blockIdx.x * PATCH_WARPS + warp_index(); i < shortlisted; i += gridDim.x * PATCH_WARPS) {
        const siftcu_candidate point = frame.candidates[frame.shortlist_candidates[i]];
        const int rank = find_rank(frame, frame.shortlist_keys[i]);
        if (rank >= frame.capacity)
            continue;
        sample_patch(work.samples, frame, point, 0.0f, SIFTCU_ORIENTATION_SPACING);
        const int count = find_angles(frame.oriented[rank].angles, smoothed_histogram(work), frame.max_orientations);
        if (lane_index() == 0) {
            frame.oriented[rank].point = point;
            frame.orientation_counts[rank] = count;
            atomicAdd(&frame.group_sizes[rank / SIFTCU_GPU_GROUP], count);
        }
    }
}

void siftcu_gpu_orient(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame)
{
    /* The last bucket takes the shortlist a little past the budget. */
    const int usual_count = frame->capacity + frame->capacity / 32;
    launch(queue, orient_kernel, patch_blocks(queue, usual_count), PATCH_THREADS, *frame);
}
