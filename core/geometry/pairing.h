/* From matches to the pairs of positions that a model is fitted to. */
#ifndef SIFTCU_CORE_GEOMETRY_PAIRING_H
#define SIFTCU_CORE_GEOMETRY_PAIRING_H

#include "core/geometry/ransac.h"

typedef enum siftcu_pair_order { SIFTCU_QUERY_FIRST, SIFTCU_CANDIDATE_FIRST } siftcu_pair_order;

/* For a block: fills the fitting's pairs in the order of the queries, and readies its RANSAC. Unless `pair_queries` is
 * NULL, it gets each pair's query. */
SIFTCU_STEP void siftcu_pair_matches(const siftcu_fitting *fitting, siftcu_matched_features matched,
                                     siftcu_pair_order order, int32_t *pair_queries)
{
    int own = 0, count;
    SIFTCU_FOR_CHUNK (i, matched.query_count)
        own += matched.matches[i].index >= 0;
    int next = siftcu_block_exclusive_sum(own, &count);
    SIFTCU_FOR_CHUNK (i, matched.query_count) {
        const int match = matched.matches[i].index;
        if (match < 0)
            continue;
        const siftcu_keypoint *query = &matched.queries[i], *candidate = &matched.candidates[match];
        const siftcu_keypoint *first = order == SIFTCU_QUERY_FIRST ? query : candidate;
        const siftcu_keypoint *second = order == SIFTCU_QUERY_FIRST ? candidate : query;
        const siftcu_pair pair = {first->x, first->y, second->x, second->y};
        if (pair_queries)
            pair_queries[next] = i;
        fitting->pairs[next++] = pair;
    }
    if (siftcu_block_thread() == 0)
        siftcu_ransac_reset(&fitting->ransac, count);
}

#endif
