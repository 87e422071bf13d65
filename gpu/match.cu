/* |q - c|^2 = |q|^2 + |c|^2 - 2 q.c, with the products on tensor cores, in integers, and never stored.
 *
 * While one descriptor looks for its nearest, its own length is a constant. So its neighbours are compared by a 32-bit
 * key,
 *     (|neighbour|^2 - 2 q.c) * 256 + the neighbour's index within a span of 256,
 * which one multiply-add makes from the neighbour's term and the product, and a plain minimum compares. */
#include "core/matching.h"
#include "gpu/tensor.cuh"

extern "C" {
#include "gpu/match.h"
}

#include <limits.h>

enum {
    SPAN_BITS = 8, /* all that a squared distance leaves of a key */
    SPAN = 1 << SPAN_BITS,
    THREADS = 128,
    RESIDENT_BLOCKS = 3, /* of the search on a multiprocessor, which leaves registers for a warp's queries */
    WARP_QUERIES = SPAN / (THREADS / WARP),
    LANE_QUERIES = WARP_QUERIES / 8,
    BLOCK = 16, /* descriptors in an operand */
    PRODUCTS = SIFTCU_DESCRIPTOR_BYTES / 32,
    NO_KEY = INT_MAX, /* also the term of the zeros that pad a set to whole spans */
};

/* A lane's part of a block of descriptors: a quarter each of descriptors lane / 4 and lane / 4 + 8. Queries are left
 * operands. Candidates are two right ones, in x and y, and in z and w. */
struct descriptor_block {
    uint4 products[PRODUCTS];
};

struct top_two {
    int best = NO_KEY, second = NO_KEY;
};

DEVICE int count_of(const siftcu_gpu_set &set)
{
    return set.device_count ? min(*set.device_count, set.count) : set.count;
}

DEVICE uint4 *operand(const siftcu_gpu_set &set, int first, int product)
{
    return set.operands + (first / BLOCK * PRODUCTS + product) * WARP + lane_index();
}

/* Reads this lane's quarter of a descriptor, and starts the descriptor's entries. Both sets are split alike, so which
 * bytes make a quarter is of no account. */
DEVICE void prepare_descriptor(uint2 (&quarter)[PRODUCTS], const siftcu_gpu_matching &job, const siftcu_gpu_set &set,
                               int count, int index)
{
    const uint2 *descriptor = (const uint2 *)(set.descriptors + (size_t)index * SIFTCU_DESCRIPTOR_BYTES);
    unsigned length = 0;
    for (int i = 0; i < PRODUCTS; i++) {
        quarter[i] = index < count ? descriptor[4 * i + lane_index() % 4] : uint2{};
        length = __dp4a(quarter[i].x, quarter[i].x, __dp4a(quarter[i].y, quarter[i].y, length));
    }
    for (int distance = 1; distance < 4; distance *= 2)
        length += __shfl_xor_sync(ALL_LANES, length, distance);
    if (lane_index() % 4 == 0) {
        set.terms[index] = index < count ? length * SPAN + index % SPAN : NO_KEY;
        set.nearest[index] = SIFTCU_NO_NEIGHBOUR;
        job.second_distances[index] = SIFTCU_NO_DISTANCE;
    }
}

/* Lays both sets out as tensor-core operands, and takes their squared lengths.
 * Threads: 128 per block, 16 descriptors to a warp. The grid's two rows are the two sets.
 * Memory:  no shared memory. Each descriptor is read and written once.
 * Limits:  the grid and the buffers cover whole spans, which are padded with zeros. */
static __global__ void __launch_bounds__(THREADS) prepare_kernel(const siftcu_gpu_matching job)
{
    const bool queries = blockIdx.y == 0;
    const siftcu_gpu_set set = queries ? job.queries : job.candidates;
    const int first = (blockIdx.x * THREADS + threadIdx.x) / WARP * BLOCK;
    await_earlier_kernels();
    const int count = count_of(set);
    if (first >= siftcu_divide_up(count, SPAN) * SPAN)
        return;
    uint2 upper[PRODUCTS], lower[PRODUCTS];
    prepare_descriptor(upper, job, set, count, first + lane_index() / 4);
    prepare_descriptor(lower, job, set, count, first + lane_index() / 4 + 8);
    for (int i = 0; i < PRODUCTS; i++)
        *operand(set, first, i) = {upper[i].x, queries ? lower[i].x : upper[i].y, queries ? upper[i].y : lower[i].x,
                                   lower[i].y};
}

