/* The tests that turn nearest neighbours into matches. Distances here are squared, and so exact. */
#ifndef SIFTCU_CORE_MATCHING_H
#define SIFTCU_CORE_MATCHING_H

#include "core/maths.h"
#include "siftcu.h"

#define SIFTCU_NO_DISTANCE UINT32_MAX
#define SIFTCU_NO_NEIGHBOUR UINT64_MAX

/* A neighbour as one number, the least of which is the nearest, and of equally near ones the first. */
SIFTCU_MATH uint64_t siftcu_neighbour(uint32_t distance, int index)
{
    return (uint64_t)distance << 32 | (uint32_t)index;
}

SIFTCU_MATH uint32_t siftcu_neighbour_distance(uint64_t neighbour)
{
    return (uint32_t)(neighbour >> 32);
}

SIFTCU_MATH int siftcu_neighbour_index(uint64_t neighbour)
{
    return (int)(uint32_t)neighbour;
}

/* `nearest_queries` has each candidate's nearest query, or is NULL for no mutual check. */
SIFTCU_MATH siftcu_match siftcu_filter_match(int query, uint64_t nearest, uint32_t second_distance,
                                             const uint64_t *nearest_queries, float ratio)
{
    const siftcu_match none = {-1, 0.0f};
    if (nearest == SIFTCU_NO_NEIGHBOUR)
        return none;
    const uint32_t distance = siftcu_neighbour_distance(nearest);
    const siftcu_match match = {siftcu_neighbour_index(nearest), (float)sqrt((double)distance)};
    const bool distinct = second_distance == SIFTCU_NO_DISTANCE || distance < (double)ratio * ratio * second_distance;
    const bool mutual = !nearest_queries || siftcu_neighbour_index(nearest_queries[match.index]) == query;
    return distinct && mutual ? match : none;
}

#endif
