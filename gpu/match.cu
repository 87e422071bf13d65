/* |q - c|^2 = |q|^2 + |c|^2 - 2 q.c, with the products on tensor cores, in integers, and never stored.
 *
 * While one descriptor looks for its nearest, its own length is a constant. So rivals are compared by a 32-bit key,
 *     (|rival|^2 - 2 q.c) * 256 + the rival's index within a span of 256,
 * which one multiply-add makes from the rival's term and the product, and a plain minimum compares. */
#include "core/matching.h"
#include "gpu/tensor.cuh"

extern "C" {
#include "gpu/match.h"
}

#include <limits.h>

enum {
    SPAN_BITS = 8,
    SPAN = 1 << SPAN_BITS,
    THREADS = 128,
    WARP_QUERIES = SPAN / (THREADS / WARP),
    LANE_QUERIES = WARP_QUERIES / 8,
    LANES_PER_DESCRIPTOR = SIFTCU_DESCRIPTOR_BYTES / sizeof(uint4),
    NO_KEY = INT_MAX, /* also the term of the zeros that pad a set to whole spans */
};

/* A lane's quarter of a descriptor. Both sets are split alike, so the order of the bytes is of no account. */
struct quarter {
    uint32_t words[8];
};

struct top_two {
    int best = NO_KEY, second = NO_KEY;
};

DEVICE int count_of(const siftcu_gpu_set &set)
{
    return set.device_count ? *set.device_count : set.count;
}

DEVICE uint4 load_part(const siftcu_gpu_set &set, int count, int index, int part)
{
    return index < count ? ((const uint4 *)set.descriptors)[index * LANES_PER_DESCRIPTOR + part] : uint4{};
}

/* The grid's rows are the two sets, and it covers whole spans. */
static __global__ void __launch_bounds__(THREADS) prepare_kernel(const siftcu_gpu_matching job)
{
    const siftcu_gpu_set set = blockIdx.y ? job.candidates : job.queries;
    const int index = (blockIdx.x * THREADS + threadIdx.x) / LANES_PER_DESCRIPTOR;
    const int part = threadIdx.x % LANES_PER_DESCRIPTOR;
    await_earlier_kernels();
    const int count = count_of(set);
    const uint4 bytes = load_part(set, count, index, part);
    unsigned length = 0;
    for (const uint32_t word : {bytes.x, bytes.y, bytes.z, bytes.w})
        length = __dp4a(word, word, length);
    for (int distance = 1; distance < LANES_PER_DESCRIPTOR; distance *= 2)
        length += __shfl_xor_sync(ALL_LANES, length, distance);
    if (part == 0) {
        set.terms[index] = index < count ? length * SPAN + index % SPAN : NO_KEY;
        set.nearest[index] = SIFTCU_NO_NEIGHBOUR;
        job.second_distances[index] = SIFTCU_NO_DISTANCE;
    }
}

DEVICE quarter load_quarter(const siftcu_gpu_set &set, int count, int index)
{
    const uint4 a = load_part(set, count, index, lane_index() % 4),
                b = load_part(set, count, index, lane_index() % 4 + 4);
    return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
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
struct query_block {
    quarter descriptors[LANE_QUERIES];
    int terms[LANE_QUERIES];
    top_two tops[LANE_QUERIES];
};

/* Compares the queries with eight candidates, and gives the best keys that this lane saw for two of those. */
DEVICE int2 compare(query_block &queries, const quarter &candidate, int2 terms)
{
    int2 best = {NO_KEY, NO_KEY};
#pragma unroll
    for (int pair = 0; pair < LANE_QUERIES; pair += 2) {
        const uint32_t *upper = queries.descriptors[pair].words, *lower = queries.descriptors[pair + 1].words;
        int products[4] = {};
#pragma unroll
        for (int i = 0; i < 8; i += 2)
            multiply_bytes(products, {upper[i], lower[i], upper[i + 1], lower[i + 1]}, candidate.words[i],
                           candidate.words[i + 1]);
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
DEVICE void compare_run(query_block &queries, int first_query, const siftcu_gpu_set &candidates, int count, int first)
{
    const int group = lane_index() / 4, member = lane_index() % 4;
    const int own = first + group / 2 * 8 + member * 2 + group % 2, own_term = candidates.terms[own];
    int keys[8];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const int2 best = compare(queries, load_quarter(candidates, count, first + 8 * i + group),
                                  *(const int2 *)&candidates.terms[first + 8 * i + 2 * member]);
        keys[2 * i] = best.x, keys[2 * i + 1] = best.y;
    }
    const int key = transposed_minimum(keys);
    if (own < count)
        keep_least(&candidates.nearest[own], neighbour_of(key, own_term, first_query));
}

/* Whatever loses the contest for nearest enters the contest for second, so the order of arrival is of no account. */
DEVICE void report_top_two(const siftcu_gpu_matching &job, int query, int term, top_two top, int first_candidate)
{
    if (term == NO_KEY)
        return;
    const uint64_t best = neighbour_of(top.best, term, first_candidate),
                   rival = keep_least(&job.queries.nearest[query], best);
    const uint64_t second =
        top.second == NO_KEY ? SIFTCU_NO_NEIGHBOUR : neighbour_of(top.second, term, first_candidate);
    atomicMin(&job.second_distances[query], siftcu_neighbour_distance(min(second, max(best, rival))));
}

/* The four lanes that share a query pool what they saw, and then each reports on a quarter of the queries. */
DEVICE void report_queries(const siftcu_gpu_matching &job, query_block &queries, int first_query, int first_candidate)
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
            if (i == lane_index() % 4)
                own = top, own_term = term;
        }
        report_top_two(job, first_query + 8 * (four + lane_index() % 4) + lane_index() / 4, own_term, own,
                       first_candidate);
    }
}

