/* Squared distances as a matrix product, |q|^2 + |c|^2 - 2 q.c. It is done in bytes where the processor has VNNI, and
 * otherwise in floats, which every vector unit can multiply and add. That is exact too, since every partial sum is a
 * whole number below 2^24.
 * A task keeps a panel of queries in the nearest cache, one to a lane, and passes all the candidates by it. */
#include "cpu/search.h"

#include "core/matching.h"
#include "core/pool.h"
#include "core/vector.h"
#include "cpu/avx512.h"
#include "cpu/memory.h"

#include <stdlib.h>

enum {
    DIMENSIONS = SIFTCU_DESCRIPTOR_BYTES,
    LANES = 16, /* queries, and */
    GROUP = 6,  /* candidates, whose sums fill 12 of AVX2's 16 registers */
    TILES = 3,
    PANEL = TILES * LANES, /* 24 KiB of queries as floats, for the nearest cache */
    LANE_BITS = 6,         /* hold a query's index in the panel */
    FAR = 1 << 23,         /* past any real distance */
    QUAD = 4,              /* bytes that VNNI multiplies and sums in a lane */
    QUERY_BIAS = 128,      /* is taken from the queries, since VNNI wants one side signed */
};

typedef struct cpu_search {
    siftcu_pool *pool;
    siftcu_matcher_params params;
    size_t bytes;
    uint64_t *nearest;          /* for each query */
    uint32_t *second_distances; /* for each query */
    uint64_t *nearest_queries;  /* for each candidate */
    int *candidate_terms;       /* the part of each one's distances that no query changes */
} cpu_search;

typedef struct search_job {
    const cpu_search *search;
    const siftcu_features *queries, *candidates;
} search_job;

typedef struct query_panel {
    union {
        float floats[TILES][DIMENSIONS][LANES];
        int8_t bytes[TILES][DIMENSIONS / QUAD][LANES][QUAD];
    };
    int squares[PANEL];
    int best[PANEL], second[PANEL], best_index[PANEL];
} query_panel;

/* Of the biased queries with a group of candidates. */
typedef struct group_products {
    _Alignas(SIFTCU_CACHE_LINE) int of[GROUP][PANEL];
} group_products;

/* The sum of d (d - offset) over a descriptor's entries. */
SIFTCU_INLINE int sum_squares(const uint8_t *descriptor, int offset)
{
    int sum = 0;
    for (int k = 0; k < DIMENSIONS; k++)
        sum += descriptor[k] * (int16_t)(descriptor[k] - offset);
    return sum;
}

/* Past the end of a set its last descriptor repeats, and as a copy loses every tie. */
SIFTCU_INLINE const uint8_t *descriptor_at(const siftcu_features *set, int index)
{
    return set->descriptors + (size_t)siftcu_min(index, set->count - 1) * DIMENSIONS;
}

SIFTCU_FIXED_LOOP void multiply_tile(group_products *restrict products, const float *candidates,
                                     const query_panel *panel, int tile)
{
    float sums[GROUP][LANES];
    for (int c = 0; c < GROUP; c++)
        for (int q = 0; q < LANES; q++)
            sums[c][q] = 0.0f;
    for (int k = 0; k < DIMENSIONS; k++)
#pragma GCC unroll 8
        for (int c = 0; c < GROUP; c++)
#pragma omp simd
            for (int q = 0; q < LANES; q++)
                sums[c][q] += candidates[c * DIMENSIONS + k] * panel->floats[tile][k][q];
    for (int c = 0; c < GROUP; c++)
        for (int q = 0; q < LANES; q++)
            products->of[c][tile * LANES + q] = (int)sums[c][q];
}