DEVICE descriptor_block load_block(const siftcu_gpu_set &set, int first)
{
    descriptor_block block;
    for (int i = 0; i < PRODUCTS; i++)
        block.products[i] = *operand(set, first, i);
    return block;
}

DEVICE int key_of(int term, int product)
{
    return (int)((unsigned)term - (unsigned)product * (2 * SPAN));
}

DEVICE void merge(top_two &top, int best, int second)
{
    top.second = min(min(top.second, second), max(top.best, best));
    top.best = min(top.best, best);
}

/* A warp's 64 queries. A lane has a share in every eighth, from lane / 4. */
struct warp_queries {
    descriptor_block blocks[WARP_QUERIES / BLOCK];
    int terms[LANE_QUERIES];
    top_two tops[LANE_QUERIES];
};

/* Compares the queries with half a block of candidates, and gives the best keys that this lane saw for two of those. */
DEVICE int2 compare(warp_queries &queries, const descriptor_block &candidates, bool second_half, int2 terms)
{
    int2 best = {NO_KEY, NO_KEY};
#pragma unroll
    for (int pair = 0; pair < LANE_QUERIES; pair += 2) {
        int products[4] = {};
#pragma unroll
        for (int i = 0; i < PRODUCTS; i++) {
            const uint4 both = candidates.products[i];
            multiply_bytes(products, queries.blocks[pair / 2].products[i], second_half ? both.z : both.x,
                           second_half ? both.w : both.y);
        }
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const int left = key_of(terms.x, products[2 * i]), right = key_of(terms.y, products[2 * i + 1]);
            merge(queries.tops[pair + i], min(left, right), max(left, right));
            best.x = min(best.x, key_of(queries.terms[pair + i], products[2 * i]));
            best.y = min(best.y, key_of(queries.terms[pair + i], products[2 * i + 1]));
        }
    }
    return best;
}

/* The least of keys[lane / 4] over the eight lanes with the same lane % 4. Each exchange halves what a lane keeps. */
DEVICE int transposed_minimum(int (&keys)[8])
{
#pragma unroll
    for (int kept = 4; kept; kept /= 2) {
        const bool upper = lane_index() & (4 * kept);
#pragma unroll
        for (int i = 0; i < kept; i++) {
            const int own = upper ? keys[i + kept] : keys[i], other = upper ? keys[i] : keys[i + kept];
            keys[i] = min(own, __shfl_xor_sync(ALL_LANES, other, 4 * kept));
        }
    }
    return keys[0];
}

DEVICE uint64_t neighbour_of(int key, int own_term, int span_member)
{
    return siftcu_neighbour((key >> SPAN_BITS) + (own_term >> SPAN_BITS), (span_member & -SPAN) + (key & (SPAN - 1)));
}

DEVICE uint64_t keep_least(uint64_t *kept, uint64_t neighbour)
{
    return atomicMin((unsigned long long *)kept, neighbour);
}

/* Compares the queries with 32 candidates, and tells each candidate its nearest among them. */
DEVICE void compare_run(warp_queries &queries, int first_query, const siftcu_gpu_set &candidates, int count, int first)
{
    const int group = lane_index() / 4, member = lane_index() % 4;
    const int own = first + group / 2 * 8 + member * 2 + group % 2, own_term = candidates.terms[own];
    int keys[8];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const int2 best = compare(queries, load_block(candidates, first + i / 2 * BLOCK), i % 2,
                                  *(const int2 *)&candidates.terms[first + 8 * i + 2 * member]);
        keys[2 * i] = best.x;
        keys[2 * i + 1] = best.y;
    }
    const int key = transposed_minimum(keys);
    if (own < count)
        keep_least(&candidates.nearest[own], neighbour_of(key, own_term, first_query));
}

/* Whichever the atomic minimum displaces is offered as the second nearest, so the order of arrival does not matter. */
DEVICE void report_top_two(const siftcu_gpu_matching &job, int query, int term, top_two top, int first_candidate)
{
    if (term == NO_KEY)
        return;
    const uint64_t best = neighbour_of(top.best, term, first_candidate);
    const uint64_t earlier = keep_least(&job.queries.nearest[query], best);
    const uint64_t second =
        top.second == NO_KEY ? SIFTCU_NO_NEIGHBOUR : neighbour_of(top.second, term, first_candidate);
    atomicMin(&job.second_distances[query], siftcu_neighbour_distance(min(second, max(best, earlier))));
}

