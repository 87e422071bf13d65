/* Squared distances as a matrix product, |q|^2 + |c|^2 - 2 q.c. It is done in floats, which every vector unit can
 * multiply and add, and is exact, since every partial sum is a whole number below 2^24.
 * A task keeps a panel of queries in the nearest cache, one to a lane, and passes all the candidates by it. */
#include "cpu/search.h"

#include "core/matching.h"
#include "core/pool.h"
#include "core/vector.h"
#include "cpu/memory.h"

#include <stdlib.h>

enum {
    DIMENSIONS = SIFTCU_DESCRIPTOR_BYTES,
    LANES = 16,        /* queries, and */
    GROUP = 6,         /* candidates, whose sums fill 12 of AVX2's 16 registers */
    PANEL = 3 * LANES, /* 24 KiB of queries, for the nearest cache */
    LANE_BITS = 6,     /* hold a query's index in the panel */
    FAR = 1 << 23,     /* past any real distance */
};

typedef struct cpu_search {
    siftcu_pool *pool;
    siftcu_matcher_params params;
    size_t bytes;
    uint64_t *nearest;          /* for each query */
    uint32_t *second_distances; /* for each query */
    uint64_t *nearest_queries;  /* for each candidate */
} cpu_search;

typedef struct search_job {
    const cpu_search *search;
    const siftcu_features *queries, *candidates;
} search_job;

typedef struct query_panel {
    float values[PANEL / LANES][DIMENSIONS][LANES]; /* times -2 */
    float squares[PANEL];
    int best[PANEL], second[PANEL], best_index[PANEL];
} query_panel;

typedef struct candidate_group {
    float values[GROUP][DIMENSIONS];
    float distances[GROUP][PANEL];
    float squares[GROUP];
} candidate_group;

SIFTCU_INLINE float squared_length(const uint8_t *descriptor)
{
    int sum = 0;
    for (int k = 0; k < DIMENSIONS; k++)
        sum += descriptor[k] * descriptor[k];
    return (float)sum;
}

/* Past the end of a set its last descriptor repeats, and as a copy loses every tie. */
SIFTCU_INLINE const uint8_t *descriptor_at(const siftcu_features *set, int index)
{
    return set->descriptors + (size_t)siftcu_min(index, set->count - 1) * DIMENSIONS;
}

SIFTCU_INLINE void load_panel(query_panel *restrict panel, const siftcu_features *queries, int first)
{
    for (int q = 0; q < PANEL; q++) {
        const uint8_t *descriptor = descriptor_at(queries, first + q);
        for (int k = 0; k < DIMENSIONS; k++)
            panel->values[q / LANES][k][q % LANES] = -2.0f * (float)descriptor[k];
        panel->squares[q] = squared_length(descriptor);
        panel->best[q] = panel->second[q] = FAR;
        panel->best_index[q] = 0;
    }
}

SIFTCU_INLINE void load_group(candidate_group *restrict group, const siftcu_features *candidates, int first)
{
    for (int c = 0; c < GROUP; c++) {
        const uint8_t *restrict descriptor = descriptor_at(candidates, first + c);
        for (int k = 0; k < DIMENSIONS; k++)
            group->values[c][k] = descriptor[k];
        group->squares[c] = squared_length(descriptor);
    }
}

SIFTCU_FIXED_LOOP void measure_tile(candidate_group *restrict group, const query_panel *panel, int tile)
{
    float sums[GROUP][LANES];
    for (int c = 0; c < GROUP; c++)
        for (int q = 0; q < LANES; q++)
            sums[c][q] = group->squares[c] + panel->squares[tile * LANES + q];
    for (int k = 0; k < DIMENSIONS; k++)
#pragma GCC unroll 8
        for (int c = 0; c < GROUP; c++)
#pragma omp simd
            for (int q = 0; q < LANES; q++)
                sums[c][q] += group->values[c][k] * panel->values[tile][k][q];
    for (int c = 0; c < GROUP; c++)
        for (int q = 0; q < LANES; q++)
            group->distances[c][tile * LANES + q] = sums[c][q];
}

/* Offers a candidate to every query of the panel, and returns the nearest of them. */
SIFTCU_INLINE uint64_t offer_candidate(query_panel *restrict panel, const float *distances, int candidate,
                                       int first_query)
{
    int least = INT32_MAX;
#pragma omp simd reduction(min : least)
    for (int q = 0; q < PANEL; q++) {
        const int distance = (int)distances[q], best = panel->best[q], best_index = panel->best_index[q];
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

SIFTCU_CLONED static void pass_candidates(query_panel *restrict panel, const search_job *job, int first_query)
{
    _Alignas(SIFTCU_CACHE_LINE) candidate_group group;
    load_panel(panel, job->queries, first_query);
    for (int first = 0; first < job->candidates->count; first += GROUP) {
        load_group(&group, job->candidates, first);
        for (int tile = 0; tile < PANEL / LANES; tile++)
            measure_tile(&group, panel, tile);
        for (int c = 0; c < siftcu_min(GROUP, job->candidates->count - first); c++)
            atomic_min(&job->search->nearest_queries[first + c],
                       offer_candidate(panel, group.distances[c], first + c, first_query));
    }
}

static void search_panel(const void *argument, siftcu_task task)
{
    const search_job *job = argument;
    _Alignas(SIFTCU_CACHE_LINE) query_panel panel;
    pass_candidates(&panel, job, task.first);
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
    for (int c = 0; c < candidates->count; c++)
        search->nearest_queries[c] = SIFTCU_NO_NEIGHBOUR;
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
    return SIFTCU_OK;
}

void siftcu_cpu_search_destroy(siftcu_search *base)
{
    cpu_search *search = (cpu_search *)base;
    free(search->nearest);
    free(search->second_distances);
    free(search->nearest_queries);
    free(search);
}

size_t siftcu_cpu_search_bytes(const siftcu_search *search)
{
    return ((const cpu_search *)search)->bytes;
}