/* Offers a candidate to every query of the panel, and returns the nearest of them. */
SIFTCU_INLINE uint64_t offer_candidate(query_panel *restrict panel, const int *products, int candidate, int term,
                                       int first_query)
{
    int least = INT32_MAX;
#pragma omp simd reduction(min : least)
    for (int q = 0; q < PANEL; q++) {
        const int distance = panel->squares[q] + term - 2 * products[q];
        const int best = panel->best[q], best_index = panel->best_index[q];
        panel->second[q] = siftcu_min(panel->second[q], siftcu_max(best, distance));
        panel->best_index[q] = siftcu_max(best_index, -(distance < best) & candidate);
        panel->best[q] = siftcu_min(best, distance);
        least = siftcu_min(least, distance << LANE_BITS | q);
    }
    return siftcu_neighbour(least >> LANE_BITS, first_query + least % (1 << LANE_BITS));
}

/* It seldom has to write, so threads do not contend for the cache lines. */
SIFTCU_INLINE void atomic_min(uint64_t *shared, uint64_t value)
{
    uint64_t seen = __atomic_load_n(shared, __ATOMIC_RELAXED);
    while (value < seen && !__atomic_compare_exchange_n(shared, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

SIFTCU_INLINE void offer_group(query_panel *restrict panel, const group_products *products, const search_job *job,
                               int first, int first_query)
{
    const cpu_search *search = job->search;
    for (int c = first; c < siftcu_min(first + GROUP, job->candidates->count); c++)
        atomic_min(&search->nearest_queries[c],
                   offer_candidate(panel, products->of[c - first], c, search->candidate_terms[c], first_query));
}

SIFTCU_CLONED static void pass_floats(query_panel *restrict panel, const search_job *job, int first_query)
{
    for (int q = 0; q < PANEL; q++) {
        const uint8_t *descriptor = descriptor_at(job->queries, first_query + q);
        for (int k = 0; k < DIMENSIONS; k++)
            panel->floats[q / LANES][k][q % LANES] = (float)(descriptor[k] - QUERY_BIAS);
    }
    for (int first = 0; first < job->candidates->count; first += GROUP) {
        _Alignas(SIFTCU_CACHE_LINE) float candidates[GROUP * DIMENSIONS];
        for (int c = 0; c < GROUP; c++) {
            const uint8_t *restrict descriptor = descriptor_at(job->candidates, first + c);
            for (int k = 0; k < DIMENSIONS; k++)
                candidates[c * DIMENSIONS + k] = descriptor[k];
        }
        group_products products;
        for (int tile = 0; tile < TILES; tile++)
            multiply_tile(&products, candidates, panel, tile);
        offer_group(panel, &products, job, first, first_query);
    }
}

#if SIFTCU_AVX512
/* No compiler finds this instruction for sums that stay in their lanes. */
SIFTCU_WITH_AVX512 SIFTCU_INLINE void multiply_bytes(group_products *restrict products, const query_panel *panel,
                                                     const siftcu_features *candidates, int first)
{
    __m512i sums[GROUP * TILES];
#pragma GCC unroll 32
    for (int i = 0; i < GROUP * TILES; i++)
        sums[i] = _mm512_setzero_si512();
#pragma GCC unroll 32
    for (ptrdiff_t k = 0; k < DIMENSIONS / QUAD; k++)
#pragma GCC unroll 32
        for (int i = 0; i < GROUP * TILES; i++) {
            int32_t quad;
            memcpy(&quad, descriptor_at(candidates, first + i / TILES) + k * QUAD, QUAD);
            sums[i] =
                _mm512_dpbusd_epi32(sums[i], _mm512_set1_epi32(quad), _mm512_load_si512(panel->bytes[i % TILES][k]));
        }
#pragma GCC unroll 32
    for (ptrdiff_t i = 0; i < (ptrdiff_t)GROUP * TILES; i++)
        _mm512_store_si512(&products->of[i / TILES][i % TILES * LANES], sums[i]);
}

SIFTCU_WITH_AVX512 static void pass_bytes(query_panel *restrict panel, const search_job *job, int first_query)
{
    for (int q = 0; q < PANEL; q++) {
        const uint8_t *descriptor = descriptor_at(job->queries, first_query + q);
        for (int k = 0; k < DIMENSIONS / QUAD; k++)
            for (int i = 0; i < QUAD; i++)
                panel->bytes[q / LANES][k][q % LANES][i] = (int8_t)(descriptor[k * QUAD + i] - QUERY_BIAS);
    }
    for (int first = 0; first < job->candidates->count; first += GROUP) {
        group_products products;
        multiply_bytes(&products, panel, job->candidates, first);
        offer_group(panel, &products, job, first, first_query);
    }
}
#endif

static void search_panel(const void *argument, siftcu_task task)
{
    const search_job *job = argument;
    _Alignas(SIFTCU_CACHE_LINE) query_panel panel;
    for (int q = 0; q < PANEL; q++) {
        panel.squares[q] = sum_squares(descriptor_at(job->queries, task.first + q), 0);
        panel.best[q] = panel.second[q] = FAR;
        panel.best_index[q] = 0;
    }
    SIFTCU_PREFER_AVX512(pass_bytes, pass_floats)(&panel, job, task.first);
    for (int q = 0; q < task.end - task.first; q++) {
        job->search->nearest[task.first + q] =
            panel.best[q] < FAR ? siftcu_neighbour(panel.best[q], panel.best_index[q]) : SIFTCU_NO_NEIGHBOUR;
        job->search->second_distances[task.first + q] =
            panel.second[q] < FAR ? (uint32_t)panel.second[q] : SIFTCU_NO_DISTANCE;
    }
}

siftcu_status siftcu_cpu_search_run(siftcu_search *base, const siftcu_features *queries,
                                    const siftcu_features *candidates, siftcu_match *matches, siftcu_error *err)
{
    (void)err;
    const cpu_search *search = (cpu_search *)base;
    for (int c = 0; c < candidates->count; c++) {
        search->nearest_queries[c] = SIFTCU_NO_NEIGHBOUR;
        search->candidate_terms[c] = sum_squares(descriptor_at(candidates, c), 2 * QUERY_BIAS);
    }
    siftcu_pool_run(search->pool, search_panel, &(search_job){search, queries, candidates}, queries->count, PANEL);
    const uint64_t *nearest_queries = search->params.mutual ? search->nearest_queries : NULL;
    for (int q = 0; q < queries->count; q++)
        matches[q] = siftcu_filter_match(q, search->nearest[q], search->second_distances[q], nearest_queries,
                                         search->params.ratio);
    return SIFTCU_OK;
}

siftcu_status siftcu_cpu_search_create(siftcu_search **out, siftcu_context *context,
                                       const siftcu_matcher_params *params, int capacity, siftcu_error *err)
{
    SIFTCU_TRY(siftcu_calloc(out, 1, sizeof(cpu_search), err));
    cpu_search *search = (cpu_search *)*out;
    search->pool = context->state;
    search->params = *params;
    SIFTCU_TRY(siftcu_cpu_reserve(&search->nearest, capacity * sizeof(uint64_t), &search->bytes, err));
    SIFTCU_TRY(siftcu_cpu_reserve(&search->second_distances, capacity * sizeof(uint32_t), &search->bytes, err));
    SIFTCU_TRY(siftcu_cpu_reserve(&search->nearest_queries, capacity * sizeof(uint64_t), &search->bytes, err));
    return siftcu_cpu_reserve(&search->candidate_terms, capacity * sizeof(int), &search->bytes, err);
}

void siftcu_cpu_search_destroy(siftcu_search *base)
{
    cpu_search *search = (cpu_search *)base;
    free(search->nearest);
    free(search->second_distances);
    free(search->nearest_queries);
    free(search->candidate_terms);
    free(search);
}

size_t siftcu_cpu_search_bytes(const siftcu_search *search)
{
    return ((const cpu_search *)search)->bytes;
}
