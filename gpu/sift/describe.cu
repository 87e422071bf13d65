/* From oriented keypoints to features. A warp takes a feature.
 *
 * The patch is a fixed grid, so the histogram is a matrix product for the tensor cores: the constant weight of each
 * gradient in each cell, times each gradient's share in each direction. */
#include "gpu/sift/patch.cuh"
#include "gpu/tensor.cuh"

/* The four gradients that a lane brings to one product. */
struct __align__(16) gradient_run
{
    __half weights[4], directions[4];
};

struct workspace {
    patch_samples<SIFTCU_DESCRIPTOR_GRID> samples;
    gradient_run runs[(SIFTCU_GPU_DESCRIPTOR_PRODUCTS + 1) / 2 * 8];
};

/* How far a warp has read through the groups. Its features only go up, so it never turns back. */
struct group_cursor {
    int first_group, first_feature;
    int end_group;
};

/* The lanes hold the sizes of consecutive spans. Gives the lane whose span holds `index`, and makes `index` relative
 * to that span. If none does, it gives WARP and takes off all the spans. */
DEVICE int find_span(int size, int &index)
{
    const int end = warp_running_sum(size), passed = __popc(__ballot_sync(ALL_LANES, end <= index));
    index -= passed ? __shfl_sync(ALL_LANES, end, passed - 1) : 0;
    return passed;
}

/* Features are the keypoints in rank order, each with all its orientations. False if there are not that many. */
DEVICE bool find_feature(const siftcu_gpu_frame &frame, group_cursor &cursor, int feature, int &rank, int &orientation)
{
    for (; cursor.first_group < cursor.end_group; cursor.first_group += WARP) {
        const int own_group = cursor.first_group + lane_index();
        orientation = feature - cursor.first_feature;
        const int group = find_span(own_group < frame.group_count ? frame.group_sizes[own_group] : 0, orientation);
        if (group == WARP) {
            cursor.first_feature = feature - orientation;
            continue;
        }
        static_assert(SIFTCU_GPU_GROUP == 4 * WARP);
        rank = (cursor.first_group + group) * SIFTCU_GPU_GROUP;
        uint32_t counts = ((const uint32_t *)(frame.orientation_counts + rank))[lane_index()];
        const int lane = find_span((int)__dp4a(counts, 0x01010101u, 0u), orientation);
        rank += 4 * lane;
        counts = __shfl_sync(ALL_LANES, counts, lane);
        while (orientation >= (int)(counts & 0xff)) {
            orientation -= counts & 0xff;
            counts >>= 8;
            rank++;
        }
        return true;
    }
    return false;
}

DEVICE void publish_count(const siftcu_gpu_frame &frame, int groups)
{
    int total = 0;
    for (int group = lane_index(); group < groups; group += WARP)
        total += frame.group_sizes[group];
    total = warp_sum(total);
    if (lane_index() > 0)
        return;
    frame.summary->count = frame.counters->features = min(total, frame.capacity);
}

DEVICE void take_gradients(workspace &work, siftcu_descriptor kind)
{
#pragma unroll
    for (int first = 0; first < work.samples.gradients; first += WARP) {
        const siftcu_contribution part = siftcu_descriptor_contribution(gradient_at(work.samples, first), kind);
        const __half2 both = __floats2half2_rn(part.weight, part.direction);
        gradient_run &run = work.runs[first / 4 + lane_index() / 4];
        run.weights[lane_index() % 4] = __low2half(both);
        run.directions[lane_index() % 4] = __high2half(both);
    }
    __syncwarp();
}

/* Two gradients' shares in this lane's direction. That which lies at both -4 and 4 drops the sign. */
DEVICE uint32_t shares_in_direction(uint32_t weights, uint32_t directions)
{
    const int own = lane_index() / 4;
    const __half2 centre = __float2half2_rn(own <= 4 ? own : own - SIFTCU_DESCRIPTOR_DIRECTIONS);
    const __half2 direction = bits_as<__half2>(directions & (own == 4 ? 0x7fff7fffu : ~0u));
    const __half2 share = __hsub2_sat(__float2half2_rn(1.0f), __habs2(__hsub2(direction, centre)));
    return bits_as<uint32_t>(__hmul2(share, bits_as<__half2>(weights)));
}

/* A lane gets entries 2 lane and 2 lane + 1, and the same from 64 on. */
DEVICE void sum_histogram(float (&entries)[4], const workspace &work, const uint4 (*window)[WARP])
{
#pragma unroll
    for (int product = 0; product < SIFTCU_GPU_DESCRIPTOR_PRODUCTS; product++) {
        const uint4 run = *(const uint4 *)&work.runs[product * 4 + lane_index() % 4];
        multiply_halves(entries, __ldg(&window[product][lane_index()]), shares_in_direction(run.x, run.z),
                        shares_in_direction(run.y, run.w));
    }
}