/* A block takes a span of queries against a stretch of candidates: a span, or less if that would leave blocks idle. */
static __global__ void __launch_bounds__(THREADS, 3) search_kernel(const siftcu_gpu_matching job)
{
    await_earlier_kernels();
    const int query_count = count_of(job.queries), candidate_count = count_of(job.candidates);
    const int spans = siftcu_divide_up(query_count, SPAN);
    int stretch = SPAN;
    while (stretch > WARP && spans * siftcu_divide_up(candidate_count, stretch / 2) <= gridDim.x)
        stretch /= 2;

    const int tasks = spans * siftcu_divide_up(candidate_count, stretch);
    for (int task = blockIdx.x; task < tasks; task += gridDim.x) {
        const int first_query = task % spans * SPAN + warp_index() * WARP_QUERIES, start = task / spans * stretch;
        if (first_query >= query_count)
            continue;
        query_block queries;
#pragma unroll
        for (int i = 0; i < LANE_QUERIES; i++) {
            const int query = first_query + 8 * i + lane_index() / 4;
            queries.descriptors[i] = load_quarter(job.queries, query_count, query);
            queries.terms[i] = job.queries.terms[query];
        }
        for (int first = start; first < min(start + stretch, candidate_count); first += WARP)
            compare_run(queries, first_query, job.candidates, candidate_count, first);
        report_queries(job, queries, first_query, start);
    }
}

static __global__ void __launch_bounds__(THREADS) judge_kernel(const siftcu_gpu_matching job)
{
    const int query = blockIdx.x * THREADS + threadIdx.x;
    await_earlier_kernels();
    if (query < count_of(job.queries))
        *(uint2 *)&job.matches[query] =
            bits_as<uint2>(siftcu_judge_match(query, job.queries.nearest[query], job.second_distances[query],
                                              job.mutual ? job.candidates.nearest : NULL, job.ratio));
}

void siftcu_gpu_carve_matching(siftcu_gpu_matching *matching, siftcu_gpu_arena *arena, int capacity)
{
    const int padded = siftcu_divide_up(capacity, SPAN) * SPAN;
    for (siftcu_gpu_set *set : {&matching->queries, &matching->candidates}) {
        set->terms = (int *)siftcu_gpu_carve(arena, padded, sizeof *set->terms);
        set->nearest = (uint64_t *)siftcu_gpu_carve(arena, padded, sizeof *set->nearest);
    }
    matching->second_distances = (uint32_t *)siftcu_gpu_carve(arena, padded, sizeof *matching->second_distances);
}

void siftcu_gpu_match(siftcu_gpu_queue *queue, const siftcu_gpu_matching *matching)
{
    const int spans = siftcu_divide_up(siftcu_max(matching->queries.count, matching->candidates.count), SPAN);
    launch(queue, prepare_kernel, dim3(spans * SPAN * LANES_PER_DESCRIPTOR / THREADS, 2), THREADS, *matching);
    launch(queue, search_kernel, 3 * queue->gpu->multiprocessors, THREADS, *matching);
    launch(queue, judge_kernel, siftcu_divide_up(matching->queries.count, THREADS), THREADS, *matching);
}