/* The four lanes that share a query pool what they saw, and then each reports on a quarter of the queries. */
DEVICE void report_queries(const siftcu_gpu_matching &job, warp_queries &queries, int first_query, int first_candidate)
{
#pragma unroll
    for (int four = 0; four < LANE_QUERIES; four += 4) {
        top_two own;
        int own_term = NO_KEY;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            top_two top = queries.tops[four + i];
            const int term = queries.terms[four + i];
            for (int distance = 1; distance < 4; distance *= 2)
                merge(top, __shfl_xor_sync(ALL_LANES, top.best, distance),
                      __shfl_xor_sync(ALL_LANES, top.second, distance));
            if (i == lane_index() % 4) {
                own = top;
                own_term = term;
            }
        }
        report_top_two(job, first_query + 8 * (four + lane_index() % 4) + lane_index() / 4, own_term, own,
                       first_candidate);
    }
}

/* Each query's two nearest candidates, and each candidate's nearest query. Reference: siftcu_cpu_search_run().
 * Threads: 128 per block, in a grid-stride loop over tasks. A task is a span of queries, 64 to a warp, against a chunk
 *          of candidates: a span, or less if that would leave blocks idle.
 * Memory:  no shared memory. Queries stay in registers, and candidates are read coalesced. Results are atomic minima.
 * Limits:  prepare_kernel has run. */
static __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS) search_kernel(const siftcu_gpu_matching job)
{
    await_earlier_kernels();
    const int query_count = count_of(job.queries), candidate_count = count_of(job.candidates);
    const int spans = siftcu_divide_up(query_count, SPAN);
    int chunk = SPAN;
    while (chunk > WARP && spans * siftcu_divide_up(candidate_count, chunk / 2) <= gridDim.x)
        chunk /= 2;

    const int tasks = spans * siftcu_divide_up(candidate_count, chunk);
    for (int task = blockIdx.x; task < tasks; task += gridDim.x) {
        const int first_query = task % spans * SPAN + warp_index() * WARP_QUERIES, start = task / spans * chunk;
        if (first_query >= query_count)
            continue;
        warp_queries queries;
#pragma unroll
        for (int i = 0; i < WARP_QUERIES / BLOCK; i++)
            queries.blocks[i] = load_block(job.queries, first_query + i * BLOCK);
#pragma unroll
        for (int i = 0; i < LANE_QUERIES; i++)
            queries.terms[i] = job.queries.terms[first_query + 8 * i + lane_index() / 4];
        for (int first = start; first < min(start + chunk, candidate_count); first += WARP)
            compare_run(queries, first_query, job.candidates, candidate_count, first);
        report_queries(job, queries, first_query, start);
    }
}

/* The ratio test and the mutual check. Reference: the end of siftcu_cpu_search_run().
 * Threads: 128 per block, a query each.
 * Memory:  a match is one 8-byte store, since it may go to pinned host memory. */
static __global__ void __launch_bounds__(THREADS) filter_kernel(const siftcu_gpu_matching job)
{
    const int query = blockIdx.x * THREADS + threadIdx.x;
    await_earlier_kernels();
    if (query < count_of(job.queries))
        *(uint2 *)&job.matches[query] =
            bits_as<uint2>(siftcu_filter_match(query, job.queries.nearest[query], job.second_distances[query],
                                               job.mutual ? job.candidates.nearest : NULL, job.ratio));
}

void siftcu_gpu_carve_matching(siftcu_gpu_matching *matching, siftcu_arena *arena, int capacity)
{
    const int padded = siftcu_divide_up(capacity, SPAN) * SPAN;
    for (siftcu_gpu_set *set : {&matching->queries, &matching->candidates}) {
        set->operands = (uint4 *)siftcu_carve(arena, padded, SIFTCU_DESCRIPTOR_BYTES);
        set->terms = (int *)siftcu_carve(arena, padded, sizeof *set->terms);
        set->nearest = (uint64_t *)siftcu_carve(arena, padded, sizeof *set->nearest);
    }
    matching->second_distances = (uint32_t *)siftcu_carve(arena, padded, sizeof *matching->second_distances);
}

void siftcu_gpu_match(siftcu_gpu_queue *queue, const siftcu_gpu_matching *matching)
{
    const int spans = siftcu_divide_up(siftcu_max(matching->queries.count, matching->candidates.count), SPAN);
    launch(queue, prepare_kernel, dim3(spans * (SPAN / BLOCK) * WARP / THREADS, 2), THREADS, *matching);
    launch(queue, search_kernel, RESIDENT_BLOCKS * queue->gpu->multiprocessors, THREADS, *matching);
    launch(queue, filter_kernel, siftcu_divide_up(matching->queries.count, THREADS), THREADS, *matching);
}