/* Results may go straight to the host, so each is written by one instruction, and crosses the bus in one piece. */
DEVICE void write_descriptor(uint8_t *descriptor, const float (&entries)[4], siftcu_descriptor kind)
{
    float squares = 0.0f, energies[4], energy = 0.0f;
    for (int i = 0; i < 4; i++)
        squares += entries[i] * entries[i];
    const float length = sqrtf(warp_sum(squares));
    for (int i = 0; i < 4; i++) {
        energies[i] = siftcu_descriptor_energy(entries[i], length, kind);
        energy += energies[i];
    }
    energy = warp_sum(energy);

    uint32_t own = 0;
    for (int i = 0; i < 4; i++)
        own |= (uint32_t)siftcu_descriptor_byte(energies[i], energy) << 8 * i;
    const uint32_t partner = __shfl_xor_sync(ALL_LANES, own, 1);
    const int odd = lane_index() % 2;
    ((uint32_t *)descriptor)[lane_index() / 2 + 16 * odd] = __byte_perm(own, partner, odd ? 0x3276 : 0x5410);
}

DEVICE void write_keypoint(siftcu_keypoint *out, siftcu_keypoint keypoint)
{
    const int field = lane_index();
    const float value = field == 0   ? keypoint.x
                        : field == 1 ? keypoint.y
                        : field == 2 ? keypoint.scale
                        : field == 3 ? keypoint.angle
                                     : keypoint.response;
    if (field < sizeof keypoint / sizeof value)
        ((float *)out)[field] = value;
}

DEVICE void describe(uint8_t *descriptors, int index, const siftcu_gpu_frame &frame, siftcu_candidate point,
                     float angle)
{
    __shared__ workspace workspaces[PATCH_WARPS];
    workspace &work = workspaces[threadIdx.x / WARP];
    sample_patch(work.samples, frame, point, angle, frame.descriptor_spacing);
    take_gradients(work, frame.descriptor_kind);
    float entries[4] = {};
    sum_histogram(entries, work, frame.tables->descriptor_window);
    write_descriptor(descriptors + (size_t)index * SIFTCU_DESCRIPTOR_BYTES, entries, frame.descriptor_kind);
}

/* Keypoints and descriptors, in rank order, and their count. Reference: siftcu_cpu_describe().
 * Threads: 4 warps per block, a feature to a warp, in a grid-stride loop. A lane ends with four of the 128 entries.
 * Memory:  a warp stages its 21 x 21 texture samples and their gradients in shared memory (3.5 KiB).
 *          Per feature, 148 bytes are written, perhaps to pinned host memory.
 * Limits:  features past frame.capacity are dropped, and those past frame.described get no descriptor. */
static __global__ void __launch_bounds__(PATCH_THREADS, PATCH_RESIDENT_BLOCKS)
    describe_kernel(const __grid_constant__ siftcu_gpu_frame frame)
{
    int feature = blockIdx.x * PATCH_WARPS + warp_index(), rank, orientation;
    await_earlier_kernels();
    const int groups = min(siftcu_divide_up(frame.counters->shortlisted, SIFTCU_GPU_GROUP), frame.group_count);
    if (feature == 0)
        publish_count(frame, groups);

    for (group_cursor cursor = {0, 0, groups};
         feature < frame.capacity && find_feature(frame, cursor, feature, rank, orientation);
         feature += gridDim.x * PATCH_WARPS) {
        const siftcu_candidate point = frame.oriented[rank].point;
        const float angle = frame.oriented[rank].angles[orientation];
        const siftcu_destination destination = frame.request->features;
        write_keypoint((siftcu_keypoint *)destination.records + feature, siftcu_keypoint_of(point, angle));
        if (feature < frame.described)
            describe(destination.descriptors, feature, frame, point, angle);
    }
}

void siftcu_gpu_describe(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame)
{
    launch(queue, describe_kernel, patch_blocks(queue, frame->capacity), PATCH_THREADS, *frame);
}

struct points_in_frame {
    siftcu_gpu_frame frame;
    siftcu_describe_job points;
};

/* Descriptors for given keypoints. Reference: siftcu_cpu_describe().
 * Threads: as in describe_kernel.
 * Memory:  as there, but only descriptors are written.
 * Limits:  the frame has been through detection. The count is read on the device. */
static __global__ void __launch_bounds__(PATCH_THREADS, PATCH_RESIDENT_BLOCKS)
    describe_points_kernel(const __grid_constant__ points_in_frame job)
{
    await_earlier_kernels();
    for (int i = blockIdx.x * PATCH_WARPS + warp_index(); i < *job.points.count; i += gridDim.x * PATCH_WARPS) {
        const siftcu_keypoint keypoint = job.points.keypoints[i];
        describe(job.points.destination->descriptors, i, job.frame, siftcu_candidate_of(keypoint), keypoint.angle);
    }
}

void siftcu_gpu_describe_points(siftcu_gpu_queue *queue, const siftcu_gpu_frame *frame, const siftcu_describe_job *job)
{
    launch(queue, describe_points_kernel, patch_blocks(queue, job->capacity), PATCH_THREADS, {*frame, *job});
}
