/* The total order that decides which candidates the budget keeps. */
#ifndef SIFTCU_CORE_RANKING_H
#define SIFTCU_CORE_RANKING_H

#include "core/localise.h"

/* A bijection that scatters neighbouring numbers, so that equal scores favour no part of the image. */
SIFTCU_MATH uint32_t siftcu_scatter(uint32_t number)
{
    number = (number ^ number >> 16) * 0x9e3779b1u;
    number = (number ^ number >> 15) * 0x85ebca6bu;
    return number ^ number >> 16;
}

/* Larger is better, and no two samples share a key. The high word is the bits of a positive float.
 * Scale counts beside response because large features survive blur and distance. */
SIFTCU_MATH uint64_t siftcu_rank_key(siftcu_candidate candidate, uint32_t sample_number)
{
    const float score = candidate.response * candidate.scale;
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint64_t)bits << 32 | siftcu_scatter(sample_number);
}

#endif
